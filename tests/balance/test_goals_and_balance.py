import json
import re

import pytest

import kibitz
from kibitz.cli.balance_output import print_balance, print_comparison
from kibitz.jobs.balance.variables import variables_of
from kibitz.jobs.playtest.goals import Target
from kibitz.jobs.playtest.readings import Reading
from kibitz.jobs.reports.compare import paired_margin
from kibitz.simulate.games import Games
from kibitz.simulate.lineup import RANDOM
from kibitz.simulate.spec import GameSpec
from kibitz.simulate.totals import Totals

QUICK = {"rounds": 2}


@pytest.fixture(scope="module")
def tilted(game, tmp_path_factory):
    settings = QUICK | {"head_start": 1.5, "cards.A.points": 12}
    db = tmp_path_factory.mktemp("runs") / "runs.db"
    return kibitz.playtest(game("planted:Draft"), games=1500, settings=settings, db=db)


@pytest.mark.parametrize(
    ("goal", "problem"),
    [
        ("seats=30..70%", None),
        ("Turns = 3..5", None),
        ("draws=..20%", None),
        ("no-underpowered", None),
        ("no-role-advantage", None),
        ("seats=48..52%", r"is missed\. Seat 0 is \d\d"),
        ("length=10..", r"is missed\. Length is 4"),
        ("no-overpowered", "is missed. card:A is too strong"),
        ("no-seat-advantage", "is missed. Seat 0 has an advantage"),
    ],
)
def test_goals_as_assertions(tilted, goal, problem):
    if problem:
        with pytest.raises(AssertionError, match=problem):
            tilted.assert_goals(goal)
    else:
        assert tilted.assert_goals(goal) is None


def test_a_favoured_seat_comes_with_the_numbers_that_might_even_it(tilted):
    (finding,) = [each for each in tilted.findings if each.kind == "seat-advantage"]
    assert "kibitz balance" in finding.message and "head_start" in finding.message
    assert "cards.A" not in finding.message


def test_a_goal_tells_a_worth_in_points_and_a_share_in_percent():
    assert (
        str(Target("A", 0.01, 0.03, share=True, tag="A")) == "A is 1.0 points (likely -2.0 to 4.0)"
    )
    assert str(Target("draws", 0.01, 0.03, share=True)) == "draws is 1.0% (likely 0.0% to 4.0%)"


def test_a_goal_without_evidence_does_not_pass(game):
    goals = ["seats=48..52%", "no-overpowered"]
    report = kibitz.playtest(game("planted:Draft"), games=40, goals=goals)
    assert [(f.kind, f.severity) for f in report.findings] == [("goal", "warning")] * 2
    with pytest.raises(AssertionError, match=r"not enough evidence(.|\n)*were not weighed"):
        report.assert_goals()


@pytest.mark.parametrize(
    ("goal", "message"),
    [
        ("trns=1..2", "Did you mean 'turns'"),
        ("seats=48..52", "end the goal seats=48..52 with %"),
        ("seats=52..48%", "lower end first"),
        ("no-overpowerd", "Did you mean 'no-overpowered'"),
        ("fair", "Cannot read the goal"),
    ],
)
def test_a_bad_goal_is_refused(tilted, goal, message):
    with pytest.raises(kibitz.InputError, match=message):
        tilted.assert_goals(goal)


def test_a_label_that_never_comes_up_has_no_share_and_goals_are_resumed():
    goals = ["won by: magic=..10%", "won by: creatures=..10%"]
    kibitz.playtest("duel", games=100, goals=goals)
    resumed = kibitz.playtest("duel", resume=True)
    assert resumed.run == 1 and [goal.verdict for goal in resumed.goals] == ["met", "missed"]


def test_a_side_that_always_interrupts(game):
    eager = kibitz.restrict(game("fair:Snatch"), always="snatch", games=20)
    assert eager.notes == [] and eager.restricted != eager.free


def test_a_missed_goal_fails_the_command(cli):
    done = cli("playtest", "tictactoe", "--games", 500, "--goal", "seats=48..52%", "--json")
    assert done.returncode == 1 and json.loads(done.stdout)["goals"][0]["verdict"] == "missed"


def test_comparing_stored_runs(game, tilted, capsys):
    db = tilted.database
    fair = kibitz.playtest(game("planted:Draft"), games=1500, settings=QUICK, db=db, seed=1)
    change = kibitz.compare(tilted.run, fair.run, db=db)
    assert {f.kind for f in change.went} == {"overpowered", "seat-advantage"}
    assert not change.appeared and not change.paired and not change.notes
    moved = {each.figure for each in change.changes if each.moved}
    assert {"seat 0", "card:A"} <= moved and "length" not in moved
    print_comparison(change)
    printed = capsys.readouterr().out
    assert re.search(r"\nseat 0 +random +\d\d\.\d% +\d\d\.\d% ", printed)
    assert re.search(r"\ncard:A +random +[+-]\d+\.\d +[+-]\d+\.\d +-\d+\.\d ±", printed)
    assert "%" not in "".join(line for line in printed.splitlines() if line.startswith("card:A"))
    assert kibitz.compare("last", tilted.run, db=db).appeared == change.went
    with pytest.raises(kibitz.InputError, match="There is no run '9'"):
        kibitz.compare(1, 9, db=db)


def test_paired_seeds_narrow_the_interval():
    change = kibitz.compare("pig", {"goal": 21}, settings={"goal": 20}, games=1000)
    (paired,) = [each for each in change.changes if each.figure == "length"]
    (apart,) = [e for e in kibitz.compare(1, 2).changes if e.figure == "length"]
    assert change.after.settings == {"goal": 21} and paired.change > 0
    assert paired.moved and paired.high - paired.low < (apart.high - apart.low) / 3


def test_a_side_that_never_or_always_does_something():
    never = kibitz.restrict("pig", never="hold", games=200, settings={"goal": 20})
    assert never.restricted.mean == 0 and never.free.mean == 0.5 and never.loss.low > 0.4
    centre = kibitz.restrict(
        "tictactoe", always=[kibitz.load_game("tictactoe").describe(None, 0, 4)], games=400
    )
    assert centre.loss.high < -0.05
    with pytest.raises(kibitz.InputError, match="Did you mean 'hold'"):
        kibitz.restrict("pig", never="holt")


def test_balance_finds_a_small_change_and_confirms_it(game, capsys):
    options = {"settings": QUICK | {"head_start": 4}, "goals": "seats=42..58%", "games": 300}
    told = []
    options["on_progress"] = lambda doing, count, share: told.append(doing)
    found = kibitz.balance(
        game("planted:Draft"), {"head_start": "-8..8", "rounds": "1..3"}, trials=6, **options
    )
    (edit,) = found.changes
    assert found.met and edit.name == "head_start" and edit.after in (0, 1)
    assert [trial.confirmed for trial in found.trials].count(True) == 1
    news = [each for each in told if each.startswith("Best so far")]
    assert f"Best so far, but not confirmed: head_start={edit.after}" in news
    print_balance(found, "draft.py")
    (advised,) = re.findall("kibitz playtest .*", capsys.readouterr().out)
    assert re.findall(r"head_start=(\S+)", advised) == [str(edit.after)]


def test_balance_fixes_a_card(game):
    plant = QUICK | {"cards.A.points": 12}
    vary, goals = {"cards.A.points": [3, 9, 15]}, ["no-overpowered"]
    found = kibitz.balance(game("planted:Draft"), vary, goals=goals, settings=plant, games=250)
    assert found.met and [edit.after for edit in found.changes] == [3]
    misses = {trial.settings.get("cards.A.points"): trial.miss for trial in found.trials}
    assert misses[3] < misses[9] < misses[15]  # even trials this small tell settings apart


def test_balance_says_when_nothing_works_or_nothing_is_needed():
    vary, options = {"goal": "-5,5,10"}, {"games": 100, "settings": {"goal": 15}}
    hopeless = kibitz.balance("pig", vary, goals="length=500..600", **options)
    assert not hopeless.met and hopeless.goals[0].verdict == "missed" and hopeless.changes == []
    fine = kibitz.balance("pig", vary, goals="length=1..600", **options)
    assert fine.met and fine.changes == [] and len(fine.trials) == 1


def test_ranges_of_rule_numbers():
    numbers = {"life": 20, "odds": 0.5, "mode": "a", "cards.Jab.damage": 2, "cards.Jab.draw": 0}
    numbers |= {"cards.Jab.kind": "blast"}
    life, odds, mode = variables_of({"life": "18..21", "odds": "0..1", "mode": "b,c"}, numbers)
    assert life.values == [18, 19, 20, 21] and mode.values == ["a", "b", "c"]
    assert odds.values[:3] == [0, 0.01, 0.02] and odds.values[odds.now] == 0.5
    (jab,) = variables_of(["cards.Jab"], numbers)
    assert (jab.name, jab.values) == ("cards.Jab.damage", [0, 1, 2, 3, 4])
    for vary, message in [
        ({"lif": "1..2"}, "Did you mean 'life'"),
        ({"life": "9..2"}, "lower end"),
        ([], "--vary"),
    ]:
        with pytest.raises(kibitz.InputError, match=message):
            variables_of(vary, numbers)


def test_a_paired_interval_does_not_depend_on_how_games_were_batched():
    def reach(games_a_batch):
        spec, lanes = GameSpec.of("duel", {}), []
        for version in (spec, spec.with_settings({"life": 15})):
            games, totals = Games(version, RANDOM, 0, lanes=50), Totals()
            for start in range(0, 100, games_a_batch):
                part = Totals(lanes=50)
                games.play(part, range(start, start + games_a_batch), False)
                totals.merge(part)
            lanes.append(totals)
        key = "label", "won by", "creatures"
        return paired_margin(Reading(100, 0.5, 0, 1, "random", "", True, 0, key), lanes, 0.95)

    assert reach(1) == reach(10) > 0
