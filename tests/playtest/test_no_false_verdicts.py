"""Sound rules are not blamed, and broken ones are not passed."""

import random
import uuid
from dataclasses import dataclass
from pathlib import Path

import pytest

import kibitz


@dataclass(frozen=True)
class Well(kibitz.Game):
    """Climb out, against a current. With a `trap`, the first action may close the lid for good."""

    trap: bool = False
    players, hidden = 1, False

    def setup(self, rng):
        return {"height": 0, "turn": 0, "closed": False}

    def actions(self, state, player):
        return ["sink", "climb", "slip"]

    def apply(self, state, player, action, rng):
        state["closed"] |= self.trap and state["turn"] == 0 and action == "slip"
        state["height"] = max(0, state["height"] + (1 if action == "climb" else -1))
        state["turn"] += 1
        return state

    def outcome(self, state):
        return [1.0] if state["height"] >= 80 and not state["closed"] else None


def test_a_game_that_is_slow_to_finish_is_only_a_warning():
    report = kibitz.playtest(Well, games=3, max_actions=300, workers=1)
    assert [(f.kind, f.severity, f.count) for f in report.findings] == [("slow", "warning", 3)]
    assert [f.severity for f in kibitz.check(Well, max_actions=300).findings] == ["warning"]


def test_a_trap_among_slow_games_is_still_an_error():
    report = kibitz.playtest(Well(trap=True), games=8, max_actions=300, workers=1)
    endless, slow = report.findings
    assert (endless.kind, endless.severity, slow.kind) == ("endless", "error", "slow")
    assert endless.count + slow.count == 8
    assert kibitz.replay(endless.replay, game=Well).error.kind == "endless"


class SeedsTheGlobalDice(kibitz.Game):
    players, hidden = 1, False

    def setup(self, rng):
        return []

    def actions(self, state, player):
        return ["roll"]

    def apply(self, state, player, action, rng):
        self.seed(state, rng)
        return [*state, random.randint(1, 1000)]

    def seed(self, state, rng):
        random.seed(rng.random())

    def outcome(self, state):
        return [state[-1] / 1000] if len(state) == 3 else None


class HasAnId(SeedsTheGlobalDice):
    def setup(self, rng):
        return [(uuid.uuid4(), str(uuid.uuid4()))]


def test_a_uuid_in_the_state_is_not_nondeterminism():
    assert kibitz.playtest(HasAnId, games=5, workers=1).findings == []


class SeedsTooLate(SeedsTheGlobalDice):
    def seed(self, state, rng):
        if state:
            random.seed(rng.random())


class SeedsWithAConstant(SeedsTheGlobalDice):
    def seed(self, state, rng):
        random.seed(7)


def test_rules_may_seed_the_global_generator_from_their_rng():
    assert kibitz.check(SeedsTheGlobalDice).findings == []
    assert kibitz.playtest(SeedsTheGlobalDice, games=50, workers=1).findings == []


@pytest.mark.parametrize(
    ("rules", "words"), [(SeedsTooLate, "draws from a global"), (SeedsWithAConstant, "same random")]
)
def test_other_uses_of_the_global_generator_are_found(rules, words):
    (finding,) = kibitz.check(rules).findings
    assert finding.kind == "global-random" and words in finding.message


@dataclass(frozen=True)
class Mine(kibitz.Game):
    players, hidden = 1, False

    def setup(self, rng):
        return []

    def actions(self, state, player):
        return ["dig", "rest"]

    def apply(self, state, player, action, rng):
        return [*state, 1 // rng.randrange(20) if action == "dig" else 0]

    def outcome(self, state):
        return [1.0] if len(state) == 3 else None


class MineWithoutDigging(Mine):
    def actions(self, state, player):
        return ["rest"]


class MineWithOtherDice(Mine):
    def setup(self, rng):
        rng.random()
        return []


@pytest.mark.parametrize(
    ("edited", "words"), [(MineWithoutDigging, "not allowed"), (MineWithOtherDice, "chance")]
)
def test_a_replay_that_cannot_reach_its_error_is_not_fixed(edited, words):
    (finding,) = kibitz.playtest(Mine, games=100, workers=1).findings
    replayed = kibitz.replay(finding.replay, game=edited)
    assert replayed.error is None and not replayed.fits
    with pytest.raises(AssertionError, match=words):
        replayed.assert_fixed()


LATE = """
import kibitz, json
from pathlib import Path

class Late(kibitz.Game):
    players, hidden = 1, False
    def setup(self, rng): return []
    def actions(self, state, player): return ["go", "walk"]
    def outcome(self, state): return state or None
    def apply(self, state, player, action, rng):
        import prize
        with open("log.txt", "a+") as log: log.write(Path("log.txt").read_text()[-1:] + "x")
        return [prize.SHARE * json.loads(Path("data/scale.json").read_text())]
"""


@pytest.mark.parametrize("edited", ["prize.py", "data/scale.json", None])
def test_a_run_never_mixes_two_versions_of_a_file_that_is_read_in_play(edited):
    Path("data").mkdir()
    for name, text in {"late.py": LATE, "prize.py": "SHARE = 1", "data/scale.json": "1"}.items():
        Path(name).write_text(text)

    def interrupt(doing, count, share):
        if count and "play" in doing:
            raise KeyboardInterrupt

    first = kibitz.playtest("late.py", games=300, workers=1, on_progress=interrupt)
    assert first.status == "interrupted" and 0 < first.games < 300
    if edited:
        Path(edited).write_text(Path(edited).read_text() + "e-1")
        with pytest.raises(kibitz.InputError, match=f"{edited}, which has changed"):
            kibitz.playtest("late.py", resume=True, workers=1)
        Path(edited).write_text(Path(edited).read_text().removesuffix("e-1"))
    whole = kibitz.playtest("late.py", resume=True, workers=1)
    assert (whole.run, whole.games, whole.seats[0].score) == (first.run, 300, 1)
