import pytest

import kibitz
from kibitz.jobs.puzzles.variations import parse_choices


def measure(game, **options):
    return kibitz.winnability(game, workers=1, **options)


def test_the_interval_holds_the_true_share(game):
    result = measure(game("solo:Jumps"), count=400, confidence=0.999)
    assert (result.solvable + result.unsolvable, result.unknown) == (400, 0)
    assert 0.35 < result.low < 0.5 < result.high < 0.65


def test_unknowns_count_against_each_bound(game):
    result = measure(game("solo:Endless"), count=40, nodes=10)
    assert (result.unknown, result.low, result.high) == (40, 0, 1)


def test_it_stops_at_the_wanted_width_on_any_number_of_workers(game):
    one, two = (kibitz.winnability(game("solo:Jumps"), width=0.2, workers=n) for n in (1, 2))
    assert 0.198 < one.high - one.low <= 0.2
    assert (one.count, one.solvable) == (two.count, two.solvable)


def test_it_gives_up_a_width_that_unknowns_forbid(game):
    result = measure(game("solo:Endless"), width=0.1, nodes=10)
    assert result.count < 100 and "--seconds" in result.notes[0]


def test_a_rule_number_can_vary(game):
    deals = [{"from": 0}] * 200
    assert measure(game("solo:Jumps"), deals=deals, vary={"goal": "10,12"}).solvable == 200
    assert 70 < measure(game("solo:Jumps"), deals=deals, vary={"goal": "10..13"}).solvable < 130


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("2,4..5,Q", [["2", "4", "5", "Q"]]),
        ("2..3/7", [["2", "3"], ["7"]]),
        ('"26,26", "20,32"', [["26,26", "20,32"]]),
        ("26,26;20,32", [["26,26", "20,32"]]),
        ('"2/7"', [["2/7"]]),
    ],
)
def test_values_are_split_as_lists_are_elsewhere(text, parts):
    assert parse_choices({"name": text}) == {"name": parts}


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"width": 5}, "between 0 and 1"),
        ({"vary": {"gaol": "1,2"}}, "Did you mean 'goal'"),
        ({"vary": {"goal": "9..2"}}, "from 1 to"),
        ({"seeds": "1..5"}, "go together"),
        ({"seeds": "1..5", "shuffle": "unity"}, "no shuffle called"),
        ({"seeds": "-5", "shuffle": "microsoft"}, "takes seeds from 0"),
    ],
)
def test_bad_options_are_refused(game, options, words):
    with pytest.raises(kibitz.InputError, match=words):
        measure(game("solo:Jumps"), **options)
