"""Each SDK in its real runtime, beside the same games in Python."""

import json
import subprocess
from pathlib import Path

import pytest

import kibitz
from kibitz.simulate.seats import ask

PROGRAMS = Path(__file__).parent / "programs"

each_runtime = pytest.mark.parametrize("runtime", ["node", "godot", "csharp"])


RANDOM = {"bots": ["random"], "workers": 1, "balance": False}


def thought(game, bot, **options):
    return kibitz.think(game, bot, **options).to_json() | {"seconds": 0, "shown": ""}


@each_runtime
@pytest.mark.parametrize(
    ("name", "settings"), [("Joust", {"cards.Jab.damage": "3", "health": "9"}), ("Market", {})]
)
def test_a_playtest_gives_the_twins_results(engine, results, runtime, name, settings):
    ours, twins = (
        kibitz.playtest(engine(each, name), games=300, seed=3, settings=settings, **RANDOM)
        for each in (runtime, "python")
    )
    assert ours.games == 300 and ours.game == name and ours.settings == twins.settings
    assert results(ours) == results(twins)


@each_runtime
@pytest.mark.parametrize("name", ["Joust", "Market"])
@pytest.mark.parametrize("bot", ["mcts:sims=60", "alphabeta:depth=2"])
def test_a_search_gives_the_twins_values(engine, runtime, name, bot):
    assert thought(engine(runtime, name), bot, seed=4) == thought(
        engine("python", name), bot, seed=4
    )


@each_runtime
def test_a_planted_crash_and_softlock_are_found_and_replayed(engine, runtime):
    game = engine(runtime, "Planted")
    report = kibitz.playtest(game, games=40, settings={"bug": "both"}, **RANDOM)
    errors = {each.kind: each for each in report.findings if each.severity == "error"}
    assert report.games == 40 and errors.keys() == {"crash", "softlock"}

    file, line = errors["crash"].where.rsplit(":", 1)
    source = (PROGRAMS / Path(file.removeprefix("res://")).name).read_text().splitlines()
    assert source[int(line) - 1].endswith("the crash")
    own_words = {"node": "TypeError", "godot": "Out of bounds", "csharp": "IndexOutOfRange"}
    assert own_words[runtime] in errors["crash"].message

    replays = {kind: kibitz.replay(found.replay, game=game) for kind, found in errors.items()}
    assert {kind: replay.error.kind for kind, replay in replays.items()} == {k: k for k in errors}
    assert len(replays["crash"].actions) == 5 and replays["crash"].actions[-1].text == "Gamble"


@pytest.fixture(scope="module")
def pack_file(engine, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pack")
    options = {"vary": {"bonus": "0..1"}, "workers": 1, "db": folder / "runs.db"}
    kibitz.pack(engine("python", "Hops"), count=12, out=folder / "hops.jsonl", **options)
    return folder / "hops.jsonl"


@each_runtime
def test_a_pack_is_the_twins(engine, runtime, pack_file):
    game = engine(runtime, "Hops")
    kibitz.pack(game, count=12, out="ours.jsonl", vary={"bonus": "0..1"}, workers=1)
    ours, twins = (
        [
            json.loads(line) | {"digest": "", "checksum": "", "pack_contents": ""}
            for line in path.read_text().splitlines()
        ]
        for path in (Path("ours.jsonl"), pack_file)
    )
    assert len(ours) == 12 and ours == twins


@each_runtime
def test_a_running_game_draws_reads_a_pack_and_asks_a_served_bot(
    request, engine, runtime, pack_file
):
    start = request.getfixturevalue(runtime)("Client" if runtime == "csharp" else "client")
    with kibitz.serve(bot="mcts:sims=15", port=0, seed=1) as server:
        command = [*start, pack_file, str(server.port)]
        ran = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert not ran.stderr, ran.stderr
    printed = json.loads(ran.stdout)

    rng, deck = kibitz.Rng(-4611686018427387001), [1, 2, 3, 4, 5, 6]
    rng.shuffle(deck)
    draws = [rng.random(), rng.randint(-3, 3), rng.randrange(2**31 - 5), rng.randrange(2**40)]
    draws += [deck, rng.choices(deck, [1, 0, 2, 0, 0, 0.5], 5), rng.sample(deck, 3)]
    assert printed["draws"] == draws

    proved = [json.loads(line) for line in pack_file.read_text().splitlines()]
    hard = [str(each["id"]) for each in proved if each["difficulty"] == "hard"]
    assert any(each["settings"] for each in proved) and printed["wins"] == [1] * 12
    assert printed["picked"] == kibitz.Rng(1).choice(hard)

    game, chance, thinking = (
        kibitz.load_game(engine("python", "Joust")),
        kibitz.Rng(5),
        kibitz.Rng(1),
    )
    state = game.setup(chance)
    assert len(printed["moves"]) == 6
    for turn, move in enumerate(printed["moves"]):
        options = game.actions(state, turn % 2)
        assert move == ask(
            kibitz.load_bot(game, "mcts:sims=15"), game, state, turn % 2, options, thinking
        )
        state = game.apply(state, turn % 2, move, chance)
