import contextlib
import sys
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).parent))
import servers


@pytest.fixture(scope="session")
def postgres():
    if not servers.postgres_programs():
        pytest.skip("PostgreSQL is not installed")
    with contextlib.closing(servers.Postgres()) as server:
        yield server


@pytest.fixture(params=["sqlite", "postgres"])
def db(request):
    """An empty database of each kind."""
    if request.param == "sqlite":
        return "runs.db"
    return request.getfixturevalue("postgres").new_database()
