"""The SDKs' opponents against Python's, each in its real runtime."""

import json
import os
import subprocess
from pathlib import Path

import pytest

import kibitz
from kibitz.bots.personality import Personality, PersonalityBot, Strategy
from kibitz.bots.personality_files import read_personality, write_personality
from kibitz.game.rng import FIRST_BOT, SEAT_ORDER, stream
from kibitz.game.slots import Slots
from kibitz.search.ticks import Tick, open_tick, poll
from kibitz.simulate.seats import ask

MELEE = Path(__file__).parent / "programs" / "melee.py"
TWINS = Path(__file__).parents[2] / "sdk" / "python"
POSITIONS = int(os.environ.get("KIBITZ_POSITIONS", "1000"))
"""How many decisions with a real choice to compare. Raise it after changing a search."""

SEARCHES = [
    "greedy",
    "greedy:samples=3,redeals=2,enough=2",
    "beam:depth=3,width=2,samples=2,redeals=1",
    "beam:depth=4, width=1, samples=3, redeals=2, nodes=150",
    "beam:nodes=90,width=2,samples=4,redeals=1,enough=4.5",
    "alphabeta:depth=2,samples=2,redeals=2",
    "alphabeta:nodes=200,samples=1,redeals=1",
    "alphabeta:nodes=60,samples=2,redeals=3,skill=0.8",
    "mcts:sims=30,rollout=0",
    "mcts:nodes=16,exploration=0.2",
    "mcts:sims=20,depth=3,rollout=5",
]

REFUSALS = {
    'search = "beam"': "not JSON",
    '{"version": 2}': "version 2",
    '{"search": "minimax"}': "no search called 'minimax'",
    '{"search": "mcts:width=2"}': "no 'width'",
    '{"search": "beam:depth=0"}': "depth cannot be 0",
    '{"wieghts": {}}': "no 'wieghts'",
    '{"weights": {"points": "high"}}': "points must be a number",
    '{"strategies": {"rush": 3}}': "rush must be an object",
    '{"levels": [0, 1]}': "no level 3",
}


SECRETS = {"deal": "a random deal", "draw": "a random draw", "choice": "a seat's choice", "": None}


def any_personality(rng, features, sides):
    def weights():
        names = rng.sample(features, rng.randint(0, len(features)))
        return {n: tuple(rng.random() * 6 - 1 for _ in range(rng.randint(1, 4))) for n in names}

    search = rng.choice([each for each in SEARCHES if sides < 3 or "alphabeta" not in each])
    levels = (0, rng.random() / 2, 0.5, 0.5 + rng.random() / 2, 1)
    if rng.randrange(5) == 0:
        return Personality(search=search, levels=levels)
    titles = ["rush", "hold", "épée"][: rng.randrange(4)]
    return Personality(
        search=search,
        weights=weights() if rng.randrange(6) else None,
        rivalry=rng.choice([0, 0.35, 1, 1]),
        scale=rng.choice([3.5, 20]),
        strategies={title: Strategy(weights(), weights(), rng.random()) for title in titles},
        margin=rng.choice([0, 0.7]),
        patience=rng.randrange(3),
        levels=levels,
    )


def case_of(kind, numbers, seed, seats, most=14, mode="choose"):
    seats = [{"path": str(p), "level": level} for p, level in seats]
    return {
        "kind": kind,
        "numbers": numbers if kind in ("Joust", "Shy") else vars(game_of(kind, numbers)),
        "seed": seed,
        "seats": seats,
        "most": most,
        "mode": mode,
    }


def game_of(kind, numbers):
    return kibitz.load_game(source_of(kind), numbers)


def source_of(kind):
    apart = {"Joust": TWINS / "joust.py", "Garden": MELEE.with_name("garden.py")}
    return apart.get(kind, f"{MELEE}:{kind}")


def any_case(seed, folder):
    rng = kibitz.Rng(seed)
    kind = rng.choice(["Bare", "Open", "Open", "Open", "Secret", "Secret", "Joust"])
    players, sides = rng.choice([(1, 1), (2, 2), (2, 2), (2, 2), (3, 3), (4, 2)])
    numbers = {"players": players, "sides": sides, "die": rng.choice([0, 6])}
    numbers |= {"brawl": rng.random() < 0.5, "goal": rng.randint(5, 11)}
    numbers |= {"stake": rng.choice([0, 0, 0, 0, 0, 0, 8, 20])}
    numbers = {} if kind == "Joust" else numbers | {"length": rng.randint(9, 16)}
    game, seats = game_of(kind, numbers), []
    features = list(game.features(game.setup(rng), 0))
    for seat in range(game.players):
        path = folder / f"{seed}-{seat}.json"  # as `evolve` and `calibrate` write it
        write_personality(any_personality(rng, features, sides), path)
        seats.append((path, rng.choice([0, 0, 1, 2, 3, 4, 5])))
    return case_of(kind, numbers, seed, seats, mode="thread" if seed % 20 == 3 else "choose")


class PythonSeats:
    """Plays a case as Kibitz does."""

    def __init__(self, case):
        self.game, self.moves, self.choices = game_of(case["kind"], case["numbers"]), [], 0
        self.bots = [self.bot(**seat) for seat in case["seats"]]
        self.streams = [stream(case["seed"], FIRST_BOT + s) for s in range(len(self.bots))]
        rules, tick, chance = Slots(self.game), Tick.of(len(self.bots)), kibitz.Rng(case["seed"])
        tick.order, state = stream(case["seed"], SEAT_ORDER), self.game.setup(chance)
        before = getattr(self.game, "applied", None)
        while (count := open_tick(rules, tick, state)) > 0 and len(self.moves) < case["most"]:
            for index in range(poll(tick, count, state, self)):
                state = self.game.apply(state, tick.seats[index], tick.picks[index], chance)
        self.applied = None if before is None else self.game.applied - before

    def bot(self, path, level):
        own = read_personality(Path(path), None)
        return PersonalityBot(own, {"skill": own.levels[level - 1]} if level else {})

    def pick(self, state, seat, options):
        action = ask(self.bots[seat], self.game, state, seat, options, self.streams[seat])
        self.moves.append(f"{seat} {options.index(action)} {self.bots[seat].strategy or ''}")
        self.choices += len(options) > 1
        return action


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    """Lists of cases by their purpose. Those to compare hold Python's moves."""
    folder = tmp_path_factory.mktemp("personalities")

    def file(text):
        path = folder / f"given-{len([*folder.iterdir()])}.json"
        path.write_text(text, "utf-8")
        return path

    def both(search, **rest):
        return [(file(json.dumps({"search": search, **rest})), 0)] * 2

    knight = [(TWINS / "knight.json", 2)] * 2
    sliced = [
        case_of("Open", {}, 1, both(search), 3, "slices")
        for search in ("alphabeta:depth=2", "mcts:sims=9")
    ]
    unending = {"goal": 9999, "length": 9999}
    compared = [*sliced, case_of("Joust", {}, 1, knight, 4)]
    compared.append(case_of("Bare", unending, 1, both("mcts:sims=3"), 7))
    compared.append(case_of("Open", unending | {"players": 1}, 1, both("mcts:sims=7")[:1], 110))
    # These score by banking. A bot that dislikes points gets stuck, and wanders.
    solo = unending | {"players": 1, "stake": 20}
    for search in ("greedy", "beam:depth=2", "mcts:sims=20", "mcts:sims=12,depth=2"):
        compared.append(case_of("Open", solo, 1, both(search)[:1], 20))
    idle = both("greedy", weights={"points": -1})[:1]
    compared.append(case_of("Open", solo, 1, idle, 200))
    compared.append(case_of("Open", {"goal": 7}, 1, both("alphabeta:depth=7"), 2))
    narrow = both(
        "beam:depth=5,width=1", weights={"hand": 1}
    )  # it often finds that its one line loses
    compared += [case_of("Open", {"goal": 4}, seed, narrow) for seed in range(4)]
    choices = 0
    for number in range(POSITIONS):
        if number == len(compared):
            compared.append(any_case(number, folder))
        seats = PythonSeats(compared[number])
        compared[number] |= {"moves": seats.moves, "applied": seats.applied}
        compared[number]["blind"] = [bot.blind_moves for bot in seats.bots]
        if (choices := choices + seats.choices) >= POSITIONS:
            break
    assert choices >= POSITIONS
    timed = [
        case_of("Open", {"goal": 200, "length": 400}, 1, both(f"{search}:{budget}"), 1, mode)
        for search in ("alphabeta", "mcts")
        for budget, mode in (("nodes=2000000000", "hurry"), ("seconds=0.02", "choose"))
    ]
    refused = [case_of("Open", {}, 1, [(file(text), 3)] * 2) for text in REFUSALS]
    shy = [case_of("Shy", {"secret": secret}, 1, both("greedy"), 1) for secret in SECRETS]
    return {"compared": compared, "timed": timed, "refused": refused, "shy": shy}


def run(command, cases):
    """The program's answer to each case, by purpose."""
    Path("cases.json").write_text(json.dumps([case for some in cases.values() for case in some]))
    done = subprocess.run(
        [*command, str(Path("cases.json").resolve())],
        capture_output=True,
        encoding="utf-8",
        timeout=300,
    )
    answers = [json.loads(line) for line in done.stdout.splitlines() if line.startswith("{")]
    assert len(answers) == sum(map(len, cases.values())), done.stderr
    assert "SCRIPT ERROR" not in done.stderr and "leaked" not in done.stderr, done.stderr
    return {purpose: [answers.pop(0) for _ in some] for purpose, some in cases.items()}


@pytest.mark.parametrize(
    ("runtime", "program"), [("node", "opponents"), ("godot", "opponents"), ("csharp", "Opponents")]
)
def test_an_opponent_in_the_engine_plays_as_in_python(runtime, program, cases, request):
    answers = run(request.getfixturevalue(runtime)(program), cases)
    for case, answer in zip(cases["compared"], answers["compared"], strict=True):
        assert answer.get("moves") == case["moves"], (case, answer)
        assert (answer["applied"], answer["blind"]) == (case["applied"], case["blind"]), case
        assert case["mode"] != "slices" or answer["pauses"] > 10
    for answer in answers["timed"]:
        assert answer["moves"][0] in {f"0 {index} " for index in range(4)}
    for words, answer in zip(REFUSALS.values(), answers["refused"], strict=True):
        assert words in answer["refused"]
    for sign, answer in zip(SECRETS.values(), answers["shy"], strict=True):
        refusal = answer.get("refused", "").lower()
        assert (
            all(words in refusal for words in (sign, "redeal", "to false")) if sign else not refusal
        )


def test_ship_writes_a_personality_as_json_and_changes_no_number():
    Path("mine.toml").write_text('search = "greedy"\n[weights]\nhealth = [0.123456789, 12345]\n')
    joust = TWINS / "joust.py"
    path = kibitz.ship(joust, "mine.toml")
    assert json.loads(path.read_text())["weights"] == {"health": [0.123456789, 12345]}
    assert read_personality(path, None) == read_personality(Path("mine.toml"), None)
    for bot, out, words in [
        ("mine.toml", None, "mine.json exists"),
        ("mine.toml", "cpu.toml", "must end in .json"),
        ("random", None, "needs a personality file, or a search"),
    ]:
        with pytest.raises(kibitz.InputError, match=words):
            kibitz.ship(joust, bot, out=out)
    kibitz.ship(joust, "mcts:sims=9", out=path, replace=True)
    assert json.loads(path.read_text())["search"] == "mcts:sims=9"
