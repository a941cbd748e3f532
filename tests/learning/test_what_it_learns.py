from collections import Counter
from pathlib import Path

import pytest

import kibitz


def learn(spec, games, **options):
    return kibitz.learn(spec, games=games, out="x.bot", workers=1, **options)


def choices(spec, count, bot="x.bot", settings=None):
    """What the bot does at the start of so many games, and the score that follows."""
    rules = kibitz.load_game(spec, settings)
    player = kibitz.load_bot(rules, bot)
    for seed in range(count):
        thought = kibitz.think(rules, player, seed=seed, top=0)
        yield thought.action, (rules.outcome(thought.after) or [None])[0]
        player = kibitz.load_bot(rules, bot)


@pytest.mark.parametrize(
    ("name", "games"),
    [("Shown", 1500), ("OpenLoop", 1500), ("ManyActions", 500), ("BlindClimb", 4000)],
)
def test_it_masters_a_solo_game(game, name, games):
    test = learn(game(f"learnable:{name}"), games).tests[0]
    assert test.score > 0.9 and test.rival_score < 0.55


@pytest.mark.parametrize("name", ["Covered", "NotShown", "CoveredLoop"])
def test_it_cannot_guess_what_it_may_not_see(game, name):
    """The same lamp is mastered when it can be seen. Features, tags and progress betray it."""
    result = learn(game(f"learnable:{name}"), 1500)
    assert result.tests[0].games == 150 and result.tests[0].score < 0.47
    assert result.curve[-1].score.mean < 0.47  # nor did it peek in practice


def test_a_secret_that_it_never_met_in_practice_is_kept_too(game):
    spec = game("learnable:RarelyCovered")
    assert learn(spec, 1500).tests[0].score > 0.9
    assert sum(score for _, score in choices(spec, 150, settings={"shift": 3})) < 0.5 * 150


def test_a_game_that_may_have_secrets_is_refused_with_both_ways_out(game):
    with pytest.raises(kibitz.InputError, match=r"secrets.*redeal\(\).*hidden = False"):
        learn(game("learnable:Unsaid"), 10)


def test_it_does_not_give_up_on_taking_cards_before_it_has_learned_to_play_them():
    """On this seed, a bot that never retries what it shuns skips every card and wins no run."""
    tower = Path(__file__).parents[2] / "benchmarks" / "games" / "tower.py"
    assert learn(str(tower), 700, seed=23).tests[0].score > 0.15


def test_it_mixes_where_seats_choose_together(game):
    learn(spec := game("learnable:RockPaperScissors"), 3000)
    assert min(Counter(action for action, _ in choices(spec, 120))[n] for n in "012") > 15


def test_it_plays_for_its_team_and_says_so(game):
    result = learn(game("learnable:Partners"), 1500)
    assert result.tests[0].score > 0.8
    assert [each.action for each in result.habits.takes_most] == ["across"]
    assert {each.action for each in result.habits.takes_least} == {"keep", "left"}


def test_a_search_on_top_never_loses_at_noughts_and_crosses(tictactoe_bot):
    assert tictactoe_bot.tests[0].score > 0.7
    bots = [f"mcts:sims=60,model={tictactoe_bot.file}", "mcts:sims=2000"]
    result = kibitz.match("tictactoe", bots, games=12, workers=1, interpreted=True)
    assert result.bots[0].score >= 0.5


def test_it_reads_openspiels_tensor():
    pytest.importorskip("pyspiel")
    assert learn("openspiel:catch", 800).tests[0].score > 0.85


def test_rules_that_always_fail_are_named(game):
    with pytest.raises(
        kibitz.InputError, match=r"Most games fail.*learnable\.py:\d+.*ZeroDivision"
    ):
        learn(game("learnable:AlwaysBreaks"), 500)
