from dataclasses import dataclass

import pytest

import kibitz
from kibitz.jobs.playtest.character import character_of
from kibitz.jobs.playtest.contests import FIRST, Contest, SimpleStrategy, remarks_on_skill
from kibitz.jobs.playtest.evidence import Evidence, Feasibility, GameFacts
from kibitz.jobs.playtest.findings import unbalanced_tags
from kibitz.jobs.playtest.tags.effects import Effect, Effects
from kibitz.simulate.lineup import RANDOM, Lineup
from kibitz.simulate.run import Played
from kibitz.simulate.totals import Totals
from kibitz.stats import Estimate, Moments


@dataclass(frozen=True)
class Tug(kibitz.Game):
    """Pulling beats resting. In between, each seat makes a forced move and an idle choice."""

    hidden = False

    def setup(self, rng):
        return 0, 0

    def actions(self, state, player):
        options = (["rest", "pull", "slip"], ["breathe"], ["shout", "sing"])[state[0] // 2 % 3]
        return options if player == state[0] % 2 else []

    def apply(self, state, player, action, rng):
        gain = {"pull": rng.randint(2, 6), "slip": -2}.get(action, 0)
        return state[0] + 1, state[1] + (-gain if player else gain)

    def outcome(self, state):
        if state[0] < 18:
            return None
        return [0.5, 0.5] if state[1] == 0 else [float(state[1] > 0), float(state[1] < 0)]

    def features(self, state, player):
        return {"behind": state[1] if player else -state[1]}


def test_choices_openings_and_comebacks():
    character = kibitz.playtest(Tug, games=6000, minutes=5, seconds_an_action=10).character
    assert character.forced.mean == pytest.approx(1 / 3)
    assert character.idle.mean == pytest.approx(1 / 3, abs=0.06)
    assert character.minutes == pytest.approx(3)
    assert max(character.openings, key=lambda text: character.openings[text].mean) == "pull"
    assert any("One opening stands out" in remark for remark in character.remarks)
    behind = character.features["behind"]
    assert behind["winners"][0] == 0 and behind["winners"][-1] < -2 < 2 < behind["others"][-1]
    assert 0.05 < character.comebacks.mean < 0.3 and 0.2 < character.lead_changes.mean < 2


def test_a_simple_strategy_is_measured_against_its_rival():
    report = kibitz.playtest(Tug, games=100, bots=[SimpleStrategy("pull"), SimpleStrategy(FIRST)])
    assert report.stages[0].bots["always pull"].mean == 1


@pytest.mark.parametrize(
    ("skill", "simple", "expected"),
    [
        (0.8, 0.7, ["Skill matters", "One simple strategy beats a thinking bot"]),
        (0.5, 0.3, ["Skill seems not to matter", "No simple strategy that was tried matches"]),
        (
            0.53,
            0.5,
            ["There is not enough evidence on skill", "There is not enough evidence on simple"],
        ),
    ],
)
def test_remarks_on_the_ladder_and_on_simple_strategies(skill, simple, expected):
    def contest(bot, rival, score):
        shares = {("bot", bot): score, ("bot", rival): 1 - score}
        figures = {key: Moments.of_share(round(600 * s), 600) for key, s in shares.items()}
        return Played(0, Lineup.of([bot, rival]), Totals(figures=figures), 600)

    tried = [contest("always pull", "random", 0.9), contest("always pull", "mcts:sims=9", simple)]
    played = Played(0, RANDOM, Totals(figures={("length",): Moments.of([9])}), 1)
    ladder, facts = [contest("mcts:sims=9", "random", skill)], GameFacts([0, 1])
    evidence = Evidence(facts, Feasibility(), 0.95, [played], ladder=ladder, strategies=tried)
    remarks = character_of(evidence, 4).remarks
    assert all(map(str.startswith, remarks[:2], expected)) and len(remarks) == 3


def test_a_finding_says_where_another_bot_differs():
    def study(bot, verdict, mean):
        effect = Estimate(500, mean, mean - 0.02, mean + 0.02)
        return Effects(
            bot, 900, [Effect("card:A", "card", verdict, effect, 0, effect, *[None] * 3)], []
        )

    weak, strong = study("random", "in line", 0.01), study("mcts", "overpowered", 0.2)
    (finding,) = unbalanced_tags(
        Evidence(GameFacts([0, 1]), Feasibility(), 0.95, [], [weak, strong])
    )
    assert "In mcts play it is worth 20.0 points" in finding.message
    assert "In random play it is in line instead" in finding.message


@pytest.mark.parametrize(("practice_pays", "said"), [(True, "matters"), (False, "seems not to")])
def test_skill_matters_if_practice_pays_where_a_short_search_does_not(practice_pays, said):
    never = Estimate(500, 0.0, 0.0, 0.01)
    (remark,) = remarks_on_skill(
        [Contest("mcts:sims=10", None, never, None)], [], never, practice_pays
    )
    assert remark.startswith(f"Skill {said}")
