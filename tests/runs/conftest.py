import contextlib
import shutil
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


@pytest.fixture(scope="session")
def certificate(tmp_path_factory):
    return tmp_path_factory.mktemp("keys") / "cluster.pem"


@pytest.fixture
def host():
    """host(network) makes a computer of its own, as far as namespaces can."""
    if not all(map(shutil.which, ["unshare", "nsenter", "ip"])):
        pytest.skip("this needs Linux, with util-linux and iproute2")

    def make(network):
        made = stack.enter_context(contextlib.closing(servers.Host(network)))
        return made if made.works else pytest.skip("making namespaces needs root")

    with contextlib.ExitStack() as stack:
        yield make
