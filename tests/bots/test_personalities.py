import json
from pathlib import Path

import pytest

import kibitz
from kibitz.bots.personality import value_at
from kibitz.bots.personality_files import read_personality, write_personality


def bot(text, game="duel", options=""):
    Path("p.toml").write_text(text)
    return kibitz.load_bot(game, f"p.toml{options}")


def test_a_curve_runs_straight_between_its_points():
    curve = (10, 7, 2, 0.3)
    assert [value_at(curve, p) for p in (-1, 0, 1 / 6, 2 / 3, 1, 2)] == [10, 10, 8.5, 2, 0.3, 0.3]
    assert value_at((4,), 0.5) == 4


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[weights]\nlife = 1\natack = 2", "line 3: .*no feature 'atack'. Did you mean 'attack'"),
        (
            "[weights]\nlife = 1\n[strategies.rush.weights]\nlife = 2\n"
            "[strategies.rush.prospects]\nlfie = 2",
            "line 6: .*Did you mean 'life'",
        ),
        ("life = 1", r"line 1: .*goes under \[weights\]"),
        ("\npatiance = 1", "line 2: .*Did you mean 'patience'"),
        ('[weights]\nlife = "high"', "line 2: life must be a number"),
        ("[weights]\nlife = nan", "line 2: life must be a number"),
        ("[weights]\nlife = []", "line 2: life must be a number"),
        ('search = "mine.py:Bot"', "line 1: There is no search"),
        ('search = "beam:widht=2"', "line 1: .*Did you mean 'width'"),
        ("levels = [0, 2]", "line 1: levels"),
        ("scale = 0", "line 1: scale"),
        ("weights = 3", "line 1: this must be a table"),
        ("version = 2", "line 1: .*Upgrade"),
    ],
)
def test_a_mistake_names_its_line(text, words):
    with pytest.raises(kibitz.InputError, match=rf"p\.toml, {words}"):
        bot(text)


def test_levels_are_picked_by_number():
    with pytest.raises(kibitz.InputError, match="no levels"):
        bot("scale = 9", options=":level=1")
    with pytest.raises(kibitz.InputError, match="from 1 to 2"):
        bot("levels = [0, 1]", options=":level=3")
    text = 'search = "mcts:sims=2000"\nlevels = [0.5, 1]'
    assert kibitz.think("tictactoe", bot(text, "tictactoe", ":level=1")).nodes == 64


@pytest.mark.parametrize("file", ["copy.toml", "copy.json"])
def test_a_written_personality_reads_back(file):
    captain = kibitz.load_bot("keeps", "captain").personality
    names = [name for _, table in captain.tables() for name in table]
    write_personality(captain, Path(file))
    assert read_personality(Path(file), names) == captain
    assert file.endswith("toml") or json.loads(Path(file).read_text())["version"] == 1


@pytest.mark.parametrize("search", ["greedy", "beam", "mcts:sims=60,rollout=0"])
def test_weights_give_a_style(search):
    def opening(weight):
        text = f'search = "{search}"\nscale = 2\nrivalry = 0\n[weights]\ncentre = {weight}'
        return kibitz.think("connect4", bot(text, "connect4")).action

    assert opening(5) == "4" and opening(-5) in "1267"


def test_a_lead_within_the_margin_changes_no_strategy():
    text = "margin = 5\npatience = 0\n[strategies.stay]\nlean = 20\n"
    text += "[strategies.go.prospects]\nlife = 1"
    game, cpu = kibitz.load_game("duel"), bot(text)
    state, strategies = game.setup(kibitz.Rng()), []
    state.sides[0].hand = []  # so that each decision ends a turn
    for life in (19, 25, 26, 15, 14):
        state.sides[0].life = life
        strategies.append(kibitz.think(game, cpu, state=state).strategy)
    assert strategies == ["stay", "stay", "go", "go", "stay"]


@pytest.mark.parametrize("players", [{"bots": ["cpu"]}, {"testers": ["cpu"], "ticks": 4}])
def test_a_personality_playtests(players):
    assert kibitz.playtest("duel", games=4, workers=1, **players).seats[0].games == 4


def test_a_crash_in_a_look_ahead_is_a_finding_with_a_replay(game):
    crashes = game("solo:Crashes")
    (finding,) = kibitz.playtest(crashes, games=3, bots=["alphabeta"], workers=1).findings
    assert kibitz.replay(finding.replay, game=crashes).error.where == finding.where
