"""Skilled players weigh every card at once, by an experiment that fits how it is obtained."""

import statistics
from dataclasses import replace
from types import SimpleNamespace

import pytest

import kibitz
from kibitz.cli.summary import print_playtest
from kibitz.jobs.playtest import player, runner
from kibitz.jobs.playtest.advantages import advantages, unconfirmed_advantages
from kibitz.jobs.playtest.changed_cards import recheck_of, slowness_of
from kibitz.jobs.playtest.evidence import Evidence, Feasibility, GameFacts
from kibitz.jobs.playtest.findings import unbalanced_tags
from kibitz.jobs.playtest.strongest import Player
from kibitz.jobs.playtest.tags import lot_study
from kibitz.jobs.playtest.tags.costs import Row, rows_of
from kibitz.jobs.playtest.tags.disagreements import overruled, remarked
from kibitz.jobs.playtest.tags.effects import judge_lots
from kibitz.jobs.playtest.tags.fair_worth import fair_for_costs
from kibitz.jobs.playtest.tags.lot_gains import LotResults, calibrated, pooled
from kibitz.jobs.playtest.tags.measures import (
    FEW_ALIKE,
    FOREGONE,
    HANDICAPPED,
    UNCONFIRMED,
    UNPRACTISED,
    Gain,
)
from kibitz.jobs.reports.compare import compare_playtests
from kibitz.simulate.learning import cache, learner
from kibitz.simulate.learning.habits import WatchedGames
from kibitz.simulate.length_limit import limit_under_bans
from kibitz.simulate.lineup import RANDOM
from kibitz.simulate.lots.drawing import NEVER, TAKE, Lot, Lots, Odds
from kibitz.simulate.lots.rows import pack, unpack
from kibitz.simulate.lots.ways import PICKED, PLAYED, Ways, find_ways
from kibitz.simulate.run import Played
from kibitz.simulate.solo_runs import solo_runs_of
from kibitz.simulate.spec import GameSpec
from kibitz.simulate.totals import Totals
from kibitz.stats import Estimate, Moments

SPOILT = {"relics.A.power": 7, "relics.B.curse": 6}


def flagged(report):
    return {f.subject: f.kind for f in report.findings if f.kind.endswith("powered")}


def by_name(report):
    return {each.tag.partition(":")[2]: each for each in report.effects[0].tags}


def always_against_never(rules, bot, card, seeds=6000):
    gains = []
    for seed in range(seeds):
        scores, was_offered = [], False
        for always in (True, False):
            chance, dice = kibitz.Rng(seed), kibitz.Rng(~seed)
            state = rules.setup(chance)
            while (outcome := rules.outcome(state)) is None:
                actions = rules.actions(state, 0)
                if card in actions:
                    actions, was_offered = [a for a in actions if (a == card) == always], True
                state = rules.apply(state, 0, bot.choose(rules, state, 0, actions, dice), chance)
            scores += outcome
        gains += [scores[0] - scores[1]] * was_offered
    return statistics.fmean(gains)


def test_picks_are_worth_what_always_against_never_shows_and_a_shunned_trap_is_found(game):
    source, wise = game("climbing:Spire"), game("climbing:Wise")
    report = kibitz.playtest(source, settings=SPOILT, bots=[wise], games=2500)
    tags, rules = by_name(report), kibitz.load_game(source, SPOILT)
    assert flagged(report) == {"relic:A": "overpowered", "relic:B": "underpowered"}
    assert [(tags[n].tier, tags[n].taken, tags[n].way) for n in "AB"] == [
        ("S", 1, "picked"),
        ("D", 0, "picked"),
    ]
    assert [tags[name].verdict for name in "CDEFGHIJ"].count("in line") >= 7
    for name in "ABC":
        truth = always_against_never(rules, kibitz.load_bot(rules, wise), name)
        assert tags[name].effect.low - 0.01 < truth < tags[name].effect.high + 0.01
    strong, weak = (each.message for each in report.findings)
    assert "Try power 4 in place of 7" in strong and "curse 3 in place of 6" in weak


def test_a_wide_offer_takes_few_searches_and_each_card_is_tried_at_its_best():
    game = SimpleNamespace(
        tags=lambda state, seat, action: [f"card:{action[0]}"],
        describe=lambda state, seat, action: f"take {action[0]}",
    )
    options, taken = [(card, slot) for card in range(20) for slot in range(3)], set()
    odds = Odds(Ways(["card take"], ["card take"]), 0.5, 0.0)
    for seed in range(400):
        asked, lots = [], Lots(odds, [0], kibitz.Rng(seed))

        def ask(among, asked=asked):
            asked.append(among)
            return max(among), 0.0

        card, slot = lots.choose(game, None, 0, options, 0, ask)
        assert len(asked) <= 4 and slot == 2
        assert [lot.tag for lot in lots.drawn.values() if lot.said == TAKE] == [f"card:{card}"]
        chances = {lot.tag: lot.take for lot in lots.drawn.values()}
        assert sum(chances.values()) == pytest.approx(1)
        assert chances["card:18"] == pytest.approx(2 * chances["card:0"])  # it stands in for 19 too
        taken.add(card)
    assert taken == {*range(20)}


def test_a_cards_own_lots_are_not_taken_for_harm_that_other_cards_did():
    games = []
    for said, wins in ((TAKE, 200), (NEVER, 900)):  # a trap, which the player never takes
        lot = Lot("card:Trap", 0, PICKED, said, 0.5, 0.5, 0)
        games += [(len(games) + n, [float(n < wins)], 9, [lot]) for n in range(1000)]
    usual = Estimate(5000, 0.9, 0.89, 0.91)
    assert LotResults([[pack(games)]], usual).gains()["card:Trap"].mean == pytest.approx(-0.7)


def test_a_card_with_a_direct_experiment_is_not_held_to_another_cards_scale():
    def gains(error, **means):
        gain = Gain(500, 500, 0, error, 0, 1, 1, 0, 0.5, 0.5, "picked", doubt=0.4)
        return {tag: replace(gain, mean=mean) for tag, mean in means.items()}

    lots, direct = gains(0.01, best=0.1, worst=-0.5, other=0.05), gains(0.01, best=0.2, worst=-0.5)
    worths = {tag: each.mean * each.own_scale for tag, each in calibrated(lots, direct).items()}
    assert worths == pytest.approx({"best": 0.19, "worst": -0.5, "other": 0.05}, abs=0.02)


def test_a_game_that_a_ban_keeps_from_ending_is_stopped_early(game):
    report = kibitz.playtest(
        game("climbing:Shedding"), bots=[game("climbing:Eager")], games=300, workers=1
    )
    assert report.findings == [] and by_name(report)["A"].way == "picked"
    assert by_name(report)["X"].effect.low > 0.1


@pytest.mark.parametrize(
    ("lengths", "limit"),
    [({20: 90, 40: 9, 9000: 1}, 220), ({20: 70, 9000: 30}, 300), ({20: 5}, 10_000)],
)
def test_games_in_which_players_stall_do_not_raise_that_limit(lengths, limit):
    assert limit_under_bans(GameSpec.of("pig", {}), lengths) == limit


def test_a_shops_card_is_not_blamed_for_the_bans_that_come_with_it(game):
    options = {"bots": [game("climbing:Shopper")], "games": 2000, "workers": 1}
    tags = by_name(kibitz.playtest(game("climbing:Shop"), **options))
    # From 4,000 seeds of buying each card at the first chance, against never.
    for name, truth in {"Palace": 0.3, "Mine": 0.21, "Hut": -0.071, "Mud": -0.088}.items():
        assert tags[name].effect.low < truth < tags[name].effect.high, name


def test_cards_of_built_decks_are_swapped_in_and_out_and_one_seed_gives_one_result(game):
    settings = {"cards.E.points": 6, "cards.A.points": 0}  # the game's own decks lack E
    options = {"settings": settings, "bots": [game("planted:Grabber")], "games": 500}
    one, two = (kibitz.playtest(game("planted:Stack"), workers=n, **options) for n in (1, 2))
    assert flagged(one) == {"card:E": "overpowered", "card:A": "underpowered"}
    assert len(one.findings) == 2  # the decks that the rules refuse are no crash
    assert {each.way for each in one.effects[0].tags} == {"built"} and len(by_name(one)) == 12
    assert one.effects == two.effects
    assert "Tier list in" in kibitz.report(one.run).read_text("utf-8")


@pytest.mark.parametrize(("partners", "bonus", "games"), [("F", 6, 1000), ("FG", 14, 2500)])
def test_pairs_and_triples_that_are_worth_far_more_together(game, partners, bonus, games):
    settings = {"cards.E.partner": partners, "cards.E.bonus": bonus}
    options = {"settings": settings, "bots": [game("planted:Grabber")], "games": games}
    report = kibitz.playtest(game("planted:Stack"), **options)
    tags = [f"card:{name}" for name in f"E{partners}"]
    assert tags in [pair.tags for pair in report.effects[0].pairs if pair.verdict == "combination"]
    assert flagged(report) == dict.fromkeys(tags, "overpowered")
    assert sorted(by_name(report)["E"].partners) == tags[1:]


@pytest.mark.parametrize(
    ("name", "settings", "picks", "built"),
    [
        ("climbing:Spire", {}, ["relic"], 0),
        ("planted:Stack", {}, [], 12),
        ("planted:Stack", {"red_deck": "A+B+C+E"}, [], 0),
        ("dominion:Dominion", {}, ["buy buy"], 0),
        ("duel", {}, [], 0),
    ],
)
def test_how_cards_are_obtained_is_found_out(game, name, settings, picks, built):
    ways = find_ways(GameSpec(game(name) if ":" in name else name, settings))
    assert (ways.picks, len(ways.built)) == (picks, built)
    assert ways.lapsing == picks * ("Spire" in name)


def judged(worths, error=0.01, unpractised=(), score=0.5):
    gains = {
        f"card:{n}": Gain(2000, 2000, worth, error, 0.0, 1.0, 1.0, score=score, way="picked")
        for n, worth in enumerate(worths)
    }
    return judge_lots("", 2000, gains, [], dict.fromkeys(gains, Row()), {}, unpractised, 0.95)


def verdict(study, tag="card:0"):
    return next(each for each in study.tags if each.tag == tag)


@pytest.mark.parametrize(
    ("worth", "forced", "expected"),
    [(0.3, 1, "overpowered"), (0.3, 4, "unsure"), (0.06, 1, "unsure"), (-0.3, 1, "unsure")],
)
def test_a_card_that_is_played_in_spite_of_its_ban_can_only_be_too_strong(worth, forced, expected):
    gains = {
        f"card:{n}": Gain(2000, 2000, own, 0.01, 0.0, 1.0, 1.0, 0.8 * (n < forced), 0.5)
        for n, own in enumerate([worth] + [0.05] * 6)
    }
    card = verdict(judge_lots("", 2000, gains, [], dict.fromkeys(gains, Row()), {}, (), 0.95))
    assert card.verdict == expected and bool(card.reason) == (expected == "unsure")


def test_a_warning_is_for_a_card_well_outside_its_peers_spread():
    alike, varied = ([0.12, *(step * (n - 5) for n in range(11))] for step in (0.002, 0.02))
    assert (verdict(judged(alike)).verdict, verdict(judged(alike)).tier) == ("overpowered", "S")
    assert (verdict(judged(varied)).verdict, verdict(judged(varied)).tier) == ("in line", "A")


@pytest.mark.parametrize(
    ("kind", "expected"), [("card buy", "unsure"), ("card take", "overpowered")]
)
def test_the_best_card_of_a_shop_with_unknown_prices_gets_no_warning(kind, expected):
    study = lot_study.unpriced(judged([0.4] + [0.0] * 9), Ways([kind]))
    assert verdict(study).verdict == expected


def test_no_card_is_in_line_on_a_wide_interval_or_judged_before_the_bot_has_used_it():
    wild = [0.3 * (n % 5 - 2) for n in range(20)]
    assert "in line" not in {each.verdict for each in judged(wild, 0.15).tags}
    shunned = verdict(judged([-0.3] + [0.0] * 9, unpractised=["card:0"]))
    assert (shunned.verdict, shunned.reason) == ("unsure", UNPRACTISED)


@pytest.mark.parametrize(
    ("in_random", "remark"), [(-0.15, "needs skill"), (0.15, "strong only against beginners")]
)
def test_random_play_alone_gives_no_warning_and_a_disagreement_is_told(in_random, remark):
    random, skilled = judged([in_random] + [0.0] * 9), judged([0.0] * 10)
    assert [each.remark for each in remarked(skilled, random).tags if each.remark] == [remark]
    doubted = verdict(overruled(random, judged([0.0] * 10, 0.2), must_confirm=True))
    assert (doubted.verdict, doubted.reason) == ("unsure", UNCONFIRMED)


@pytest.mark.parametrize(
    ("skilled", "games", "note"),
    [
        (0.44, 400, "only to beginners"),
        (0.53, 400, "only to beginners"),
        (0.55, 100, "too few to tell"),
        (0.55, 400, ""),
    ],
)
def test_a_seats_advantage_in_random_play_must_show_in_skilled_play_too(skilled, games, note):
    def stage(phase, score, games):
        wins, figures = round(score * games), {}
        for seat, own in enumerate([wins, games - wins]):
            figures["score", seat] = Moments.of_share(own, games)
            figures["edge", seat] = Moments.of([0.5] * own + [-0.5] * (games - own))
        return Played(phase, RANDOM, Totals(figures=figures), games)

    strongest = Player("learned", 4, 0, False, [], [], None, None, [])
    stages = [stage(0, 0.6, 5000), stage(4, skilled, games)]
    evidence = Evidence(GameFacts([0, 1]), Feasibility(), 0.95, stages, player=strongest)
    warnings, notes = [*advantages(evidence)], [*unconfirmed_advantages(evidence)]
    assert [note in each for each in notes] == [True] * bool(note)
    assert ["too, where it scores 55.0%" in each.message for each in warnings] == [True] * (
        not note
    )


@pytest.mark.parametrize(("name", "killer"), [("Spire", "Ogre"), ("ToldSpire", "number 2")])
def test_where_runs_end(game, name, killer):
    totals, job = Totals(), WatchedGames(GameSpec(game(f"climbing:{name}")), RANDOM, 0)
    reached = 0
    while reached < 200:
        reached = job.play(totals, range(reached, 200), False)
    runs = solo_runs_of(totals, {"ENEMIES": ["Rat", "Bat", "Ogre"]})
    assert [(each.name, each.deadliness.mean) for each in runs.encounters] == [
        (killer, pytest.approx(runs.lost / 200))
    ]
    assert [each.deadliness.mean > 0 for each in runs.stretches] == [False, False, True]


@pytest.fixture
def briefly(monkeypatch, tmp_path):
    """The learned bot goes by counts of games, and no earlier one is at hand."""
    learn, play = learner.Learner.learn, lot_study.LotStudy.play
    monkeypatch.setattr(cache, "cache_folder", lambda name: tmp_path)
    for name in ("DEFAULT_SECONDS", "QUICK_RECHECK"):
        monkeypatch.setattr(runner, name, 1.5)
    monkeypatch.setattr(player, "_MOST_SECONDS", dict.fromkeys(player._MOST_SECONDS, 1.0))
    monkeypatch.setattr("kibitz.jobs.playtest.combo_search._MOST_SECONDS", 0.1)
    monkeypatch.setattr(
        learner.Learner, "learn", lambda self, _, show: learn(self, learner.Budget(1500), show)
    )
    monkeypatch.setattr(
        lot_study.LotStudy, "play", lambda self, games, *rest: play(self, min(games, 2500), *rest)
    )


def test_a_default_playtest_weighs_cards_and_a_change_is_rechecked(game, briefly, capsys):
    source = game("climbing:Spire")
    before = kibitz.playtest(source, settings=SPOILT)
    assert before.effects[0].bot == "learned" and before.player.runs.encounters[0].name == "Ogre"
    assert flagged(before) == {"relic:A": "overpowered", "relic:B": "underpowered"}
    assert {"relic:A", "relic:B"} <= {each.tag for each in before.player.runs.decks}
    assert kibitz.playtest(source, settings=SPOILT, resume=True).effects[0] == before.effects[0]

    print_playtest(kibitz.playtest(source, settings={"relics.B.curse": 6}), source)
    said = " ".join(capsys.readouterr().out.split())
    assert "Only the numbers of A differ" in said and "Tier list in learned play" in said
    assert not [note for note in kibitz.compare(1, 2).notes if "may be chance" in note]
    weakened = replace(before, notes=[HANDICAPPED], effects=[replace(before.effects[0], skill=0.6)])
    again = recheck_of(weakened.to_json(), {"recheck": True, "slowness": 3.0})
    assert (again["recheck"], again["slowness"], again["skill"]) == (True, 3.0, 0.6)
    assert recheck_of(before.to_json(), {})["skill"] == 1
    strong = replace(before, player=replace(before.player, learned_alone=Estimate(99, 0.87, 0, 1)))
    unlike = compare_playtests(weakened, strong, ({"relics.A.power": 7}, {"relics.A.power": 2}))
    assert "learned" not in [each.bot for each in [*unlike.cards, *unlike.changes]]
    (card,) = kibitz.compare(1, 2).cards
    assert (card.tag, card.bot, card.after.verdict) == ("relic:A", "learned", "in line")
    assert card.before.effect.low > card.after.effect.high
    assert card.after.limit == pytest.approx(again["limits"]["relic:A"], rel=0.3)


def test_a_recheck_judges_by_the_limits_of_the_longer_look():
    gain = Gain(900, 900, 0, 0.01, 0.0, 1.0, 1.0, score=0.5, way="picked")
    gains = {f"card:{n}": replace(gain, mean=0.11 * (n == 0)) for n in range(9)}
    facts = "", 900, gains, [], dict.fromkeys(gains, Row()), {}, (), 0.95
    assert verdict(judge_lots(*facts)).verdict == "overpowered"
    assert verdict(judge_lots(*facts, dict.fromkeys(gains, 0.15))).verdict == "in line"


def test_a_changed_cards_worth_rests_on_its_lots_and_its_direct_experiment():
    both = pooled(Gain(300, 300, 0.02, 0.04, 0.0), Gain(500, 400, 0.12, 0.03, 0.0))
    assert (both.samples, both.mean, both.error) == pytest.approx((800, 0.084, 0.024))


@pytest.mark.parametrize(
    ("way", "has_shop", "direct"),
    [(PICKED, False, True), (PICKED, True, False), (PLAYED, False, False)],
)
def test_only_a_changed_pick_is_judged_by_a_direct_experiment(way, has_shop, direct):
    lot = Lot("card:Jab", 0, way, NEVER, 0.5, 0.5, 0)
    first = SimpleNamespace(totals=SimpleNamespace(lots=[pack([(0, [1.0], 9, [lot])])]))
    recheck = SimpleNamespace(options=runner.PlaytestOptions(recheck=True))
    study = lot_study.LotStudy(
        recheck, None, SimpleNamespace(has_shop=has_shop), {}, rounds=[first]
    )
    study._changed_tags = lambda: ["card:Jab"]
    assert study._rechecked() == ["card:Jab"] * direct


def test_no_worth_passes_a_whole_win():
    gain = Gain(900, 900, 0, 0.01, 0.0, 1.0, 1.0, score=0.5, way="picked", doubt=0.3)
    gains = {f"card:{n}": replace(gain, mean=0.9 * (n == 0)) for n in range(9)}
    study = judge_lots("", 900, gains, [], dict.fromkeys(gains, Row()), {}, (), 0.95)
    assert (verdict(study).effect.mean, verdict(study).effect.high) == (0.9, 1.0)


@pytest.mark.parametrize(("games", "seconds"), [(9000, 55), (1200, 111.25), (300, 176)])
def test_a_slow_game_gets_longer_for_a_recheck(games, seconds):
    slowness = slowness_of({"seconds": 180, "effects": [{"games": games}]})
    options = runner.PlaytestOptions(recheck=True, slowness=slowness)
    assert options.seconds + options.skilled_seconds == seconds


def test_a_few_starting_cards_have_no_peers_whatever_they_cost():
    assert verdict(judged([0.5, 0.4])).reason == FEW_ALIKE


def test_a_finding_quotes_no_interval_that_holds_the_usual_worth():
    gain = Gain(900, 900, 0, 0.01, 0.0, 1.0, 1.0, score=0.5, way="picked", doubt=0.6)
    gains = {f"card:{n}": replace(gain, mean=0.2 * (n == 0)) for n in range(9)}
    study = judge_lots("", 900, gains, [], dict.fromkeys(gains, Row()), {}, (), 0.95)
    (finding,) = unbalanced_tags(Evidence(GameFacts([0]), Feasibility(), 0.95, [], [study]))
    assert "worth about 20.0 points, where 0.0" in finding.message
    assert "The difference is 20.0 points (likely 17." in finding.message


@pytest.mark.parametrize("games", [0, 3])
def test_lots_that_are_cut_short_give_no_verdict(game, games, monkeypatch):
    play = lot_study.LotStudy.play
    monkeypatch.setattr(lot_study.LotStudy, "play", lambda own, _, *rest: play(own, games, *rest))
    report = kibitz.playtest(game("climbing:Spire"), bots=[game("climbing:Wise")], games=20)
    assert report.effects == [] and "not enough evidence on the 10 tags" in report.notes[0]


def test_balance_confirms_with_a_bot_that_has_adapted(game, briefly, monkeypatch):
    practised, start = [], learner.Learner.__init__

    def note(self, run, spec, *rest):
        practised.append(spec.settings["relics.A.power"])
        start(self, run, spec, *rest)

    monkeypatch.setattr(learner.Learner, "__init__", note)
    options = {"settings": {"relics.A.power": 8}, "goals": ["no-overpowered"]}
    result = kibitz.balance(game("climbing:Spire"), {"relics.A.power": "2,8"}, **options)
    assert (result.bot, result.met, result.changes[0].after) == ("learned", True, 2)
    assert practised == [8, 2]


def test_compare_weighs_the_changed_card_with_a_learned_bot(game, briefly):
    source, settings = game("climbing:Spire"), {"relics.A.power": 7}
    (card,) = kibitz.compare(source, {"relics.B.curse": 6}, settings=settings).cards
    assert (card.tag, card.bot) == ("relic:B", "learned")
    assert (card.before.verdict, card.after.verdict) == ("in line", "underpowered")


def test_a_bot_that_always_wins_weighs_cards_with_a_handicap(game, briefly, monkeypatch):
    forecasts, choose = [], lot_study.LotStudy.play

    def play(study, *given):
        played = choose(study, *given)
        forecasts[:] = unpack([study.rounds[0].totals.lots])[1]["forecast"]
        return played

    monkeypatch.setattr(lot_study.LotStudy, "play", play)
    settings = {f"relics.{name}.power": 5 for name in "ABCDEFG"}
    settings |= {f"relics.{name}.curse": 9 for name in "HI"}
    report = kibitz.playtest(game("climbing:Spire"), settings=settings)
    assert report.player.learned_alone.mean > 0.9 and HANDICAPPED in report.notes
    assert {"relic:H": "underpowered", "relic:I": "underpowered"}.items() <= flagged(report).items()
    assert statistics.stdev(forecasts) > 0.01  # the lots get the learned bot's own


def test_no_card_is_in_line_for_players_who_always_lose():
    assert verdict(judged([0.0] * 10)).verdict == "in line"
    lost = verdict(judged([0.0] * 10, score=0.002))
    assert (lost.verdict, lost.reason, lost.tier) == ("unsure", FOREGONE, None)


def test_a_tag_finds_the_file_whose_name_ends_with_its_own():
    names = "axe", "mage_orb", "warrior_sharp_knife", "mage_staff", "monk_staff"
    tables = {"cards": {name: {"cost": float(cost)} for cost, name in enumerate(names)}}
    rows = rows_of(["card:axe", "card:sharp_knife", "card:staff"], tables, [], None)
    assert [row.cost for row in rows.values()] == [0, 2, None]


def test_a_dear_card_is_not_too_strong_because_the_other_dear_ones_are_useless():
    worths = 0.61, 0.06, -0.04, -0.02, -0.17, -0.33, -0.24, -0.1, -0.24
    fair = fair_for_costs(worths, [0.025] * 9, [0, 2, 2, 0, 1, 2, 1, 0, 1])
    assert worths[2] - fair[2].nearest(worths[2]) < 0.08 and fair[0].nearest(0.61) < 0
