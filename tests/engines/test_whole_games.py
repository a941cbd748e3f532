"""Learned bots and lots inside each engine, beside the same games played one step at a time."""

import numpy as np
import pytest

import kibitz
from kibitz.backends.engine.remote import Remote
from kibitz.formats.bot_files import read_bot
from kibitz.game.data import replace
from kibitz.learning.network import STORED
from kibitz.simulate.games import Games
from kibitz.simulate.lineup import Lineup
from kibitz.simulate.lots.drawing import Odds
from kibitz.simulate.lots.games import LotGames
from kibitz.simulate.lots.rows import unpack
from kibitz.simulate.lots.ways import Ways
from kibitz.simulate.spec import GameSpec
from kibitz.simulate.totals import Totals

GAMES = 12
each_runtime = pytest.mark.parametrize("runtime", ["node", "godot", "csharp"])

# An action of Joust is a card's bare name, so all of them are of the kind "card".
ODDS = {
    "played": Odds(Ways(), 0.0, 0.3, {"card:Jab": 0.0}),
    "bought": Odds(Ways(["card"]), 0.5, 0.0, {"card:Jab": 3.0}),
    "picked": Odds(Ways(["card"], ["card"]), 0.5, 0.0),
    "one card": Odds(Ways(["card"]), 0.0, 0.0, only=["card:Jab", "card:Guard"]),
    "grouped": Odds(Ways(["card jab", "card guard", "card charge", "card gamble"]), 0.6, 0.0),
}


def lineup_for(game, tmp_path_factory):
    """Two learned bots with random weights, so that every input sways their choices."""
    path = tmp_path_factory.mktemp("bot") / "joust.bot"
    kibitz.learn(game, games=20, out=path, workers=1, db=path.with_name("db"))
    bot = read_bot(path)
    weights = np.random.default_rng(0).normal(0, 0.1, len(bot.weights) // STORED.itemsize)
    path.write_bytes(replace(bot, weights=weights.astype(STORED).tobytes()).encoded())
    return Lineup.of([f"{path}:samples=1", f"{path}:skill=0.65", "random"])


@pytest.fixture(scope="module")
def lineup(engine, tmp_path_factory):
    return lineup_for(engine("python", "Joust"), tmp_path_factory)


@pytest.fixture(scope="module")
def grouped_lineup(engine, tmp_path_factory):
    return lineup_for(engine("python", "Grouped"), tmp_path_factory)


@pytest.fixture
def calls(monkeypatch):
    """The first call of each round trip."""
    made, ask = [], Remote.ask
    monkeypatch.setattr(Remote, "ask", lambda *given: made.append(given[1]["call"]) or ask(*given))
    return made


def totals_of(job, calls):
    job.prepare()
    calls.clear()
    return Totals.load(job.make_batch(range(GAMES), False, float("inf")).data)


@each_runtime
def test_learned_bots_play_whole_games_in_the_engine(engine, lineup, calls, runtime):
    twins, ours = (
        totals_of(Games(GameSpec(engine(each, "Joust")), lineup, 5), calls)
        for each in ("python", runtime)
    )
    assert (ours.counts, ours.figures) == (twins.counts, twins.figures)
    assert {*calls} == {"play"}


@each_runtime
@pytest.mark.parametrize("way", ODDS)
def test_an_engine_draws_the_lots_that_kibitz_would(engine, request, calls, runtime, way):
    game, bots = ("Grouped", "grouped_lineup") if way == "grouped" else ("Joust", "lineup")
    lineup = request.getfixturevalue(bots)
    jobs = (
        LotGames(GameSpec(engine(each, game)), lineup, 5, odds=ODDS[way])
        for each in ("python", runtime)
    )
    (tags, twins), (own_tags, ours) = (unpack([totals_of(job, calls).lots]) for job in jobs)
    assert calls == ["play"] * GAMES and tags == own_tags and len({*twins["said"]}) > 1
    assert twins["forecast"].std() > 0.01
    twins, ours = (np.sort(rows, order=["game", "side", "tag"]) for rows in (twins, ours))
    for name in twins.dtype.names:
        assert ours[name] == pytest.approx(twins[name], abs=2e-3), name


@each_runtime
def test_a_match_of_learned_bots_gives_the_twins_results(engine, lineup, runtime):
    twins, ours = (
        kibitz.match(engine(each, "Joust"), lineup.players, games=24, workers=1).bots
        for each in ("python", runtime)
    )
    assert ours == twins
