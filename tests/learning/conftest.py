import pytest

import kibitz
from kibitz.simulate.learning import cache


@pytest.fixture(autouse=True)
def _no_earlier_bots(tmp_path, monkeypatch):
    """Compiled code stays in the shared cache, but each test has its own learned bots."""
    (folder := tmp_path / "learned").mkdir()
    monkeypatch.setattr(cache, "cache_folder", lambda name: folder)


@pytest.fixture(scope="session")
def tictactoe_bot(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bots")
    options = {"out": folder / "noughts.bot", "db": folder / "runs.db", "workers": 1}
    return kibitz.learn("tictactoe", games=4000, **options)
