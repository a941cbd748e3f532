import pytest

import kibitz
from kibitz.jobs.playtest import verdicts
from kibitz.jobs.playtest.plan import Brief, Stage
from kibitz.jobs.playtest.survey import survey
from kibitz.runs.workers import started
from kibitz.simulate.spec import GameSpec, info_of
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
    ticket, stage = GameSpec(game(name)), Stage(0, [player], [player], explores=player == "all")
    alarms = 0
    with started(1) as (worker,):
        profile, facts = info_of(worker, ticket), survey(worker, ticket, 5)
        for seed in range(100):
            who = stage.players, stage.explores, stage.first_seed(seed)
            brief = Brief(vars(ticket), profile.digest, *who, 10, 4, 1000, 5)
            task = {"names": [], "start": 0, "stop": games, "careful": False}
            batch = worker.call("kibitz.simulate.root_games:play_batch", brief=vars(brief), **task)
            totals = Totals.from_json(batch["data"])
            assert not totals.examples and not totals.suspects
            found = verdicts.advantages([(stage, totals)], profile.players, facts, 0.95)
            alarms += bool(found or verdicts.unreachable([(stage, totals)], facts)[0])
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
