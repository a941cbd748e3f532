import pytest

import kibitz


@pytest.mark.parametrize(
    ("name", "kind", "words"),
    [
        ("NoReturn", "crash", "return state"),
        ("HoldsReferences", "action-reference", "holds state.piles["),
        ("SharesAList", "copy", "shares state.hands["),
        ("DropsAField", "copy", "state.boost is 2 in the original"),
        ("GlobalRandom", "global-random", "Use the `rng`"),
        ("ShufflesActions", "action-order", "fixed order"),
        ("ReturnsASet", "action-order", "returns a set"),
        ("ListsASet", "nondeterministic", "A set's order"),
        ("KeyIgnoresAField", "key", "differ in state.boost"),
        ("RedealsNothing", "leak", "leaves it as it is"),
        ("ForgetsTheOtherHand", "leak", "state.hands[1] comes from the deal"),
        ("ShufflesEachPileAlone", "leak", "only reorders it"),
        ("RedealsItsOwnHand", "redeal", "changed what seat"),
        ("SortsWhileListing", "changes-state", "actions() changed state.hands"),
        ("KeepsTheRng", "leak", "state.rng keeps the generator"),
    ],
)
def test_a_usual_mistake_is_found_at_its_line(game, line_of, name, kind, words):
    finding = kibitz.check(game(f"mistaken:{name}")).findings[0]
    assert (finding.kind, finding.severity, finding.where) == (kind, "error", line_of(name))
    assert words in finding.message


@pytest.mark.parametrize(
    "name",
    [
        "mistaken:Sound",
        "mistaken:SoundWithShortcuts",
        "mistaken:SoundWithPublicChance",
        "fair:Roshambo",
        "fair:Partners",
        "fair:Climb",
        "guessing:GuessTheCard",
    ],
)
def test_a_sound_game_passes(game, name):
    assert kibitz.check(game(name)).findings == []


@pytest.mark.parametrize(
    ("name", "kind"), [("Spins", "hang"), ("Dies", "crash"), ("Softlocks", "softlock")]
)
def test_the_check_survives_broken_rules(game, name, kind):
    report = kibitz.check(game(f"faulty:{name}"), hang_seconds=0.4)
    assert [finding.kind for finding in report.findings] == [kind]
