import pytest

from translator.evaluation.studies.store import StudyStore


@pytest.fixture
def store(tmp_path):
    return StudyStore(tmp_path / "home")
