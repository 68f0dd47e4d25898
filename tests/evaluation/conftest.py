import pytest

from tests.support.studies import store_at
from translator.evaluation.storage.database import Database
from translator.evaluation.studies.store import StudyStore


@pytest.fixture
def in_sqlite(tmp_path):
    return store_at(tmp_path / "home")


@pytest.fixture
def in_postgres(database_url):
    yield StudyStore(database := Database(database_url))
    database.close()


@pytest.fixture(params=["sqlite", "postgres"])
def store(request):
    return request.getfixturevalue(f"in_{request.param}")
