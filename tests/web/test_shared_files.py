"""What `report`, `export`, `ship` and replays write: nothing is lost, and no path gets out."""

import json
import shutil
import sqlite3
import urllib.error
import urllib.request
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest

import kibitz
from kibitz.formats.replays import Recording, free_replay_path
from kibitz.game.errors import InputError

GAME = """
import json
from dataclasses import dataclass
from pathlib import Path

import kibitz

HERE = Path(__file__).parent


@dataclass(frozen=True)
class Vault(kibitz.Game):
    levels: Path = HERE / "usual.json"
    players = 1
    hidden = False

    def setup(self, rng):
        return []

    def start(self, deal, rng):
        return [deal["map"]]

    def actions(self, state, player):
        return ["/roll", "a/b", f"load {self.levels}"]

    def apply(self, state, player, action, rng):
        if action.startswith("load") and len(state) == 2:
            json.loads(self.levels.read_text())
        if action == "a/b" and len(state) == 2:
            (HERE / "gone.txt").read_text()
        return [*state, action]

    def outcome(self, state):
        return [1.0] if len(state) > 2 else None

    def show(self, state, player):
        return f"{HERE}: {state}"

    def metrics(self, state):
        return {"map": state[0]}
"""


@pytest.fixture(scope="module")
def vault(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shared") / "Renée's games"
    folder.mkdir()
    (game := folder / "vault.py").write_text(GAME, encoding="utf-8")
    (levels := folder / "other.json").write_text("not JSON")
    (deals := folder / "deals.jsonl").write_text(json.dumps({"deal": {"map": str(folder / "m")}}))
    db = folder / "runs.db"
    run = kibitz.playtest(
        str(game), games=60, settings={"levels": levels}, deals=deals, db=db, workers=1
    )
    assert [finding.kind for finding in run.findings].count("crash") == 2
    return SimpleNamespace(folder=folder, game=str(game), db=db, run=run)


def test_nothing_to_be_shared_names_a_folder(vault):
    report = kibitz.report("last", game=vault.game, db=vault.db)
    tables = [
        file
        for form in ("csv", "jsonl")
        for file in kibitz.export("last", out=form, format=form, db=vault.db)
    ]
    replays = [Path(finding.replay) for finding in vault.run.findings if finding.replay]
    for file in (report, *tables, *replays):
        text = file.read_text("utf-8")
        for private in (vault.folder.parent.name, "s games/", Path(json.__file__).parent.parent):
            assert str(private) not in text, file
    findings = Path("jsonl/findings.jsonl").read_text()
    assert "vault.py:" in findings
    assert "gone.txt" in findings
    assert "/roll" in report.read_text("utf-8")


def test_a_replay_that_depends_on_paths_still_plays_here(vault):
    (finding,) = (each for each in vault.run.findings if "JSONDecodeError" in each.message)
    copy = shutil.copy(finding.replay, "kept.json")
    assert "JSONDecodeError" in kibitz.replay(copy, game=vault.game).error.message


@pytest.mark.parametrize("name", ["vault.py", "runs.db", "deals.jsonl", "other.json"])
def test_the_users_files_are_left_alone(vault, name):
    file, before = vault.folder / name, (vault.folder / name).read_bytes()
    for write in (
        lambda: kibitz.report("last", out=file, db=vault.db),
        lambda: kibitz.export("last", out=file, format="jsonl", db=vault.db),
        lambda: kibitz.ship("tictactoe", "mcts:sims=3", out=file, replace=True),
    ):
        with pytest.raises(InputError, match=name):
            write()
    assert file.read_bytes() == before


def test_an_export_replaces_its_folder_until_one_file_is_edited(vault, sample):
    kibitz.export(sample.tilted.run, out="tables", db=sample.db)
    files = kibitz.export("last", out="tables", db=vault.db)
    assert "vault.py" in Path("tables/findings.csv").read_text("utf-8")
    files[-1].write_bytes(files[-1].read_bytes() + b"my note\r\n")
    before = [file.read_bytes() for file in files]
    with pytest.raises(InputError, match=f"{files[-1].name} has been changed"):
        kibitz.export(sample.tilted.run, out="tables", db=sample.db)
    assert [file.read_bytes() for file in files] == before


def test_output_from_another_computer_is_replaced(vault, monkeypatch, tmp_path):
    def write_all(sims):
        kibitz.report("last", out="run.html", db=vault.db)
        kibitz.export("last", out="run.csv", db=vault.db)
        kibitz.ship("tictactoe", f"mcts:sims={sims}", out="bot.json", replace=True)

    for sims in (3, 4):
        monkeypatch.setenv("KIBITZ_CACHE", str(tmp_path / f"computer {sims}"))
        write_all(sims)
    assert json.loads(Path("bot.json").read_text())["search"] == "mcts:sims=4"


def test_an_edited_copy_of_a_report_is_the_users(vault):
    text = kibitz.report("last", db=vault.db).read_bytes()
    Path("mine.html").write_bytes(text.replace(b"<main>", b"<main>Look at the crash!"))
    with pytest.raises(InputError, match=r"mine\.html"):
        kibitz.report("last", out="mine.html", db=vault.db)


def test_the_dashboard_names_no_folder(vault, serving):
    with serving(db=vault.db) as address:
        for page in ("", "runs/1", "runs/7", "compare", "api/v1/runs", "api/v1/runs/1"):
            try:
                text = urllib.request.urlopen(address + page).read().decode()
            except urllib.error.HTTPError as refusal:
                text = refusal.read().decode()
            assert vault.folder.parent.name not in text, page
            assert "Vault" in text or "no run" in text, page


def test_replays_and_play_in_the_dashboard_name_no_folder(vault, serving):
    number = next(n for n, each in enumerate(vault.run.findings) if "gone.txt" in each.message)
    with (
        serving(vault.game, db=vault.db) as address,
        httpx.Client(base_url=address, timeout=60, trust_env=False) as web,
    ):
        replay = web.post(f"/runs/1/findings/{number}")
        session = web.post("/play/vault").json()["session"]
        played = [web.post(f"{session}/begin", json={"bot": "random", "seat": 0})]
        played += [web.post(f"{session}/step", json={"turn": n, "move": 1}) for n in range(3)]
    assert "vault.py" in replay.json()["ending"]["detail"]
    assert "load usual.json" in played[0].json()["moves"]
    assert "gone.txt" in played[-1].json()["error"]
    assert not [reply.url for reply in (replay, *played) if vault.folder.parent.name in reply.text]


def test_ship_keeps_a_personality_that_was_written_or_edited_by_hand():
    Path("knight.json").write_text('{"version": 1, "search": "mcts:sims=5"}')
    shipped = kibitz.ship("tictactoe", "mcts:sims=3")
    shipped.write_text(shipped.read_text().replace("sims=3", "sims=30"))
    for file in ("knight.json", shipped):
        with pytest.raises(InputError, match="left alone"):
            kibitz.ship("tictactoe", "mcts:sims=9", out=file, replace=True)


def test_a_name_that_kibitz_chose_gives_way(vault):
    Path("vault-run-1.html").write_text("my page")
    assert kibitz.report("last", db=vault.db) == Path("vault-run-1-2.html")
    Recording.load(Path(vault.run.findings[0].replay)).save(replay := Path("crash.json"))
    assert free_replay_path(replay) == replay
    replay.write_text(replay.read_text().replace('"crash"', '"crash", "note": "mine"'))
    assert free_replay_path(replay) == Path("crash-2.json")


def test_a_run_is_not_copied_into_a_file_of_the_users(vault):
    Path("cards.csv").write_text("name,cost\nJab,1\n")
    Path("tiny.txt").write_text("x")
    link = sqlite3.connect("saves.db")
    link.execute("CREATE TABLE saves (slot)")
    link.close()
    for file in map(Path, ("cards.csv", "saves.db", "tiny.txt")):
        before = file.read_bytes()
        with pytest.raises(InputError, match=file.name):
            kibitz.copy_run("last", to=file, db=vault.db)
        assert file.read_bytes() == before
