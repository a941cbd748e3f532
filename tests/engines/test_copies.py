"""Each SDK's default copy, and what Kibitz does about one that plays differently."""

import json
import subprocess

import pytest

import kibitz
from kibitz.jobs.check.samples import Samples
from kibitz.jobs.check.states import copy_faithfully

each_runtime = pytest.mark.parametrize("runtime", ["node", "godot", "csharp"])


@pytest.fixture
def lair(request, engine_file, runtime):
    """lair(loose) is the game, and its settings. A loose one holds what no default can copy."""
    start = request.getfixturevalue(runtime)

    def find(loose):
        if runtime == "godot":
            command = [*start("addons/kibitz/main"), "res://lair.gd"]
            return engine_file(command, transport="tcp"), {"loose": loose}
        program = start("copies" if runtime == "node" else "Copies")
        return engine_file([*program, "Loose" if loose else "Lair"]), {}

    return find


def copy_finding(source, settings):
    """What `check` says of copies, for less work than all of its checks."""
    game = kibitz.load_game(source, settings)
    samples = Samples(game, [[game.setup(kibitz.Rng())] for _ in range(12)])
    return next(copy_faithfully(samples), None)


@each_runtime
def test_an_opponent_finds_the_win_and_the_screen_hears_nothing(request, runtime):
    start = request.getfixturevalue(runtime)("Copies" if runtime == "csharp" else "copies")
    ran = subprocess.run([*start, "screen"], capture_output=True, text=True, timeout=60)
    assert "rror" not in ran.stderr, ran.stderr
    action, heard, health, keys_are_exact = json.loads(ran.stdout)
    assert (action, heard, health, keys_are_exact) == ("strike", 0, 2, True)


@each_runtime
def test_check_passes_a_default_copy_that_plays_true(lair):
    assert copy_finding(*lair(loose=False)) is None


@each_runtime
def test_a_copy_that_plays_differently_is_reported_and_no_search_rests_on_it(lair):
    game, settings = lair(loose=True)
    found = copy_finding(game, settings)
    assert found.kind == "copy" and "A copy does not play as its original does" in found.message
    thought = kibitz.think(game, "alphabeta:depth=2", settings=settings)
    assert (thought.options[0].action, thought.options[0].value) == ("strike", 1)


def test_a_search_is_refused_where_actions_hold_parts_of_the_state(engine):
    with pytest.raises(kibitz.InputError, match="An action must hold a card's index"):
        kibitz.think(engine("node", "Grasping"), "mcts:sims=20")


class Tug(kibitz.Game):
    """The rope is one list under two names, and matters only at the end."""

    def setup(self, rng):
        rope = []
        return {"left": rope, "right": rope, "turn": 0}

    def actions(self, state, player):
        return ["pull", "rest"] if player == state["turn"] % 2 else []

    def apply(self, state, player, action, rng):
        state["turn"] += 1
        state["left"] += [player] * (action == "pull")
        return state

    def outcome(self, state):
        return None if state["turn"] < 6 else [1, 0] if len(state["right"]) % 2 else [0, 1]


class CutsTheRope(Tug):
    def copy(self, state):
        return state | {"left": [*state["left"]], "right": [*state["right"]]}


def test_check_plays_on_a_python_games_own_copy():
    assert copy_finding(Tug(), {}) is None
    (found,) = kibitz.check(f"{__file__}:CutsTheRope").findings
    assert found.kind == "copy" and "does not play as its original" in found.message
    assert "test_copies.py" in found.where
