"""A pack's rule numbers travel with its deals."""

from dataclasses import dataclass

import pytest

import kibitz


@dataclass(frozen=True)
class Lock(kibitz.Game):
    """Only the key that the rules name opens it. One that is too worn breaks the game."""

    cut: int = 0
    worn: int = 0
    players, hidden = 1, False

    def deal(self, rng):
        return rng.randrange(10**6)

    def start(self, deal, rng):
        return {"serial": deal, "tried": None}

    def actions(self, state, player):
        return [self.cut]

    def apply(self, state, player, action, rng):
        assert action != self.worn or not self.worn
        return state | {"tried": action}

    def outcome(self, state):
        return None if state["tried"] is None else [state["tried"] > 0]

    def metrics(self, state):
        return {"cut": state["tried"]}


@pytest.fixture(scope="module")
def pack(tmp_path_factory):
    file = tmp_path_factory.mktemp("pack") / "locks.jsonl"
    kibitz.pack(Lock, out=file, count=12, vary={"cut": "1..3"}, workers=1, db=file.with_name("db"))
    return file


def test_each_deal_of_a_playtest_has_its_own_rule_numbers(pack):
    stage = kibitz.playtest(Lock, deals=pack, games=24, workers=1).stages[0]
    assert stage.seats[0].score == 1 and (
        stage.metrics["cut"].least,
        stage.metrics["cut"].most,
    ) == (1, 3)


def test_the_user_s_own_rule_numbers_come_first(pack):
    report = kibitz.playtest(Lock, deals=pack, games=12, settings={"cut": 0}, workers=1)
    assert report.seats[0].score == 0


def test_a_replay_keeps_its_deal_s_rule_numbers(pack):
    (finding,) = kibitz.playtest(Lock, deals=pack, games=12, settings={"worn": 3}).findings
    replayed = kibitz.replay(finding.replay, game=Lock)
    assert [move.text for move in replayed.actions] == ["3"] and replayed.error.kind == "crash"


def test_matches_thinking_and_play_have_them_too(pack):
    match = kibitz.match(Lock, ["random", "greedy"], deals=pack, games=24, workers=1)
    assert [bot.score for bot in match.bots] == [1, 1]
    key = kibitz.think(Lock, deals=pack).action
    assert key != "0"
    assert kibitz.play(Lock, deals=pack, read=lambda _: key, write=lambda _: None) == [1]
    assert kibitz.restrict(Lock, never=["wait"], deals=pack, games=12, workers=1).free.mean == 1
