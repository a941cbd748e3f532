import json
from dataclasses import dataclass

import pytest

import kibitz
from kibitz.backends.loading import bundled_games
from kibitz.jobs.play.stepping import SteppedGame
from kibitz.simulate.seats import view_of
from kibitz.web.games.pictures import picture


def words_in(drawn):
    parts = [part for row in drawn["rows"] for part in row["parts"]]
    cards = [
        card for part in parts for row in part.get("cells", [part.get("cards", [])]) for card in row
    ]
    return {each.get("move") for each in [*parts, *filter(None, cards)]} - {None, ""}


@pytest.mark.parametrize("name", sorted(bundled_games()))
def test_a_bundled_drawing_keeps_secrets_and_can_be_clicked(name):
    game, rng = kibitz.load_game(name), kibitz.Rng(1)
    table, clicks = SteppedGame(game, 3), 0
    table.deal(None)
    for _ in range(25):
        if not (asked := table.asked()):
            break
        seat = asked[-1]
        drawn = picture(game, table.state, seat)
        assert drawn["rows"] and "problem" not in drawn | picture(game, table.state, None)
        assert drawn == picture(game, view_of(game, table.state, seat, rng), seat)
        action = rng.choice(table.options(seat))
        clicks += any(f" {word} " in f" {table.text(seat, action)} " for word in words_in(drawn))
        table.play(seat, action)
    assert clicks or name == "pig"


@dataclass
class Unit:
    name: str
    health: int


class Undrawn(kibitz.Game):
    def setup(self, rng):
        board = [["a", None, "b"]] * 3
        return {"turn": 2, "board": board, "sides": [{"units": [Unit("Imp", 3)], "gold": 7}]}

    actions = apply = outcome = None


def test_any_state_gets_a_drawing():
    game = Undrawn()
    first, board, side = picture(game, game.setup(None), None)["rows"]
    assert first["parts"] == [{"kind": "counter", "label": "turn", "value": "2"}]
    assert board["parts"][0]["cells"][2] == [{"text": "a"}, {}, {"text": "b"}]
    assert side["title"] == "sides 0"
    assert side["parts"][0]["cards"] == [{"text": "Imp", "note": "health 3"}]


def test_a_broken_drawing_falls_back_and_says_why():
    class Misdrawn(Undrawn):
        def depict(self, state, player):
            return [kibitz.Row("", [kibitz.Card("A", colour="url(x)")])]

    drawn = picture(Misdrawn(), Misdrawn().setup(None), 0)
    assert "colour is one of red" in drawn["problem"] and "Imp" in json.dumps(drawn["rows"])


@pytest.mark.parametrize("hidden", [False, True])
def test_a_loop_is_drawn_from_its_own_objects_but_keeps_its_secrets(hidden):
    class Loop(kibitz.LoopGame):
        def play(self, ask):
            ask.about({"gold": 987})
            ask(0, ["go"])
            return [1, 0]

    Loop.hidden, game = hidden, Loop()
    state = game.setup(kibitz.Rng(1))
    assert "987" in json.dumps(picture(game, state, None))
    assert ("987" in json.dumps(picture(game, state, 0))) != hidden
