import itertools

import kibitz
from kibitz.games.keeps import land, rules

GAME = kibitz.load_game("keeps")


def turns(state, bot, between):
    """Each turn's strategy and orders, against a seat that only ends its turns."""
    played = []
    while GAME.outcome(state) is None:
        between(state, len(played))
        orders, turn = [], state.turn
        while state.turn == turn and GAME.outcome(state) is None:
            thought = kibitz.think(GAME, bot, state=state, seed=len(played), top=0)
            state, orders = thought.after, [*orders, thought.action]
        played.append((bot.strategy, orders))
        if GAME.outcome(state) is None:
            state = GAME.apply(state, 1, rules.END, kibitz.Rng())
    return played, state


def wall_in(state, walled):
    state.second.walls = (land.around(rules.HOMES[1]) ^ rules.HOMES[1]) * walled
    state.first.soldiers &= ~state.second.walls
    state.wounded &= ~state.second.walls


def test_it_razes_an_open_keep():
    played, end = turns(
        GAME.setup(kibitz.Rng(1)), kibitz.load_bot(GAME, "captain"), lambda *_: None
    )
    assert {strategy for strategy, _ in played} == {"raze"}
    assert end.second.damage == GAME.keep_health


def test_walled_out_it_turns_to_upgrading_once():
    bot = kibitz.load_bot(GAME, "captain")
    played, end = turns(GAME.setup(kibitz.Rng(1)), bot, lambda state, n: wall_in(state, n >= 2))
    strategies = [strategy for strategy, _ in played]
    assert strategies[:4] == ["raze"] * 4  # it sees the walls in its third turn, and has patience
    assert set(strategies[4:]) == {"upgrade"}
    assert (end.first.level, GAME.outcome(end)) == (GAME.top_level, (1, 0))


def test_walls_that_come_and_go_do_not_make_it_dither():
    bot, state, strategies = kibitz.load_bot(GAME, "captain"), GAME.setup(kibitz.Rng(1)), []
    state.orders = 1
    for turn in range(21):
        wall_in(state, turn % 2 == 1)
        strategies.append(kibitz.think(GAME, bot, state=state, top=0).bot.strategy)
    spells = [len(list(run)) for _, run in itertools.groupby(strategies)]
    assert len(spells) > 1 and min(spells[:-1]) >= bot.personality.patience


def test_the_starting_personality_beats_random():
    assert kibitz.match("keeps", ["captain", "random"], games=40, workers=1).bots[0].score >= 0.9
