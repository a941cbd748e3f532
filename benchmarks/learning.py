"""How strong `kibitz learn` gets in a given CPU time, and how fast and small it is.

All rows take about two hours, so `run.py` leaves this file out. Name rows to run only
those, and add `:SEED` for one seed of a row:

    python benchmarks/learning.py tower:0 pig --core 1 --keep bots
    python benchmarks/learning.py tower --keep bots --rescore
"""

import argparse
import dataclasses
import importlib.util
import math
import multiprocessing
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import psutil
from measuring import ROUNDS

import kibitz

GAMES = Path(__file__).resolve().parent / "games"
SCORING_SEED = 1_000_003
DECISION_MINUTES, DECISION_GAMES = 0.5, 100
MEMORY_MINUTES = 4.0
WORKERS_GAMES = 2000
CHANGED_CARDS = {"cards.Sunlance.damage": 4, "cards.Gilded Axe.toll": 0, "cards.Maul.cost": 1}


class Score(NamedTuple):
    """A mean score and its 95% interval."""

    mean: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.mean:.1%} ({self.low:.1%} to {self.high:.1%})"


@dataclass(frozen=True)
class Row:
    """A game to learn, and how the bot is scored."""

    game: str
    minutes: float
    scoring_games: int
    target: str
    rival: str | None = None
    """None if the game seats the rival itself, by its rule number `rival_seat`."""
    is_solo: bool = False
    """The bot and its rival each play alone, on the same seeds."""
    seeds: int = 1
    bot_options: str = ""
    deals: Path | None = None
    package: str | None = None


ROWS = {
    "tower": Row(
        f"{GAMES}/tower.py", 2, 600, "88%", f"{GAMES}/tower_bot.py:Climber", is_solo=True, seeds=3
    ),
    "arena": Row(
        f"{GAMES}/arena.py",
        5,
        2000,
        "60% against its scripted bot",
        f"{GAMES}/arena_bot.py:Duelist",
        seeds=3,
    ),
    "gems": Row(
        f"{GAMES}/gems.py",
        5,
        400,
        "at least its scripted bot",
        f"{GAMES}/gems_bot.py:Collector",
        is_solo=True,
        deals=GAMES / "gems_levels.jsonl",
    ),
    "duel": Row("duel", 2, 1000, "55% against its top level", "cpu"),
    "pig": Row("pig", 1, 2000, "49% against optimal play", f"{GAMES}/pig_bot.py:Optimal"),
    "connect4": Row(
        "connect4",
        5,
        200,
        "60% with 100 simulations against mcts with 10,000",
        "mcts:sims=10000",
        bot_options=":sims=100",
    ),
    "dominion": Row(
        f"{GAMES}/dominion.py", 10, 400, "65% against BigMoneyUltimate", package="pyminion"
    ),
    "catan": Row(
        f"{GAMES}/catan.py",
        10,
        50,
        "over 50% against VictoryPointPlayer",
        f"{GAMES}/catan.py:VictoryPoints",
        package="catanatron",
    ),
    "uno": Row(f"{GAMES}/uno.py", 10, 4000, "over 50% against UNORuleAgentV1", package="rlcard"),
}
TOWER = ROWS["tower"].game
ALSO_NEEDS = {"rlcard": "pip setuptools"}
"""On import, rlcard's agents run `pip freeze` and use `distutils`, but it declares neither."""


@dataclass(frozen=True)
class Trial:
    """One seed of one row, with the command line's options."""

    name: str
    seed: int
    scale: float
    scoring_games: int | None
    rescore: bool
    bot: Path
    db: Path

    def scaled(self, games: int) -> int:
        return max(round(games * self.scale), 4)

    def learn(self, game: str, workers: int = 1, **options: Any) -> Any:
        return kibitz.learn(
            game, out=self.bot, seed=self.seed, workers=workers, db=self.db, **options
        )


def family() -> list[psutil.Process]:
    return [psutil.Process(), *psutil.Process().children(recursive=True)]


def cpu_seconds() -> float:
    """The CPU time of this process and of its workers, both running and ended."""
    times = [process.cpu_times() for process in family()]
    return sum(
        each.user + each.system + each.children_user + each.children_system for each in times
    )


def seat_score(trial: Trial, bot: str, games: int, seat: int = 0, **settings: int) -> Score:
    """How one seat does when the bot makes every choice that the game asks for."""
    row = ROWS[trial.name]
    report = kibitz.playtest(
        row.game,
        bots=[bot],
        games=games,
        seed=SCORING_SEED,
        settings=settings,
        deals=row.deals,
        balance=False,
        workers=1,
        db=trial.db,
    )
    for finding in report.findings:
        if finding.severity == "error":
            print(f"    {trial.name} has an error, {finding.kind}: {finding.message}", flush=True)
    figures = report.seats[seat]
    return Score(figures.score, figures.low, figures.high)


def mean_of_seats(first: Score, second: Score) -> Score:
    """The two seats' errors are taken to be independent."""
    mean = (first.mean + second.mean) / 2
    below = math.hypot(first.mean - first.low, second.mean - second.low) / 2
    above = math.hypot(first.high - first.mean, second.high - second.mean) / 2
    return Score(mean, mean - below, mean + above)


def score_bot(trial: Trial, games: int) -> Score:
    row = ROWS[trial.name]
    bot = f"{trial.bot}{row.bot_options}"
    if row.is_solo:
        return seat_score(trial, bot, games)
    if row.rival is None:
        seats = [seat_score(trial, bot, games // 2, seat, rival_seat=1 - seat) for seat in (0, 1)]
        return mean_of_seats(*seats)
    result = kibitz.match(
        row.game, [bot, row.rival], games=games, seed=SCORING_SEED, workers=1, db=trial.db
    )
    for note in result.notes:
        print(f"    {trial.name}: {note}", flush=True)
    return Score(result.bots[0].score, result.bots[0].low, result.bots[0].high)


def strength(trial: Trial) -> Score:
    """Learn a row's game, score the bot, and print the row."""
    row, began, learning = ROWS[trial.name], cpu_seconds(), "a kept bot"
    if not trial.rescore:
        learned = trial.learn(row.game, minutes=row.minutes * trial.scale, deals=row.deals)
        learning = f"{learned.games:,} games learned in {cpu_seconds() - began:.0f} CPU s"
        for note in learned.notes:
            print(f"    {trial.name}: {note}", flush=True)
    games, began = trial.scoring_games or trial.scaled(row.scoring_games), cpu_seconds()
    score = score_bot(trial, games)
    beside = f", scripted bot {seat_score(trial, row.rival, games)}" if row.is_solo else ""
    print(
        f"{trial.name}:{trial.seed} scores {score}{beside}; target {row.target}; {learning}; "
        f"{games:,} games scored in {cpu_seconds() - began:.0f} CPU s",
        flush=True,
    )
    return score


def decision(trial: Trial) -> None:
    """The time that a bot takes to choose in Tower, where it has more than one action."""
    if not trial.rescore:
        trial.learn(TOWER, minutes=DECISION_MINUTES * trial.scale)
    game, rng, means = kibitz.load_game(TOWER), kibitz.Rng(SCORING_SEED), []
    bot = kibitz.load_bot(game, str(trial.bot))
    bot.prepare(game)
    for _ in range(trial.scaled(DECISION_GAMES)):
        state, spent = game.setup(rng), []
        while game.outcome(state) is None and len(spent) < 1000:  # two of its cards can loop
            actions, began = game.actions(state, 0), time.process_time()
            action = bot.choose(game, game.redeal(game.copy(state), 0, rng), 0, actions, rng)
            if len(actions) > 1:
                spent.append(time.process_time() - began)
            state = game.apply(state, 0, action, rng)
        means.append(1000 * statistics.mean(spent))
    mean, reach = statistics.mean(means), 1.96 * statistics.stdev(means) / math.sqrt(len(means))
    interval = f"{mean - reach:.2f} to {mean + reach:.2f}"
    print(f"decision takes {mean:.2f} ms ({interval}) in tower; target under 1 ms", flush=True)


def practice_samples(
    trial: Trial, measure: Callable[[], float], **options: Any
) -> list[tuple[int, float]]:
    """Learn Tower, and give the games so far and a measure, each time that more are reported."""
    samples = [(0, 0.0)]

    def sample(doing: str, games: int, _: float | None) -> None:
        if doing.startswith("Learning") and games > samples[-1][0]:
            samples.append((games, measure()))

    trial.learn(TOWER, on_progress=sample, **options)
    if len(samples) < 5:
        sys.exit(f"{trial.name} ended too soon to be measured. Use a larger --scale.")
    return samples[1:]


def memory(trial: Trial) -> None:
    """The most that all processes hold in each quarter of the practice games."""

    def megabytes() -> float:
        return sum(process.memory_info().rss for process in family()) / 1e6

    samples = practice_samples(trial, megabytes, minutes=MEMORY_MINUTES * trial.scale)
    total, peaks = samples[-1][0], [0.0] * 4
    for games, size in samples:
        quarter = 4 * (games - 1) // total
        peaks[quarter] = max(peaks[quarter], size)
    print(
        f"memory peaks at {', '.join(f'{peak:.0f}' for peak in peaks)} MB in the quarters of "
        f"{total:,} games of tower; target no growth",
        flush=True,
    )


def workers(trial: Trial) -> None:
    """Both counts of workers play the same games. The clock starts after the first round."""

    def rate(count: int) -> float:
        games = trial.scaled(WORKERS_GAMES)
        samples = practice_samples(trial, time.perf_counter, workers=count, games=games)
        (first, began), (last, ended) = samples[0], samples[-1]
        return (last - first) / (ended - began)

    pairs = [(rate(2), rate(1)) for _ in range(ROUNDS if trial.scale >= 1 else 1)]
    ratios = sorted(two / one for two, one in pairs)
    two, one = (statistics.median(column) for column in zip(*pairs, strict=True))
    print(
        f"workers: two play {two:.0f} games of tower a second and one {one:.0f}, which is "
        f"{statistics.median(ratios):.2f} times (rounds from {ratios[0]:.2f} to {ratios[-1]:.2f}); "
        "target 1.7",
        flush=True,
    )


def change(trial: Trial) -> None:
    """`learned` after some cards change, beside one that starts from nothing with those cards."""

    def score(cache: str, settings: dict[str, int]) -> str:
        os.environ["KIBITZ_CACHE"], began = str(trial.db.with_name(cache)), time.monotonic()
        kibitz.playtest(TOWER, bots=["learned"], games=1, settings=settings, workers=1, db=trial.db)
        seconds, games = time.monotonic() - began, trial.scaled(ROWS["tower"].scoring_games)
        tower = dataclasses.replace(trial, name="tower")
        scored = seat_score(tower, "learned", games if settings else 1, **settings)
        return f"{scored} after {seconds:.0f} s"

    score("warm", {})
    print(f"change: from the last bot it scores {score('warm', CHANGED_CARDS)}", flush=True)
    print(f"change: from nothing it scores {score('cold', CHANGED_CARDS)}", flush=True)


COSTS = {"change": change, "decision": decision, "memory": memory, "workers": workers}


def in_own_process(trial: Trial, core: int | None) -> Any:
    """Run a trial on one core, which its workers inherit. Only `workers` gets all of the cores."""
    process = psutil.Process()
    cores = process.cpu_affinity() if hasattr(process, "cpu_affinity") else None
    if cores and trial.name != "workers":
        process.cpu_affinity([cores[0] if core is None else core])
    try:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            return pool.submit(COSTS.get(trial.name, strength), trial).result()
    finally:
        if cores:
            process.cpu_affinity(cores)


def run_row(choice: str, options: argparse.Namespace, scratch: Path) -> None:
    name, _, only_seed = choice.partition(":")
    row, scores = ROWS.get(name), []
    if row and row.package and not importlib.util.find_spec(row.package):
        wanted = f"{row.package} {ALSO_NEEDS.get(row.package, '')}".strip()
        print(f"{name} is skipped. To run it: pip install {wanted}", flush=True)
        return
    for seed in [int(only_seed)] if only_seed else range(row.seeds if row else 1):
        bot = (options.keep or scratch).resolve() / f"{name}-{seed}.bot"
        if options.rescore and (name in ("change", "memory", "workers") or not bot.exists()):
            print(f"{name}:{seed} is skipped, since it has no kept bot to score.", flush=True)
            continue
        db = scratch / "runs.db"
        trial = Trial(name, seed, options.scale, options.games, options.rescore, bot, db)
        scores.append(in_own_process(trial, options.core))
    if len(scores) > 1:
        median = statistics.median_low(scores)
        print(f"{name} scores {median}, the median of {len(scores)} seeds; target {row.target}")


def main() -> None:
    names = [*ROWS, *COSTS]
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("rows", nargs="*", metavar="ROW[:SEED]", help=", ".join(names))
    parser.add_argument("--core", type=int, help="the core to run on (default: the first)")
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies minutes and games")
    parser.add_argument("--games", type=int, help="score with so many games")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the bots here")
    parser.add_argument("--rescore", action="store_true", help="score kept bots, without learning")
    options = parser.parse_args()
    for name, _, seed in (choice.partition(":") for choice in options.rows):
        if name not in names or not (seed or "0").isdecimal():
            parser.error(f"a row is one of {', '.join(names)}, with an optional seed as in tower:0")
    if options.rescore and not options.keep:
        parser.error("--rescore needs --keep, to say where the bots are")
    if options.keep:
        options.keep.mkdir(parents=True, exist_ok=True)
    for choice in options.rows or names:
        with tempfile.TemporaryDirectory() as scratch:
            run_row(choice, options, Path(scratch))


if __name__ == "__main__":
    main()
