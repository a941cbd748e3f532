import pytest
import typer

import kibitz
from kibitz.cli.options import FailOn, exit_by
from kibitz.cli.summary import print_playtest
from kibitz.jobs.playtest.evidence import Evidence, Feasibility, read_facts
from kibitz.jobs.playtest.findings import FINDERS
from kibitz.runs.workers import started
from kibitz.simulate.games import Games
from kibitz.simulate.lineup import Branching, Lineup
from kibitz.simulate.run import Played
from kibitz.simulate.spec import GameSpec
from kibitz.simulate.totals import Totals


@pytest.mark.parametrize(
    ("name", "settings", "expected"),
    [
        ("faulty:Race", {}, []),
        ("faulty:FavoursASeat", {}, [("seat-advantage", 1)]),
        ("faulty:FavoursARole", {}, [("role-advantage", "hare")]),
        ("faulty:HasDeadContent", {}, [("unreachable", "move:fly")]),
        ("faulty:MayBePeekedAt", {}, [("hidden-information", None)]),
        ("fair:Partners", {"handicap": 2}, [("seat-advantage", 1)]),
        ("fair:Climb", {"giant_bonus": 2}, [("role-advantage", "giant")]),
    ],
)
def test_a_planted_imbalance_is_the_only_finding(game, name, settings, expected):
    report = kibitz.playtest(game(name), games=1500, settings=settings, workers=1, balance=False)
    assert [(finding.kind, finding.subject) for finding in report.findings] == expected
    assert all(finding.severity == "warning" for finding in report.findings)


def test_a_new_kind_of_finding_needs_only_its_finder(monkeypatch, capsys):
    def short_games(evidence):
        if evidence.figures[0].length.high < 20:
            yield kibitz.Finding(kind="too-short", severity="warning", message="It ends at once.")

    monkeypatch.setattr("kibitz.jobs.playtest.report.FINDERS", [*FINDERS, short_games])
    change = kibitz.compare("pig", {"goal": 2}, games=20, workers=1)
    assert [finding.kind for finding in change.appeared] == ["too-short"]
    report = kibitz.playtest("pig", games=20, settings={"goal": 2}, workers=1)
    assert report.to_json()["findings"][0]["kind"] == "too-short"
    print_playtest(report, "pig")
    assert "It ends at once." in capsys.readouterr().out
    assert "It ends at once." in kibitz.report(report.run).read_text("utf-8")
    with pytest.raises(typer.Exit):
        exit_by(report.findings, FailOn.WARNING)


def test_a_few_games_give_no_verdict(game):
    report = kibitz.playtest(game("faulty:HasDeadContent"), games=5)
    assert report.findings == [] and "Not seen yet: move:fly" in report.notes[0]


@pytest.mark.parametrize(
    ("name", "player", "games"),
    [
        ("faulty:Race", "random", 60),
        ("fair:Roshambo", "random", 60),
        ("fair:Snatch", "random", 50),
        ("fair:Partners", "random", 40),
        ("fair:Climb", "random", 60),
        ("fair:Snatch", "all", 12),
    ],
)
def test_a_symmetric_game_seldom_raises_a_warning(game, name, player, games):
    """The steps of `playtest`, on one worker, because starting 100 would take minutes."""
    spec = GameSpec.of(game(name), {"max_actions": 1000})
    lineup, alarms = Lineup.of([player], branching=Branching(10, 4) if player == "all" else None), 0
    with started(1) as (worker,):
        facts = worker.call(read_facts, spec)
        for seed in range(100):
            batch = worker.call(Games(spec, lineup, seed << 32).work, 0, games, False, 60.0)
            played = Played(0, lineup, Totals.load(batch.data), games)
            assert batch.stop == games and not (played.totals.examples or played.totals.suspects)
            evidence = Evidence(facts, Feasibility(), 0.95, [played])
            alarms += any(finding for find in FINDERS for finding in find(evidence))
    assert alarms <= 10


class Picks(kibitz.Bot):
    def __init__(self, action):
        self.action = action

    def choose(self, game, state, player, actions, rng):
        return self.action


@pytest.mark.parametrize(("players", "hands"), [(3, 2), (2, 3), (4, 3)])
def test_unequal_bots_do_not_make_a_seat_look_favoured(game, players, hands):
    bots = [Picks(hand) for hand in ["rock", "paper", "scissors"][:hands]]
    report = kibitz.playtest(
        game("fair:Roshambo"), games=144, bots=bots, settings={"players": players}
    )
    assert [seat.score for seat in report.seats] == pytest.approx([1 / players] * players)


class Expedition(kibitz.Game):
    """All three seats share one fate, which a guide improves."""

    players, hidden = 3, False

    def setup(self, rng):
        return rng.sample(["Guide", "Porter", "Poet", "Clerk", "Baker"], 3), None

    def actions(self, state, player):
        return ["set out"] * (player == 0)

    def apply(self, state, player, action, rng):
        return state[0], rng.random() < 0.4 + 0.3 * ("Guide" in state[0])

    def outcome(self, state):
        return None if state[1] is None else [float(state[1])] * 3

    def roles(self, state):
        return state[0]


class TwoAgainstOne(Expedition):
    def setup(self, rng):
        return [*rng.sample(["Guide", "Porter"], 2), "Yeti"], None

    def outcome(self, state):
        return None if state[1] is None else [float(state[1])] * 2 + [1.0 - state[1]]

    def teams(self, state):
        return [0, 0, 1]


def test_a_co_operative_game_gets_a_verdict_on_its_roles(capsys):
    report = kibitz.playtest(Expedition(), games=800, workers=1)
    assert [(each.kind, each.subject) for each in report.findings] == [("role-advantage", "Guide")]
    print_playtest(report, "")
    printed = capsys.readouterr().out
    assert "Baker with Guide" in printed and " against " not in printed


def test_allies_are_not_counted_as_rivals():
    (stage,) = kibitz.playtest(TwoAgainstOne(), games=50, workers=1).stages
    assert [*stage.matchups["Guide"]] == ["Yeti"] and [*stage.alliances["Guide"]] == ["Porter"]
