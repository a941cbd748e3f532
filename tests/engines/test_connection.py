"""The connection to an engine: failing engines, bad files, handles and processes."""

import json
import pickle
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

import kibitz
from kibitz.backends.engine import launching
from kibitz.backends.engine.errors import EngineError
from kibitz.backends.engine.game_files import EngineFile

NIM = [sys.executable, "-S", str(Path(__file__).parent / "programs" / "nim.py")]


def playtest(game, games, bot="random", **options):
    return kibitz.playtest(game, games=games, bots=[bot], workers=1, balance=False, **options)


def errors_of(report):
    return {each.kind: each for each in report.findings if each.severity == "error"}


@pytest.mark.parametrize(
    ("bug", "kind", "words"),
    [
        ("exit", "crash", "exit code 7"),
        ("hang", "hang", "stuck in"),
        ("print", "crash", "'debug: a gamble'"),
        ("invariant", "invariant", "a card is lost"),
    ],
)
def test_a_failing_engine_makes_a_finding_and_the_run_goes_on(engine, bug, kind, words):
    game = engine("node", "Planted")
    report = playtest(game, 6, settings={"bug": bug}, hang_seconds=1)
    (found,) = errors_of(report).values()
    assert found.kind == kind and words in found.message
    assert report.games == 6 and 0 < report.stages[0].failed == found.count < 6
    assert bug != "exit" or "out of lances" in found.traceback
    replay = kibitz.replay(found.replay, game=game)
    assert replay.error.kind == kind and replay.actions[-1].text == "Gamble"


def test_an_error_that_only_a_bots_rollout_meets_is_traced(engine):
    game, settings = engine("node", "Planted"), {"bug": "both"}
    report = playtest(game, 1, "mcts:sims=40", settings=settings)
    found = errors_of(report)["crash"]
    assert kibitz.replay(found.replay, game=game).error.where == found.where


def test_a_state_outlives_its_engine(engine):
    game, rng = kibitz.load_game(engine("node", "Planted"), {"bug": "exit"}), kibitz.Rng(1)
    state = game.setup(rng)
    for turn in range(4):
        state = game.apply(state, turn % 2, "rest", rng)
    before = state.knights
    with pytest.raises(EngineError, match="exit code 7"):
        game.apply(game.copy(state), 0, "Gamble", rng)
    assert state.knights == before and state.turn == 4
    assert pickle.loads(pickle.dumps(state)).knights == before


def test_an_engine_with_one_global_state_is_played_again_from_the_seed(engine):
    ours, twins = (
        kibitz.think(game, "mcts:sims=50", moves=["rest", "rest"], seed=2)
        for game in (engine("node", "Uncopyable"), engine("python", "Joust"))
    )
    assert ours.options == twins.options
    assert ours.after.knights[0]["energy"] == twins.after.knights[0].energy


def test_a_game_with_its_own_copy_of_the_sdk_lists_only_its_own_methods(engine):
    game = kibitz.load_game(engine("node", "Market"))
    assert game.can("simultaneous") and not game.can("redeal")


def test_handles_are_freed(engine_file):
    game = kibitz.load_game(engine_file(NIM))
    assert kibitz.think(game, "mcts:sims=200").nodes == 200
    kept = game.setup(kibitz.Rng())
    assert game.call({"call": "count"}) == 1 and game.actions(kept, 0) == ["1", "2"]


@pytest.mark.parametrize(
    ("name", "settings", "kinds"),
    [
        ("Sloppy", {"turns": 2}, {"copy"}),
        ("Grasping", {"turns": 2}, {"action-reference"}),
        ("Planted", {"bug": "chance", "turns": 5}, {"global-random"}),
    ],
)
def test_check_finds_mistakes_in_an_engine(engine, name, settings, kinds):
    assert errors_of(kibitz.check(engine("node", name), settings=settings)).keys() == kinds


def test_a_playtest_notices_chance_that_is_not_the_rngs(engine):
    report = playtest(engine("node", "Planted"), 20, settings={"bug": "chance"})
    assert "nondeterministic" in errors_of(report)


def test_a_playtest_of_given_deals_gives_the_twins_results(engine, results):
    deals = [[2, 1, 2, 3, 4, 1, 1, 1, 1], [1, 3, 1, 1, 2, 2, 2, 4, 4], [4] * 9]
    Path("deals.jsonl").write_text("".join(json.dumps({"deal": each}) + "\n" for each in deals))
    ours, twins = (
        playtest(engine(runtime, "Hops"), 60, deals="deals.jsonl") for runtime in ("node", "python")
    )
    assert results(ours) == results(twins)


@pytest.mark.parametrize(
    ("command", "options", "fields"),
    [
        (kibitz.match, {"bots": ["greedy", "random"], "games": 8}, ["bots"]),
        (
            kibitz.evolve,
            {"bot": "greedy", "generations": 1, "population": 4, "games": 2, "final_games": 4},
            ["champion", "score"],
        ),
        (
            kibitz.balance,
            {
                "vary": {"health": "2..14"},
                "goals": ["length=3..5"],
                "bots": ["random"],
                "games": 100,
                "trials": 4,
            },
            ["changes", "trials"],
        ),
    ],
)
def test_tuning_gives_the_twins_results(engine, command, options, fields):
    ours, twins = (
        command(engine(runtime, "Joust"), workers=1, settings={"turns": 6}, **options)
        for runtime in ("node", "python")
    )
    assert [getattr(ours, name) for name in fields] == [getattr(twins, name) for name in fields]


@pytest.mark.parametrize(
    ("flaw", "words"),
    [
        ("version", "version 2 of the protocol, and this Kibitz version 1"),
        ("start", "exit code 1 before it said hello.\nNim 1.0, a banner\nno sticks in stock"),
        ("malformed", "not a JSON object"),
        ("oversized", "more than 16 MB"),
        ("count", "one object for each of 1 calls"),
        ("rng", "'nonsense' for an rng"),
    ],
)
def test_an_engine_that_breaks_the_protocol_gets_a_clear_error(engine_file, flaw, words):
    with pytest.raises(kibitz.InputError, match=words):
        kibitz.think(engine_file([*NIM, flaw]), "random")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('command = "no-such-engine --headless"', "There is no program 'no-such-engine'"),
        ("command = []", "line 1: write command"),
        ('Command = "node"\nTransport = "udp"', "line 2: transport is"),
        ("command = 7", "line 1: write command as a list"),
        ('command = "node"\nfile = "a"', "line 2: there is no key 'file'. Did you mean 'files'"),
        ('command = "node"\nfiles = ["*.gd"]', r"line 2: no file matches '\*.gd'"),
        ('command = "node"\nversion = 2', "line 2: this Kibitz reads a game file of version 1"),
        (f"command = {json.dumps(NIM)}\n[numbers]\nsticks = 9", "no rule number 'sticks'"),
    ],
)
def test_a_bad_file_gets_a_clear_error(text, words):
    Path("game.toml").write_text(text)
    with pytest.raises(kibitz.InputError, match=words):
        kibitz.load_game("game.toml")


def test_a_build_runs_only_when_a_listed_file_has_changed(engine_file):
    script = "open('builds', 'a').write('x'); assert open('rules.txt').read() != 'bad', 'a typo'"
    game = Path(engine_file(NIM, build=[sys.executable, "-S", "-c", script], files=["**/*.txt"]))
    rules, builds = game.with_name("rules.txt"), game.with_name("builds")
    rules.write_text("good")
    assert type(kibitz.load_game(game)).__name__ == "Nim"
    report = playtest(game, 2)
    assert builds.read_text() == "x" and report.games == 2
    rules.write_text("better")
    assert playtest(game, 2).digest != report.digest and builds.read_text() == "xx"
    rules.write_text("bad")
    with pytest.raises(kibitz.InputError, match=r"(?s)build failed with exit code 1.*a typo"):
        kibitz.load_game(game)


def test_of_two_workers_that_start_together_one_builds(engine_file):
    script = "import time; time.sleep(0.2); open('builds', 'a').write('x')"
    game = Path(engine_file(NIM, build=[*NIM[:-1], "-c", script]))
    with ThreadPoolExecutor(2) as pool:
        assert sorted(pool.map(launching._build, [EngineFile.read(game)] * 2)) == [False, True]
    assert game.with_name("builds").read_text() == "x"


def test_a_build_whose_output_is_gone_runs_again(engine_file):
    script = f"import shutil; shutil.copy({NIM[-1]!r}, 'built.py')"
    game = Path(engine_file([*NIM[:-1], "built.py"], build=[*NIM[:-1], "-c", script]))
    kibitz.load_game(game)
    game.with_name("built.py").unlink()
    assert playtest(game, 2).games == 2


@pytest.mark.parametrize(
    "trace",
    [
        "at draw (/Kibitz/kibitz/rng.js:7:1)\nat apply (/Kibitz/rules.cs:12:5)",
        "bei Joust.Apply(Table state) in /Kibitz/rules.cs:Zeile 12.",
    ],
)
def test_an_errors_place_is_the_users_innermost_line(trace):
    assert EngineError("crash", "", "", trace, Path("/Kibitz")).where.endswith("rules.cs:12")


@pytest.mark.parametrize(
    ("frame", "where"),
    [
        ("at apply ({uri}/src/rules.mjs:12:5)", "src/rules.mjs:12"),
        ("at Duel.Apply() in {folder}/Rules/Duel.cs:line 12", "Rules/Duel.cs:12"),
        ("at Duel.Apply() in {folder.parent}/Assets/Duel.cs:line 12", "../Assets/Duel.cs:12"),
        (r"at Duel.Apply() in C:\Users\ann\secret plans\Duel.cs:line 12", "Duel.cs:12"),
    ],
)
def test_an_error_holds_no_path_of_this_computer(tmp_path, frame, where):
    folder = tmp_path / "secret plans" / "my gäme"
    message = f"Cannot open '{folder / 'cards.csv'}'"
    trace = f"{message}\r\n   {frame.format(folder=folder, uri=folder.as_uri())}"
    error = EngineError("crash", message, message, trace, folder)
    assert (error.where, error.message) == (where, "Cannot open 'cards.csv'")
    assert "secret" not in f"{error} {error.trace} {error.cause}" and "12" in error.trace


def test_a_trace_does_not_repeat_the_message():
    error = EngineError(
        "crash", "Error: no", "", "Error: no\n    at a (/a.js:1)\n    at b (/b.js:2)"
    )
    assert error.trace == "at a (/a.js:1)\nat b (/b.js:2)"


def test_a_hung_engine_does_not_outlive_a_killed_kibitz(engine):
    script = (
        "import sys, kibitz; game = kibitz.load_game(sys.argv[1], {'bug': 'hang'})\n"
        "print(flush=True); kibitz.think(game, 'mcts:sims=1000')"
    )
    command = [sys.executable, "-c", script, engine("node", "Planted")]
    with psutil.Popen(command, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        family = process.children(recursive=True)
        (busy,) = [each for each in family if "Planted" in each.cmdline()]
        spent = busy.cpu_times().user
        while busy.cpu_times().user < spent + 0.3:
            time.sleep(0.05)
        process.kill()
    deadline = time.monotonic() + 10
    while any(map(is_running, family)) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not any(map(is_running, family))


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_serve_answers_moves_and_survives_bad_requests():
    requests = [
        {"choose": 0, "moves": ["1", "5", "2", "4"]},
        {"choose": 1, "moves": []},
        {"choose": 0, "moves": ["10"]},
        {"choose": "x"},
        {"choose": 0, "state": 0},
        {"choose": 1, "seed": "7", "moves": ["1", "5", "2"]},
    ]
    with (
        kibitz.serve("tictactoe", "alphabeta", port=0) as server,
        socket.create_connection((server.host, server.port)) as link,
    ):
        link.sendall("".join(json.dumps(each) + "\n" for each in requests).encode() + b"GET /\n")
        replies = [json.loads(line) for line in link.makefile()]
        with pytest.raises(kibitz.InputError, match="Try another --port"):
            kibitz.serve(port=server.port)
    assert server.host == "127.0.0.1" and replies[0] == replies[5] == {"action": "3"}
    wanted = ["no actions now", "'10', is not allowed", "a seat from 0 to 1", "hello", "not a JSON"]
    for reply, words in zip([*replies[1:5], replies[6]], wanted, strict=True):
        assert words in reply["error"]
