from dataclasses import dataclass, field

import numpy as np
import pytest

import kibitz
from kibitz.formats.bot_files import Layout
from kibitz.learning import network, network_kernel
from kibitz.learning.inputs import PAIR, Reader, Vocabulary
from kibitz.learning.survey import Survey


def inputs(states, seat=0, players=2):
    """The names of the last state's inputs, after a survey of them all."""
    survey, names, out = Survey(players), Vocabulary([], True), []
    for number, state in enumerate(states):
        survey.add({"state": state}, number)
    layout = Layout(kinds=survey.kinds(), scales=survey.scales())
    Reader(layout, names, seat, players).top.walk_fields({"state": states[-1]}, out)
    return {names.names[number] for number, _ in PAIR.iter_unpack(b"".join(out))}


def test_each_seat_sees_itself_first():
    states = [{"hands": [["a"], ["b", "c"]], "turn": turn} for turn in (0, 1)]
    states.insert(0, {"hands": [[], ["a"]], "turn": 0})
    assert {"state.hands[me][]=a", "state.turn=me+1"} <= inputs(states, 0)
    assert {"state.hands[me+1][]=a", "state.turn=me"} <= inputs(states, 1)


@pytest.mark.parametrize(
    ("state", "expected"),
    [
        ({"board": [["x", "", ""], ["", "", ""], ["", "o", ""]]}, "state.board[2][1]=o for 0"),
        ({"board": np.eye(3, dtype=int)}, "state.board[1][1]=1 for 0"),
        ({"discs": 1 << 40 | 4}, "state.discs&40"),
        ({"owned": {"a=b": 3}}, "state.owned.a_b=3"),
        ({"lit": {(1, 2)}}, "state.lit[]=(1, 2)"),
    ],
)
def test_boards_bitboards_maps_and_sets(state, expected):
    assert expected in inputs([state])


@dataclass(eq=False)
class Cell:
    height: int
    neighbours: list = field(default_factory=list)


def test_links_between_parts_are_not_followed_round_and_round():
    def ring():
        cells = [Cell(height) for height in range(30)]
        for cell in cells:
            cell.neighbours = [*cells]
        return {"cells": cells, "odd": [float("nan"), 10**400, b"x", len]}

    names = inputs([ring(), ring()])
    assert "state.cells[7].height=7" in names and len(names) < 400


def test_a_card_that_every_game_shares_is_known_by_its_name():
    ox = Cell(5)
    ox.name = "Ox"
    names = inputs([{"hand": [ox] * count} for count in (1, 2, 3)])
    assert "state.hand[]=Ox" in names and not any("height" in name for name in names)


def test_the_kernel_gives_the_same_without_numba(monkeypatch, tictactoe_bot):
    def ratings():
        options = kibitz.think("tictactoe", tictactoe_bot.file, moves=["1"], top=9).options
        return {each.action: each.value for each in options}

    compiled = ratings()
    monkeypatch.setattr(network, "kernel", lambda: network_kernel)
    assert ratings() == pytest.approx(compiled, abs=1e-4) and len(compiled) == 8
