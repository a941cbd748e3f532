from pathlib import Path

import pytest

import kibitz

SMALL = {"generations": 9, "population": 8, "games": 18, "final_games": 200, "workers": 1}


@pytest.mark.parametrize("method", ["genetic", "cma"])
def test_evolution_learns_what_matters(game, method):
    market = game("rated:Market")
    result = kibitz.evolve(market, "greedy", out="best.toml", method=method, **SMALL)
    weights = kibitz.load_bot(market, "best.toml").personality.weights
    assert weights == result.champion["weights"] and weights["gold"][0] > 2 * abs(weights["tin"][0])
    assert result.improved and result.low > 0.55
    again = kibitz.match(market, ["best.toml", "greedy"], games=400, seed=9, workers=1).bots[0]
    assert again.low < result.high and result.low < again.high


def test_no_gain_is_claimed_over_a_personality_that_is_already_right(game):
    Path("best.toml").write_text('search = "greedy"\n[weights]\ngold = 1')
    result = kibitz.evolve(game("rated:Market"), "best.toml", **SMALL)
    assert not result.improved and result.low < 0.5


def test_evolution_reads_the_features_of_a_game_that_needs_deals(game):
    Path("markets.jsonl").write_text('{"deal": [[1, 2], [3, 0], [0, 5], [4, 4], [2, 1], [6, 0]]}')
    tiny = SMALL | {"generations": 1, "games": 2, "final_games": 2}
    result = kibitz.evolve(game("rated:DealtMarket"), "greedy", deals="markets.jsonl", **tiny)
    assert set(result.champion["weights"]) == {"gold", "tin"}


def test_evolution_resumes_to_the_same_champion(game):
    def interrupt(doing, games, share):
        if doing == "Generation 3":
            raise KeyboardInterrupt

    market = game("rated:Market")
    with pytest.raises(KeyboardInterrupt):
        kibitz.evolve(market, "greedy", on_progress=interrupt, **SMALL)
    resumed = kibitz.evolve(market, "greedy", resume=True, **SMALL | {"workers": 2})
    whole = kibitz.evolve(market, "greedy", **SMALL)
    assert (resumed.run, whole.run) == (1, 2)
    assert (resumed.champion, resumed.score) == (whole.champion, whole.score)


def test_calibrated_levels_rise_evenly(game):
    market = game("rated:Market")
    Path("top.toml").write_text('search = "greedy"\n[weights]\ngold = 1')
    ladder = kibitz.calibrate(market, "top.toml", out="levels.toml", levels=3, games=500, workers=1)
    _, middle, top = ladder.levels
    assert ladder.clear and 0 < middle.skill < top.skill == 1
    assert middle.score == pytest.approx(top.score, abs=0.1)
    assert kibitz.load_bot(market, "levels.toml:level=2").personality.levels == (0, middle.skill, 1)


@pytest.mark.parametrize(
    ("name", "options", "words"),
    [
        ("pig", {}, r"Add features\(self"),
        ("duel", {"bot": "random"}, "needs a personality"),
        ("duel", {"method": "cmaes"}, "Did you mean 'cma'"),
        ("duel", {"out": "mine.toml"}, "exists"),
    ],
)
def test_what_cannot_be_evolved_is_refused(name, options, words):
    Path("mine.toml").write_text("")
    with pytest.raises(kibitz.InputError, match=words):
        kibitz.evolve(name, workers=1, **options)
