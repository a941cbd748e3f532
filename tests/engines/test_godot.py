"""Godot's own JSON and generator, beside Kibitz's."""

import json
import math
import random
import subprocess

import pytest

import kibitz
from kibitz.jobs.puzzles.shuffles import Godot


@pytest.fixture(scope="module")
def echo(engine):
    return kibitz.load_game(engine("godot", "Echo"))


def test_any_text_comes_back_as_it_went(echo):
    texts = [
        "".join(map(chr, range(1, 160))),
        "\\v\\\v\\\\v",
        '"1e5" \u2028 🂡',
        "12345678901234567890",
    ]
    for text in texts:
        state = echo.start(text, kibitz.Rng())
        assert state.dealt == text and echo.actions(state, 0) == [text]


def test_any_number_comes_back_as_it_went(echo):
    rng = random.Random(1)
    numbers = [2**53 + 1, 2**63 - 1, -(2**63), 1 - 2**62, 1e300, 2.2250738585072014e-308, 0.1]
    numbers += [rng.uniform(-1, 1) * 10.0 ** rng.randint(-40, 8) for _ in range(500)]
    assert echo.start({"all": numbers}, kibitz.Rng()).dealt == {"all": numbers}
    assert echo.start([math.nan, math.inf, -math.inf], kibitz.Rng()).dealt == ["nan", "inf", "-inf"]


def test_the_godot_shuffle_draws_as_godot_does(godot):
    def draws(rng):
        deck = [1, 2, 3, 4]
        drawn = [rng.randint(3, 3), rng.randint(9, 2), rng.choice([7]), rng.randrange(10)]
        drawn += [rng.randint(0, 1_500_000_000), rng.randint(-(2**31), 2**31 - 1)]
        rng.shuffle(deck)
        return [*drawn, deck, rng.choice(deck)]

    ran = subprocess.run(godot("draws"), capture_output=True, text=True, timeout=60)
    assert json.loads(ran.stdout) == [draws(Godot(seed)) for seed in range(20)]
