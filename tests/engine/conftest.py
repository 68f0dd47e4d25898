import pytest

from translator.engine.hardware import Hardware
from translator.models.loaded import load_model
from translator.models.local import STARTER_FOLDER, describe
from translator.routing.routes import Step


@pytest.fixture(scope="session")
def to_french():
    return Step(describe(STARTER_FOLDER, "starter"), "de", "fr")


@pytest.fixture(scope="session")
def starters(load_converted):
    """The starter on each back end."""
    from translator import Settings

    on_transformers = load_model(Settings(engine="transformers", device="cpu"), Hardware(), STARTER_FOLDER)
    return {"transformers": on_transformers} | {p: load_converted(STARTER_FOLDER, p) for p in ("int8", "float32")}
