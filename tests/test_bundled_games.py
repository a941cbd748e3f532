from collections import Counter
from functools import cache

import pytest

import kibitz
from kibitz.backends.loading import bundled_games
from kibitz.jobs.check import check
from kibitz.simulate.spec import GameSpec


@pytest.mark.parametrize("name", sorted(bundled_games()))
def test_the_contract(name, monkeypatch):
    # Solitaires share one engine, so most get a smaller sample and are not run compiled too.
    if "solitaires" in bundled_games()[name] and name not in ("canfield", "golf"):
        monkeypatch.setattr(check, "_GAMES", 12)
        assert check.check_here(GameSpec.of(name, {"max_actions": 60}), 0).findings == []
        return
    if name in ("canfield", "crates", "gridiron"):  # long games, with many actions to compare
        monkeypatch.setattr(check, "_AUDITED_ACTIONS", 150)
        monkeypatch.setattr(check, "_AUDITED_STATES", 0)
    checked = kibitz.check(name)
    assert checked.findings == [] and checked.states > 500
    # A playtest would audit again the very games that the check has audited.
    monkeypatch.setattr("kibitz.jobs.playtest.errors._AUDITED_ACTIONS", 2)
    length = 60 if name == "crates" else 300  # random play seldom ends it, so its playouts are long
    for players in ({"bots": ["random", "mcts:sims=4"]}, {"testers": ["all"], "ticks": 20}):
        report = kibitz.playtest(name, games=4, workers=1, max_actions=length, **players)
        assert report.seats[0].games == 4
        assert [finding for finding in report.findings if finding.severity == "error"] == []


RNG = kibitz.Rng()


def children(game, state):
    for seat in range(game.players) if game.outcome(state) is None else ():
        for action in game.actions(state, seat):
            yield game.apply(game.copy(state), seat, action, RNG)


def test_tictactoe_has_the_known_games_and_positions():
    game = kibitz.load_game("tictactoe")
    states = {}

    def endings(state):
        states.setdefault(game.key(state), state)
        return endings_by_key(game.key(state))

    @cache
    def endings_by_key(key):
        if outcome := game.outcome(states[key]):
            return Counter([tuple(outcome)])
        return sum(map(endings, children(game, states[key])), Counter())

    total = endings(game.setup(kibitz.Rng()))
    assert (total.total(), total[1, 0], total[0.5, 0.5]) == (255_168, 131_184, 46_080)
    assert len(states) == 5478


def test_connect4_has_the_known_positions_by_ply():
    game = kibitz.load_game("connect4")
    ply, counts = [game.setup(kibitz.Rng())], [1]
    for _ in range(7):
        ply = {game.key(child): child for state in ply for child in children(game, state)}.values()
        counts.append(len(ply))
    counts.append(len({game.key(child) for state in ply for child in children(game, state)}))
    assert counts == [1, 7, 49, 238, 1120, 4263, 16_422, 54_859, 184_275]


@pytest.mark.parametrize(
    ("columns", "outcome"),
    [
        ("1212121", (1, 0)),
        ("11223374", None),
        ("1122334", (1, 0)),
        ("12233434474", (1, 0)),
        ("76655454414", (1, 0)),
    ],
)
def test_connect4_lines(columns, outcome):
    game = kibitz.load_game("connect4")
    state = game.setup(kibitz.Rng())
    for ply, column in enumerate(columns):
        seat = ply % 2
        by_text = {game.describe(state, seat, a): a for a in game.actions(state, seat)}
        state = game.apply(state, seat, by_text[column], kibitz.Rng())
    assert game.outcome(state) == outcome
