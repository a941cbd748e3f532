"""A shipped learned bot in each SDK against Python's, by the method of test_opponents.py."""

import json
import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import kibitz
from kibitz.bots.personality import Personality, PersonalityBot
from kibitz.formats.bot_files import read_bot
from kibitz.game.data import replace
from kibitz.learning.network import STORED

opponents = SimpleNamespace(**runpy.run_path(str(Path(__file__).with_name("test_opponents.py"))))

LEVELS = (0.0, 0.5, 0.8, 1.0)
GAMES = {
    "cards": ("Joust", {}),
    "melee": ("Secret", {"players": 3, "sides": 3, "die": 6, "brawl": True, "stake": 20}),
    "board": ("Garden", {}),
    "shown": ("Garden", {"veiled": True, "fixed": True}),
    "no previews": ("Garden", {"fixed": True}),
}
CHOICES = 100
"""How many decisions with a real choice to compare in each game."""


class PythonSeats(opponents.PythonSeats):
    def bot(self, path, level):
        learned = Personality(search="learned", model=path)
        return PersonalityBot(learned, {"skill": LEVELS[level - 1]} if level else {})


@pytest.fixture(scope="module")
def bots(tmp_path_factory):
    """Each game's shipped bot. Its weights are random, so that every input sways its choices."""
    folder, files = tmp_path_factory.mktemp("bots"), {}
    for name, (kind, numbers) in GAMES.items():
        source, path = opponents.source_of(kind), folder / f"{name}.bot"
        kibitz.learn(source, games=20, out=path, settings=numbers, workers=1, db=folder / "runs.db")
        bot = read_bot(path)
        weights = np.random.default_rng(0).normal(0, 0.2, len(bot.weights) // STORED.itemsize)
        files[name] = path.with_suffix(".json")
        bot = replace(bot, weights=weights.astype(STORED).tobytes(), levels=LEVELS)
        files[name].write_bytes(bot.encoded())
    files["other layout"] = folder / "other.json"
    files["other layout"].write_bytes(with_another_layout(read_bot(files["cards"])).encoded())
    return files


def with_another_layout(bot):
    """Joust's bot with an ignored part, inputs for each seat, and no previews to redeal secrets."""

    def for_seat(seat, path):
        return path.replace("state.", f"state of {seat}.")

    layout = replace(
        bot.layout,
        previews=False,
        apart=True,
        kinds=bot.layout.kinds | {"state.knights[].energy": "ignored"},
        secrets=[for_seat(seat, path) for seat in (0, 1) for path in bot.layout.secrets],
    )
    inputs = [for_seat(number % 2, name) for number, name in enumerate(bot.inputs)]
    return replace(bot, layout=layout, inputs=inputs)


def case_of(name, path, seed, levels, mode="choose"):
    kind, numbers = GAMES["cards" if name == "other layout" else name]
    seats = [(path, levels[seat % len(levels)]) for seat in range(numbers.get("players", 2))]
    return opponents.case_of(kind, numbers, seed, seats, 30, mode)


@pytest.fixture(scope="module")
def compared(bots):
    """Cases that hold Python's moves."""
    cases = []
    for name, path in bots.items():
        seed = choices = 0
        while choices < CHOICES:
            mode = {0: "slices", 1: "thread"}.get(seed, "choose")
            case = case_of(name, path, seed, [[0, 3], [4, 2], [0], [1, 0]][seed % 4], mode)
            seats = PythonSeats(case)
            cases.append(case | {"name": name, "moves": seats.moves})
            seed, choices = seed + 1, choices + seats.choices
    return cases


@pytest.fixture(scope="module")
def refused(bots):
    """Cases that hold the words of their refusal."""
    whole = bots["cards"].read_text("utf-8")
    data, cases = json.loads(whole), []
    weights, layout = data["weights"], data["layout"]
    changes = [
        ({"version": 2}, "it has version 2"),
        ({"game": "Chess"}, "it learned Chess, not Joust. Train one with `kibitz learn`"),
        ({"weights": weights[4:8] + weights[4:]}, "damaged"),
        ({"weights": "?"}, "damaged"),
        ({"inputs": data["inputs"][1:]}, "damaged"),
        ({"layout": None}, "damaged"),
        ({"layout": layout | {"scales": {"state.turn": 0}}}, "damaged"),
        ({"levels": [0, 0.5, 7]}, "damaged"),
        ({"levels": []}, "no level 3"),
    ]
    texts = [(json.dumps(data | change), words) for change, words in changes]
    for text, words in [*texts, (whole[:-999], "damaged. Write it")]:
        path = bots["cards"].with_name(f"refused-{len(cases)}.json")
        path.write_text(text, "utf-8")
        cases.append(case_of("cards", path, 1, [3]) | {"words": words})
    # The game has changed since the bot learned it.
    cases.append(case_of("shown", bots["no previews"], 1, [0]) | {"words": "secrets"})
    return [*cases, case_of("no previews", bots["board"], 1, [0]) | {"words": "must copy"}]


def test_the_games_have_every_kind_of_part(bots):
    layouts = {name: read_bot(path).layout for name, path in bots.items()}
    assert {*layouts["board"].kinds.values()} >= {"by seat", "seat", "cells", "bits"}
    assert layouts["cards"].secrets and layouts["melee"].secrets
    assert [(each.sees, each.previews) for each in layouts.values()][2:5] == [
        ("state", True),
        ("show", False),
        ("state", False),
    ]


@pytest.mark.parametrize(
    ("runtime", "program"), [("node", "opponents"), ("godot", "opponents"), ("csharp", "Opponents")]
)
def test_a_learned_bot_in_the_engine_plays_as_in_python(
    runtime, program, bots, compared, refused, request
):
    hurried = [case_of("board", bots["board"], 1, [0], "hurry") | {"most": 1}]
    cases = {"compared": compared, "refused": refused, "hurried": hurried}
    answers = opponents.run(request.getfixturevalue(runtime)(program), cases)
    for case, answer in zip(compared, answers["compared"], strict=True):
        assert answer.get("moves") == case["moves"], (case, answer)
        if (case["name"], case["mode"]) == ("board", "slices"):
            assert answer["pauses"] > 10
    for case, answer in zip(refused, answers["refused"], strict=True):
        assert case["words"] in answer["refused"]
    assert answers["hurried"][0]["moves"][0] in {f"0 {index} " for index in range(12)}
    assert answers["hurried"][0]["pauses"] < 12


def test_ship_writes_a_learned_bot_with_its_levels(bots):
    joust, learned = opponents.source_of("Joust"), bots["cards"].with_suffix(".bot")
    assert read_bot(kibitz.ship(joust, learned)) == read_bot(learned)
    Path("mine.bot").write_bytes(learned.read_bytes())
    Path("levels.toml").write_text('search = "learned"\nmodel = "mine.bot"\nlevels = [0.25, 1]\n')
    path = kibitz.ship(joust, "levels.toml", out="cards.json", replace=True)
    assert read_bot(path) == replace(read_bot(learned), levels=(0.25, 1))
    for bot, words in [("mine.bot:sims=9", "as it is"), (bots["board"], "learned Garden, not")]:
        with pytest.raises(kibitz.InputError, match=words):
            kibitz.ship(joust, bot, out="other.json")
