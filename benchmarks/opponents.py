"""Opponents: Connect Four beside OpenSpiel, frames missed, and the bundled personalities.

The endgames are from random games. To use others, name files whose lines each hold the columns
played and a score for the side to move.
"""

import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pyspiel
from measuring import one_core
from open_spiel.python.algorithms.minimax import alpha_beta_search

import kibitz

MOVE_SECONDS, MATCH_GAMES = 0.05, 200
PEER_POSITIONS, PEER_EMPTY_CELLS = 200, 14
FRAME, FRAMES = 1 / 60, 1200
LADDER_GAMES = {"connect4": 120, "gridiron": 100, "duel": 300}


def peer_state(columns: str) -> Any:
    state = pyspiel.load_game("connect_four").new_initial_state()
    for column in columns:
        state.apply_action(int(column) - 1)
    return state


def random_endgames() -> list[tuple[str, int | None]]:
    rng, found = kibitz.Rng(1), []
    while len(found) < PEER_POSITIONS:
        state, columns = peer_state(""), ""
        while len(columns) < 42 - PEER_EMPTY_CELLS and not state.is_terminal():
            state.apply_action(column := rng.choice(state.legal_actions()))
            columns += str(column + 1)
        found += [] if state.is_terminal() else [(columns, None)]
    return found


def endgames(title: str, positions: list[tuple[str, int | None]]) -> None:
    """OpenSpiel's alpha-beta has no table, so it is given only positions that it can finish."""
    game, wrong, ours, theirs, raced = kibitz.load_game("connect4"), 0, 0.0, 0.0, 0
    for columns, score in positions:
        thought = kibitz.think(game, "alphabeta", moves=[*columns], top=0)
        if raced < PEER_POSITIONS and len(columns) >= 42 - PEER_EMPTY_CELLS:
            state, began = peer_state(columns), time.perf_counter()
            peers, _ = alpha_beta_search(state.get_game(), state, maximum_depth=42)
            theirs, ours = theirs + time.perf_counter() - began, ours + thought.seconds
            raced, score = raced + 1, peers if score is None else score
        wrong += not thought.exact or thought.value != ((score > 0) - (score < 0) + 1) / 2
    print(f"alphabeta on {title}: {wrong} of {len(positions)} wrong or not exact")
    print(
        f"    {ours:.2f} against OpenSpiel's {theirs:.1f} s on {raced}: {theirs / ours:.0f} times"
    )


def equal_time() -> None:
    """OpenSpiel's search takes no clock here, so each move gets the simulations that fit."""
    game, rng, score = kibitz.load_game("connect4"), kibitz.Rng(1), 0.0
    bot = kibitz.load_bot(game, f"cpu:seconds={MOVE_SECONDS},nodes={10**12}")
    bot.prepare(game)
    spent: dict[bool, list[float]] = {True: [], False: []}
    for number in range(MATCH_GAMES):
        state, peers, sims = game.setup(rng), peer_state(""), 5000
        while (outcome := game.outcome(state)) is None:
            seat, began = peers.current_player(), time.perf_counter()
            if seat == number % 2:
                column = bot.choose(game, state, seat, peers.legal_actions(), rng)
            else:
                rollout = pyspiel.RandomRolloutEvaluator(1, number)
                peer = pyspiel.MCTSBot(
                    peers.get_game(), rollout, 1.4, sims, 1000, True, number, False
                )
                root = peer.mcts_search(peers)
                column = root.best_child().action
                if root.explore_count >= sims:  # it did not stop early on a proof
                    sims = round(sims * MOVE_SECONDS / (time.perf_counter() - began))
            spent[seat == number % 2].append(time.perf_counter() - began)
            state = game.apply(state, seat, column, rng)
            peers.apply_action(column)
        score += outcome[number % 2]
    ours, theirs = (1000 * statistics.mean(spent[side]) for side in (True, False))
    print(f"cpu against OpenSpiel's C++ MCTSBot with its solver, at {MOVE_SECONDS} s a move")
    print(f"    scores {score / MATCH_GAMES:.1%}, using {ours:.0f} against {theirs:.0f} ms a move")


def missed_frames(each_frame: Callable[[], None]) -> float:
    """The share of a loop's frames that end late, when each has 4 ms of Python work of its own."""
    missed, due = 0, time.perf_counter()
    for _ in range(FRAMES):
        began = time.thread_time()
        while time.thread_time() - began < 0.004:
            pass
        each_frame()
        due += FRAME
        late = time.perf_counter() > due
        missed, due = missed + late, time.perf_counter() if late else due
        time.sleep(max(0, due - time.perf_counter()))
    return missed / FRAMES


def frames(name: str, bot: str) -> None:
    with kibitz.Opponent(name, bot) as cpu:
        cpu.ready.result()
        state = cpu.game.setup(kibitz.Rng(1))
        thinking = [cpu.think(state, 0)]

        def poll() -> None:
            if thinking[-1].done():
                thinking[-1].result()
                thinking.append(cpu.think(state, 0))

        busy = missed_frames(poll)
    idle = missed_frames(lambda: None)
    print(f"Frames missed at 60 Hz while {bot} thinks about {name}, against no bot at all")
    print(f"    {busy:.2%} against {idle:.2%}, over {len(thinking)} decisions", flush=True)


def gridirons_slowest() -> None:
    game, seconds = kibitz.load_game("gridiron"), []
    for seed in range(20):
        state = game.setup(kibitz.Rng(seed))
        while game.outcome(state) is None:
            thought = kibitz.think(game, "coach", state=state, seed=len(seconds), top=0)
            state, seconds = thought.after, [*seconds, thought.seconds]
    print(f"Gridiron's top level, against 0.25 s, over {len(seconds)} decisions")
    print(f"    median {statistics.median(seconds):.3f} s, slowest {max(seconds):.3f} s")


def strengths(db: Path) -> None:
    def show(game: str, bot: str, other: str, games: int) -> None:
        first = kibitz.match(game, [bot, other], games=games, seed=1, db=db).bots[0]
        interval = f"{first.low:.1%} to {first.high:.1%}"
        print(
            f"    {game}: {bot} scores {first.score:.1%} ({interval}) against {other}", flush=True
        )

    print("Matches")
    show("gridiron", "coach", "greedy", 200)
    show("keeps", "captain", "random", 200)
    for game, games in LADDER_GAMES.items():
        print(f"Levels of {game}, each against the one below on fresh seeds")
        for each in kibitz.calibrate(game, games=games, db=db).levels[1:]:
            print(f"    {each.level}: {each.score:.1%} ({each.low:.1%} to {each.high:.1%})")
    began = time.perf_counter()
    bred = kibitz.evolve("keeps", db=db, workers=2)
    print(f"evolve keeps, {time.perf_counter() - began:.0f} s on two workers, against captain")
    print(f"    scores {bred.score:.1%} ({bred.low:.1%} to {bred.high:.1%}) on fresh seeds")


def main(*files: str) -> None:
    with one_core():
        for file in map(Path, files):
            lines = map(str.split, file.read_text().splitlines())
            endgames(file.name, [(columns, int(score)) for columns, score in lines])
        if not files:
            endgames("random endgames", random_endgames())
        equal_time()
        gridirons_slowest()
    frames("duel", "mcts:seconds=0.25")
    frames("connect4", "alphabeta:seconds=0.25")
    with tempfile.TemporaryDirectory() as folder:
        strengths(Path(folder, "runs.db"))


if __name__ == "__main__":
    main(*sys.argv[1:])
