import contextlib
import queue
import threading
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import pytest
import uvicorn

import kibitz

HERE = Path(__file__).parent


@pytest.fixture(scope="session")
def sample(tmp_path_factory):
    """A database with a few runs, and the names that its game uses."""
    folder = tmp_path_factory.mktemp("sample")
    game, where = f"{HERE / 'awkward.py'}:Awkward", {"db": folder / "runs.db", "workers": 1}
    levels = folder / "levels.jsonl"
    levels.write_text('{"deal": ["@$ ."]}\n{"deal": ["$@ ."]}\n{"deal": ["@ $."]}\n')
    return SimpleNamespace(
        levels=levels,
        folder=folder,
        db=where["db"],
        game=game,
        fatal=f"{HERE / 'awkward.py'}:Fatal",
        broken=kibitz.playtest(
            game, games=400, settings={"fault": "crash"}, balance=False, **where
        ),
        tilted=kibitz.playtest(game, games=400, settings={"lead": 2}, **where),
        match=kibitz.match(game, ["mcts:sims=8", "random"], games=20, **where),
        pack=kibitz.pack("crates", deals=levels, out=folder / "pack.jsonl", **where),
        script="</script><script>window.ran=1</script>",
        image="<img src=x onerror=window.ran=1>",
        cards=["<script>", "=1+1", '<a href="/x">&amp;</a>'],
    )


@pytest.fixture(scope="session")
def serving():
    """`with serving(...) as address` runs `kibitz.dashboard` on a free port of loopback."""

    @contextlib.contextmanager
    def serve(*games, **options):
        addresses, servers = queue.SimpleQueue(), queue.SimpleQueue()

        class Server(uvicorn.Server):
            def run(self, sockets):
                servers.put(self)
                super().run(sockets)

        options |= {"port": 0, "on_ready": addresses.put}
        thread = threading.Thread(target=kibitz.dashboard, args=games, kwargs=options, daemon=True)
        with mock.patch("uvicorn.Server", Server):
            thread.start()
            server = servers.get(timeout=60)
        try:
            yield addresses.get()
        finally:
            server.should_exit = True
            thread.join()

    return serve


@pytest.fixture(scope="module")
def address(sample, serving):
    with serving(sample.game, sample.fatal, db=sample.db) as found:
        yield found
