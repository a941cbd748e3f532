"""Flat games give the same results both ways, and each trap of compiling is closed."""

import subprocess
import sys
from pathlib import Path

import pytest

import kibitz
from kibitz.backends.kernels import SLICE, Interpreter, kernels_for
from kibitz.search.mcts import Mcts
from kibitz.search.question import Budget, Evaluation, Question

pytest.importorskip("numba", reason="compiling needs Numba")


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("connect4", {"games": 2000}),
        ("connect4", {"games": 6, "bots": ["mcts:sims=60", "random"]}),
        ("flat:Skirmish", {"games": 1200}),
        ("flat:Skirmish", {"games": 6, "bots": ["mcts:sims=40"]}),
        ("flat:Subclassed", {"games": 50}),
        ("flat:Counting", {"games": 300, "settings": {"fault": 1}}),
        ("flat:Counting", {"games": 100, "settings": {"fault": 3}}),
        ("flat:Counting", {"games": 100, "settings": {"fault": 5}}),
        ("flat:Counting", {"games": 2, "settings": {"fault": 5}, "bots": ["mcts:sims=30"]}),
        ("flat:Counting", {"games": 4, "settings": {"choices": 5000}}),
        ("flat:Counting", {"games": 1, "settings": {"choices": 5000}, "bots": ["mcts:sims=5"]}),
    ],
)
def test_compiled_and_interpreted_runs_agree(game, results, name, options):
    spec = game(name) if ":" in name else name
    compiled = kibitz.playtest(spec, workers=1, **options)
    interpreted = kibitz.playtest(spec, interpreted=True, **options)
    assert compiled.compiled and not interpreted.compiled
    assert results(compiled) == results(interpreted)
    assert compiled.seats and "nondeterministic" not in [f.kind for f in compiled.findings]


def test_observers_see_the_stated_sample_and_every_failing_game(game):
    report = kibitz.playtest(game("flat:Skirmish"), games=2500, balance=False)
    assert [result["game"] for result in report.results()] == [*range(100), 1000, 2000]

    class Starts(kibitz.Observer):
        def on_tick(self, game, state, log):
            if not state.turns:
                log.emit("start")

    options = {"observers": [Starts], "settings": {"fault": 1}}
    first, all_of = (kibitz.playtest(game("flat:Counting"), games=n, **options) for n in (100, 300))
    later_failures = all_of.stages[0].failed - first.stages[0].failed
    assert all_of.stages[0].results["start"].count == 100 + later_failures > 100


def search(kernels, game, sims):
    position = game, game.setup(kibitz.Rng()), 0, range(7)
    question = Question(*position, 1, Budget(sims), Evaluation(), False, kernels)
    return Mcts(kernels, game.players).simulate(question.loaded_by(kernels), 0.7)


def test_a_search_that_outgrows_its_tree_and_its_slice_is_the_same_both_ways():
    game = kibitz.load_game("connect4")
    assert search(kernels_for(game), game, 5000) == search(Interpreter(game), game, 5000)


def test_a_search_lists_the_actions_again_after_chance(game):
    rules = kibitz.load_game(game("flat:Counting"), settings={"luck": 1})
    assert search(kernels_for(rules), rules, 3000) == search(Interpreter(rules), rules, 3000)


def test_a_kernel_returns_after_each_slice(monkeypatch):
    game = kibitz.load_game("connect4")
    kernels, ticks = kernels_for(game), []
    run = kernels.run
    monkeypatch.setattr(kernels, "run", lambda *arguments: ticks.append(run(*arguments)))
    assert search(kernels, game, 50_000).nodes == 50_000
    assert max(ticks) < SLICE + 50 and len(ticks) > 20


@pytest.mark.parametrize("bot", ["random", "mcts:sims=30"])
@pytest.mark.parametrize(
    ("fault", "kind", "marker"), [(1, "crash", "out of bounds"), (2, "hang", "compiled spin")]
)
def test_a_compiled_failure_gets_a_real_traceback(game, line_of, bot, fault, kind, marker):
    options = {"settings": {"fault": fault}, "bots": [bot], "hang_seconds": 0.4, "workers": 1}
    report = kibitz.playtest(game("flat:Counting"), games=8, **options)
    (finding,) = report.findings
    assert report.compiled and (finding.kind, finding.where) == (kind, line_of(marker))
    assert kibitz.replay(finding.replay, game=game("flat:Counting")).error.kind == kind


def test_a_silent_difference_is_found(game):
    spec, settings = game("flat:Counting"), {"fault": 4}
    (checked,) = [f for f in kibitz.check(spec, settings=settings).findings if f.kind != "crash"]
    assert "In apply() of" in checked.message and "state.total is" in checked.message
    findings = kibitz.playtest(spec, games=50, settings=settings, workers=1).findings
    (played,) = [finding for finding in findings if finding.kind == "nondeterministic"]
    assert "compiled" in kibitz.replay(played.replay, game=spec).error.message


def test_fields_are_wide(game):
    assert kibitz.check(game("flat:Counting"), settings={"fault": 6}).findings == []


def test_a_game_with_every_feature_passes_the_check(game):
    assert [f for f in kibitz.check(game("flat:Skirmish")).findings if f.severity == "error"] == []


@pytest.mark.parametrize(
    ("name", "marker", "words"),
    [
        ("UsesADict", "a dict", "'PRICES' is not a number"),
        ("Appends", "append", "a fixed-size array has no 'append'"),
        ("HasTextActions", "text action", "actions must be integers"),
    ],
)
def test_a_compile_error_is_short_and_names_the_line(game, line_of, name, marker, words):
    with pytest.raises(kibitz.InputError) as raised:
        kibitz.playtest(game(f"flat:{name}"), games=1)
    lines = str(raised.value).splitlines()
    assert len(lines) == 3 and lines[0].startswith(line_of(marker)) and words in lines[0]


GAME = """
from dataclasses import dataclass
import kibitz, helper

@dataclass
class State:
    done: int = 0

@dataclass(frozen=True)
class Once(kibitz.FlatGame[State]):
    scale: float = 1
    players = 1
    def actions(self, state, player):
        yield 0
        yield 1
    def apply(self, state, player, action, rng):
        state.done = 1 + action
        return state
    def outcome(self, state):
        return [self.scale * helper.score(state.done)] if state.done else None
"""
HELPER = """
import pathlib
VALUES = [float(n) for n in pathlib.Path("values.txt").read_text().split()]
def score(done):
    return VALUES[done - 1]
"""


def test_the_cache_sees_every_edit_but_no_rule_number(tmp_path, monkeypatch):
    def score(**settings):
        report = kibitz.playtest("once.py", games=400, settings=settings, workers=1)
        assert report.compiled and report.findings == []
        return report.seats[0].score

    Path("once.py").write_text(GAME)
    Path("helper.py").write_text(HELPER)
    Path("values.txt").write_text("0.5 0.5")
    assert score() == 0.5
    Path("values.txt").write_text("0.25 0.25")
    assert score() == 0.25
    Path("helper.py").write_text(HELPER.replace("return ", "return 1 - "))
    assert score() == 0.75
    monkeypatch.setenv("NUMBA_DEBUG_CACHE", "1")
    code = (
        "import kibitz.backends.kernels as e; e.kernels_for(kibitz.load_game('once.py', SETTINGS))"
    )
    code = code.replace("SETTINGS", "{'scale': 0.5}")
    log = subprocess.check_output([sys.executable, "-c", f"import kibitz; {code}"], text=True)
    assert "data loaded" in log and "data saved" not in log
    assert score(scale=0.5) == 0.375


def test_two_versions_of_a_game_in_one_process_stay_apart():
    source = GAME.replace(", helper", "").replace("helper.score(state.done)", "score(state)")
    Path("first.py").write_text(source + "def score(state): return state.done == 1")
    Path("second.py").write_text(source + "def score(state): return state.done == 2")
    code = """
import kibitz
for file in ("first.py", "second.py", "first.py"):
    game, rng = kibitz.load_game(file), kibitz.Rng()
    print(kibitz.load_bot(game, "mcts").choose(game, game.setup(rng), 0, [0, 1], rng))
"""
    for _ in ("compiled afresh", "from the cache"):
        assert subprocess.check_output([sys.executable, "-c", code]).split() == [b"0", b"1", b"0"]


def test_plain_rules_never_import_numba():
    code = """
import sys, kibitz
game, rng = kibitz.load_game("pig"), kibitz.Rng()
kibitz.load_bot(game, "mcts").choose(game, game.setup(rng), 0, ["roll", "hold"], rng)
print("numba" in sys.modules, "numpy" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", code]).split() == [b"False", b"False"]
