import contextlib
import json
import queue
import shutil
import threading
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import pytest
import uvicorn
from playwright.sync_api import expect, sync_playwright

import kibitz

HERE = Path(__file__).parent
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]
SERVED = []
"""The addresses of the dashboards that are running."""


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
def spells(sample):
    """A playtest in the same database, with one card that is too strong."""
    game, strong = f"{HERE / 'spells.py'}:Spells", sample.image
    report = kibitz.playtest(game, games=2000, db=sample.db, workers=1)
    return SimpleNamespace(game=game, report=report, strong=strong, power=f"cards.{strong}.power")


@pytest.fixture(scope="session")
def studies(sample):
    """Runs of `learn`, `decks` and `levels`, in a database of their own."""
    games, where = HERE.parent / "games", {"db": sample.folder / "studies.db", "workers": 1}
    levels, wall = sample.folder / "darts.jsonl", sample.image
    odds = {"1": 30, "2": 28, "3": 26, "=1+1": 24, wall: 6, "6": 21, "7": 19, "8": 17}
    deals = ({"id": name, "deal": {"odds": own, "moves": 5}} for name, own in odds.items())
    levels.write_text("\n".join(map(json.dumps, deals)))
    darts, duel = f"{games / 'stages.py'}:Darts", f"{HERE / 'awkward.py'}:Showdown"
    decks = {"fields": ["first", "second"], "table": "cards", "size": 1, "rounds": 1}
    return SimpleNamespace(
        db=where["db"],
        learn=kibitz.learn(sample.game, games=300, out=sample.folder / "awkward.bot", **where),
        decks=kibitz.decks(duel, bot="random", games=1000, **decks, **where),
        levels=kibitz.levels(darts, deals=levels, bot="random", games=6000, **where),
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
        SERVED.append(address := addresses.get())
        try:
            yield address
        finally:
            SERVED.remove(address)
            server.should_exit = True
            thread.join()

    return serve


@pytest.fixture(scope="module")
def address(sample, serving):
    with serving(sample.game, sample.fatal, f"{HERE / 'spells.py'}:Spells", db=sample.db) as found:
        yield found


@pytest.fixture(scope="module")
def tab():
    """Headless Chromium."""
    if not CHROMIUM:
        pytest.skip("needs chromium on PATH")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        yield browser.new_page(reduced_motion="reduce")
        browser.close()


@pytest.fixture
def page(tab):
    """Any console error or outside request fails the test, unless it clears `page.problems`."""
    tab.problems = problems = []
    listeners = {
        "console": lambda entry: entry.type == "error" and problems.append(entry.text),
        "pageerror": lambda error: problems.append(error.message),
        "request": lambda request: (
            request.url.startswith((*SERVED, "file:", "data:", "blob:"))
            or problems.append(request.url)
        ),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)
    yield tab
    assert tab.evaluate("window.ran") is None
    tab.goto("about:blank")
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert problems == []
