import json
from pathlib import Path

import pytest

import kibitz

RULES = """
import kibitz, helper

class Tally(kibitz.Game):
    players = 1
    def setup(self, rng): return 0
    def actions(self, state, player): return helper.ACTIONS
    def apply(self, state, player, action, rng): return state + action + 0 // (state + action - 5)
    def outcome(self, state): return [1] if state > 6 else None
"""


@pytest.fixture
def recorded():
    Path("tally.py").write_text(RULES)
    Path("helper.py").write_text("ACTIONS = [2, 3]")
    (finding,) = kibitz.playtest("tally.py", games=20, workers=1).findings
    return finding.replay


def test_a_regression_test_fails_until_the_rules_are_mended(recorded):
    replayed = kibitz.replay(recorded, game="tally.py")
    assert not replayed.rules_changed and len(replayed.actions) == 2
    with pytest.raises(AssertionError, match=r"(?s)tally.py.*ZeroDivisionError"):
        replayed.assert_fixed()
    Path("tally.py").write_text(RULES.replace("//", "*"))
    mended = kibitz.replay(recorded, game="tally.py")
    mended.assert_fixed()
    assert mended.rules_changed and mended.error is None


def test_a_replay_that_no_longer_fits_does_not_pass_for_fixed(recorded):
    Path("helper.py").write_text("ACTIONS = [4, 6]")
    replayed = kibitz.replay(recorded, game="tally.py")
    assert replayed.rules_changed and not replayed.fits
    with pytest.raises(AssertionError, match=r"Action 1, .* is not allowed now"):
        replayed.assert_fixed()


def test_moving_the_game_or_changing_line_endings_is_no_change(recorded):
    Path("moved").mkdir()
    Path("helper.py").rename("moved/helper.py")
    Path("moved/renamed.py").write_bytes(RULES.replace("\n", "\r\n").encode())
    assert not kibitz.replay(recorded, game="moved/renamed.py").rules_changed


def test_a_data_file_is_part_of_the_rules(recorded):
    Path("helper.py").write_text("ACTIONS = [int(n) for n in open('steps.txt').read().split()]")
    digests = set()
    for steps in ("1 9", "2 9"):
        Path("steps.txt").write_text(steps)
        digests.add(kibitz.playtest("tally.py", games=1).digest)
    assert len(digests) == 2


def test_a_replay_never_chooses_code_to_run(recorded):
    Path("evil.py").write_text("open('ran', 'w')")
    data = json.loads(Path(recorded).read_text()) | {"game": "evil.py", "bundled": True}
    Path(recorded).write_text(json.dumps(data))
    with pytest.raises(kibitz.InputError, match="--game"):
        kibitz.replay(recorded)
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text[:40], r"line \d+: this is not valid JSON"),
        (lambda text: "[]", "not a Kibitz replay"),
        (lambda text: text.replace('"version": 1', '"version": 2'), "newer Kibitz"),
        (lambda text: text.replace('"seat"', '"sat"'), "damaged.*missing required field `seat`"),
    ],
)
def test_a_damaged_replay_is_refused(recorded, change, message):
    Path(recorded).write_text(change(Path(recorded).read_text()))
    with pytest.raises(kibitz.InputError, match=message):
        kibitz.replay(recorded, game="tally.py")


def test_a_replay_keeps_its_rule_numbers_and_simultaneous_moves(game):
    spec, settings = game("fair:Roshambo"), {"rounds": 10**6, "players": 3}
    report = kibitz.playtest(spec, games=1, settings=settings, max_actions=30)
    path = Path(report.findings[0].replay)
    data = json.loads(path.read_text())
    steps = [
        {"seat": n, "text": hand, "joint": n > 0}
        for n, hand in enumerate(["rock", "paper", "rock"])
    ]
    data["settings"]["rounds"] = 1
    path.write_text(json.dumps(data | {"script": data["script"] | {"steps": steps}}))
    assert kibitz.replay(path, game=spec).outcome == [0, 1, 0]
