import json
from pathlib import Path

import pytest

import kibitz
from kibitz.formats.replays import Recording, Script, Step


def test_the_command_explains_a_decision(cli):
    moves = [word for column in "121212" for word in ("--move", column)]
    done = cli("think", "connect4", "--bot", "alphabeta:depth=4", *moves, "--json")
    thought = json.loads(done.stdout)
    assert (thought["action"], thought["value"], thought["exact"]) == ("1", 1, True)
    assert thought["nodes"] > 0 and thought["seconds"] > 0
    words = cli("think", "keeps").stdout
    assert "Strategy: raze" in words and "soldiers +8" in words


def test_traits_add_up_to_the_change_in_the_lead():
    Path("p.toml").write_text('search = "greedy"\nrivalry = 0\n[weights]\ncentre = 4\nthreats = 9')
    thought = kibitz.think("connect4", "p.toml", interpreted=True)
    assert (thought.action, thought.options[0].traits) == ("4", {"centre": 4})
    assert thought.value == pytest.approx(0.5 + 0.499 * 4 / 24)


def test_a_position_from_a_replay():
    steps = [Step(number % 2, text) for number, text in enumerate("14253")]
    Recording("tictactoe", True, "", {}, "crash", 5, Script(0, 99, steps)).save(Path("r.json"))
    thought = kibitz.think("tictactoe", "alphabeta", replay="r.json", at=4)
    assert (thought.action, thought.after.winner, thought.before.winner) == ("3", 0, None)
    with pytest.raises(kibitz.InputError, match="the game is over"):
        kibitz.think("tictactoe", "alphabeta", replay="r.json")


def test_moves_that_are_chosen_together_wait_for_each_other(game):
    roshambo = kibitz.load_game(game("fair:Roshambo"))
    start = roshambo.setup(kibitz.Rng())
    text = roshambo.describe(start, 1, next(iter(roshambo.actions(start, 1))))
    thought = kibitz.think(roshambo, "random", moves=[f"1:{text}"])
    assert (thought.seat, thought.before, thought.value) == (0, start, None)
    assert thought.after != start


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"moves": ["5", "5"]}, "move 2, '5', is not allowed"),
        ({"moves": ["1:5"]}, "move 1, '1:5', is not allowed"),
        ({"seat": 1}, "seat 1 has no actions"),
        ({"bot": "alphabet"}, "Did you mean 'alphabeta'"),
        ({"bot": "beam:skill=2"}, "skill must be from 0 to 1"),
    ],
)
def test_bad_input(options, words):
    with pytest.raises(kibitz.InputError, match=words):
        kibitz.think("tictactoe", **options)


def test_a_game_in_the_terminal():
    answers, shown = iter(["0", "?", *"123456789" * 3]), []
    scores = kibitz.play(
        "tictactoe", "alphabeta", seed=1, read=lambda _: next(answers), write=shown.append
    )
    assert scores == [0, 1] and shown[-1] == "You lose."
    assert any(line.startswith("That is no move") for line in shown) and "Seat 1: 5" in shown
    assert kibitz.play("duel", read=lambda _: "quit", write=shown.append) is None
    assert "end" in shown[-1] and shown[-1].startswith("   1. ")


def test_play_refuses_a_bots_illegal_move():
    class Copycat(kibitz.Bot):
        def choose(self, game, state, player, actions, rng):
            return state.squares.index("X")

    with pytest.raises(kibitz.InputError, match="Copycat chose 4"):
        kibitz.play("tictactoe", Copycat, read=lambda _: "5", write=lambda _: None)


def test_play_keeps_the_fog():
    answers, shown = iter(["end", "quit"]), []
    kibitz.play("keeps", seed=3, read=lambda _: next(answers), write=shown.append)
    assert "Seat 1: recruit in the fog" in shown


@pytest.mark.parametrize(
    ("level", "scores", "following"),
    [(3, [1, 1], 3), (3, [0, 1, 1, 1], 4), (3, [1, 0, 1], 3), (3, [0, 0.5, 0], 2), (5, [1] * 3, 5)],
)
def test_the_level_follows_the_players_results(level, scores, following):
    assert kibitz.next_level(level, scores) == following


@pytest.mark.parametrize(("name", "bot"), [("connect4", "cpu"), ("gridiron", "coach")])
def test_a_bundled_ladder_rises(name, bot):
    bots = [f"{bot}:level={level}" for level in (3, 1)]
    assert kibitz.match(name, bots, games=40, workers=1).bots[0].low > 0.5
