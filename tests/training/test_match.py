import json
import math
from pathlib import Path

import pytest

import kibitz
from kibitz.jobs.training.ratings import Block, GameScores, Standings


@pytest.fixture
def lots(game):
    def play(tickets, name="Lots", **options):
        takes = type(kibitz.load_bot(game("rated:Lots"), game("rated:Takes")))
        return kibitz.match(
            game(f"rated:{name}"), [*map(takes, tickets)], **{"workers": 1} | options
        )

    return play


def test_scores_and_elo_hold_the_true_values(lots):
    result = lots([4, 1, 2], games=3000, confidence=0.999)
    doubling = 400 * math.log10(2)
    truth = [((4 / 5 + 4 / 6) / 2, doubling), ((1 / 5 + 1 / 3) / 2, -doubling), (0.5, 0)]
    for bot, (score, elo) in zip(result.bots, truth, strict=True):
        assert bot.low < score < bot.high < bot.low + 0.09 and bot.games == 2000
        assert bot.elo_low < elo < bot.elo_high < bot.elo_low + 70
    assert result.clear


@pytest.mark.parametrize(
    ("name", "players", "even"), [("Lots", 2, 0.5), ("Lots", 3, 1 / 3), ("TeamLots", 4, 0.5)]
)
def test_rotation_and_paired_seeds_cancel_a_seats_edge(lots, name, players, even):
    result = lots([2, 2], name, games=60, settings={"players": players, "edge": 9})
    assert [bot.score for bot in result.bots] == pytest.approx([even, even])
    assert (result.games, result.clear) == (60, False)


def test_it_stops_once_the_answer_is_clear_on_any_number_of_workers(lots):
    one, two = (lots([4, 1], until_clear=True, workers=n) for n in (1, 2))
    assert one.clear and one.games < 200 and one.bots == two.bots
    assert lots([2, 2], until_clear=True, games=300).games == 300


def test_a_match_of_repeats_says_so(cli, game):
    same = [game("rated:Lots"), game("rated:Takes"), game("rated:Takes"), "--games", 60, "--json"]
    result = json.loads(cli("match", *same).stdout)
    assert result["games"] == 60 and "--opening" in result["notes"][0]
    assert json.loads(cli("match", *same, "--opening", 2).stdout)["notes"] == []


def test_bad_matches_are_refused(game, line_of):
    with pytest.raises(kibitz.InputError, match="two or more bots"):
        kibitz.match("pig", ["random"])
    with pytest.raises(kibitz.InputError, match="kibitz playtest") as caught:
        kibitz.match(game("solo:Crashes"), ["random", "greedy"], workers=1)
    assert line_of("solo-crash") in str(caught.value)


def test_equal_bots_are_seldom_called_apart_when_the_seed_picks_the_winner():
    def is_called(rng):
        standings = Standings(2)
        for won in rng.choices([0.0, 1.0], k=100):
            standings.add(Block([GameScores([0, 1], [won, 1 - won])] * 2, digest=""))
        return standings.is_above(0, 1, 0.95) or standings.is_above(1, 0, 0.95)

    assert sum(is_called(kibitz.Rng(seed)) for seed in range(200)) <= 18


def test_a_named_match_refuses_a_personality_that_has_changed():
    def match(scale):
        Path("p.toml").write_text(f'search = "greedy"\nscale = {scale}')
        return kibitz.match("tictactoe", ["p.toml", "random"], games=2, name="cup", workers=1)

    assert match(5).run == match(5).run
    with pytest.raises(kibitz.InputError, match="contents of the bots"):
        match(6)
