"""The phases of a playtest. Each takes what it needs, and returns what it found or None."""

from collections.abc import Sequence
from typing import Any

from kibitz.bots.secrets import WAYS_OUT
from kibitz.jobs.playtest import habits
from kibitz.jobs.playtest.character import lead_over, rung_of
from kibitz.jobs.playtest.evidence import Baseline, Outlook
from kibitz.jobs.playtest.runner import EXPERIMENTS_A_GAME, Runner
from kibitz.jobs.playtest.tags.study import FEWEST_GAMES, Study, weighable_tags
from kibitz.jobs.playtest.tags.wording import FLAGGED, shortfall
from kibitz.jobs.playtest.traces import TracedGames
from kibitz.simulate.games import Games
from kibitz.simulate.lineup import RANDOM, Branching, Lineup
from kibitz.simulate.run import UNLIMITED, Played
from kibitz.simulate.secrets import find_secrets
from kibitz.simulate.totals import Totals
from kibitz.stats import share_estimate

# A phase's games are stored under its number, which also gives their seeds. The last four have
# several parts each, which take the numbers that follow.
BASELINE, EXPLORATION, SEARCH, TRACES, LADDER, HABITS, STUDY, SKILLED_STUDY = (
    0,
    1,
    2,
    3,
    10,
    20,
    30,
    40,
)
PHASES = 50

_FEWEST_TRACED, _TRACED_IF_COUNTED, _TRACED_IF_TIMED = 30, 150, 4000
_MOST_CONTEST_GAMES = 600
_SIMS = (1000, 500, 200, 100, 50, 20, 10)
_WANTED_SEARCH_GAMES, _FEWEST_SEARCH_GAMES, _WANTED_EXPERIMENTS = 300, 8, 6000
_LOPSIDED, _MOSTLY_BROKEN = 0.05, 0.2
_SEARCH_SHARE, _WORTH_USING = 0.35, 0.04


def play_baseline(runner: Runner) -> Baseline:
    """Games of the bots that were asked for, or else of random play."""
    options = runner.options
    seconds = runner.seconds("games", 0.13 if options.is_default_mix else 0.4)
    played = runner.play_stage(BASELINE, runner.lineup, options.games or UNLIMITED, seconds)
    runner.clock.has_errors = bool(played.totals.examples)
    return Baseline(played, runner.decide("outlook", lambda: _outlook(runner, played), Outlook))


def explore(runner: Runner) -> Played | None:
    """Branching play, which reaches errors that whole games seldom do."""
    if not (runner.options.is_default_mix and runner.info.can_branch):
        return None
    branching = Branching(runner.options.ticks, runner.options.frontier)
    lineup = Lineup.of(["least-tried"], branching=branching)
    return runner.play_stage(EXPLORATION, lineup, UNLIMITED, runner.seconds("explore", 0.09))


def trace_games(runner: Runner, baseline: Baseline) -> Played | None:
    """A few games that are watched closely, for their choices, openings and leads."""
    options = runner.options
    most = _TRACED_IF_TIMED if options.seconds else _TRACED_IF_COUNTED
    count = min((options.games or UNLIMITED) // 20, most)
    if not (options.balance and baseline.outlook.sound and count >= _FEWEST_TRACED):
        return None
    games = TracedGames(*runner.job(TRACES, _whole_games(runner)))
    return runner.play(TRACES, "tracing games", games, count, runner.seconds("course", 0.04))


def weigh_tags(runner: Runner, baseline: Baseline) -> Study | None:
    """Experiments that ban tags, with the baseline's bots."""
    outlook, most = baseline.outlook, EXPERIMENTS_A_GAME * (runner.options.games or UNLIMITED)
    if not outlook.tags or outlook.lopsided:
        return None
    seconds = runner.seconds("study", 0.55 if _searches(runner, baseline) else 1.0)
    # These games are not checked or observed, so they are the quicker.
    games = min(most, 2 * outlook.speed * seconds) if seconds else most
    if games < FEWEST_GAMES and not (runner.lineup.branching and seconds):
        return None
    study = Study(runner, STUDY, _whole_games(runner), baseline.played, outlook.tags, most)
    return study.play(max(games, FEWEST_GAMES), seconds)


def play_search(runner: Runner, baseline: Baseline) -> Played | None:
    """Games of MCTS, with as many simulations as leave time for a few hundred."""
    if not _searches(runner, baseline):
        return None
    seconds = runner.seconds("search", _SEARCH_SHARE * _room(baseline)) or 0
    sims = _affordable_sims(baseline.played, baseline.outlook.speed * seconds) or _SIMS[-1]
    lineup = Lineup.of([f"mcts:sims={runner.decide('sims', lambda: sims, int)}"])
    return runner.play_stage(SEARCH, lineup, UNLIMITED, seconds)


def climb_ladder(runner: Runner, baseline: Baseline, search: Played | None) -> list[Played]:
    """Each of a few searches against the next weaker, which shows whether skill matters."""
    if not (search and runner.options.balance and baseline.outlook.sound):
        return []
    sims = _sims_of(search)
    budgets = [each for each in (sims // 16, sims // 4) if each >= _SIMS[-1]]
    bots = [f"mcts:sims={each}" for each in ([*budgets, sims] if budgets else [sims, 4 * sims])]
    rungs = [*zip(bots, ["random", *bots], strict=False)]
    # On plain rules greedy is far quicker than MCTS, and can weigh tags if it proves to have skill.
    if baseline.outlook.tags and runner.info.has_features and not runner.info.compiles:
        rungs.append(("greedy", "random"))
    seconds = (runner.seconds("ladder", 0.32 * _room(baseline)) or 0) / len(rungs)
    return [
        _contest(runner, phase, "the skill ladder", bot, rival, seconds)
        for phase, (bot, rival) in enumerate(rungs, LADDER)
    ]


def try_habits(
    runner: Runner,
    baseline: Baseline,
    ladder: list[Played],
    traced: Played | None,
    study: Study | None,
) -> list[Played]:
    """Simple strategies against random play, and then the best of them against a search."""
    if not ladder:
        return []
    favourites = runner.decide("habits", lambda: [*_favourites(traced, study)], list[str])
    seconds = (runner.seconds("habits", 0.27 * _room(baseline)) or 0) / 2

    def play(phase: int, favourite: str, rival: str, seconds: float) -> Played:
        return _contest(runner, phase, "simple strategies", habits.Habit(favourite), rival, seconds)

    tried = [
        play(phase, favourite, "random", seconds / len(favourites))
        for phase, favourite in enumerate(favourites, HABITS)
    ]
    scores = [rung.score.mean if (rung := rung_of(each, 0.95)) else 0 for each in tried]
    best = favourites[runner.decide("habit", lambda: scores.index(max(scores)), int)]
    searches = [each.lineup.names[0] for each in ladder if each.lineup.names[0] != "greedy"]
    affordable = runner.played[SEARCH].lineup.names[0] if max(runner.sides) else searches[-1]
    return [*tried, play(HABITS + len(tried), best, affordable, seconds)]


def weigh_tags_with_skill(
    runner: Runner,
    baseline: Baseline,
    search: Played | None,
    ladder: list[Played],
    first: Study | None,
) -> Study | None:
    """The experiments again with a bot that has some skill, above all on tags that were flagged."""
    if not (search and ladder and baseline.outlook.tags):
        return None
    seconds = runner.seconds("skilled study", 1.0) or 0

    def choose_bot() -> tuple[str, float]:
        sims, rung = _sims_of(search), rung_of(ladder[-1], 0.95)
        fewer = max(_SIMS[-1], min(sims, int(sims * search.speed * seconds / _WANTED_EXPERIMENTS)))
        speed, random = search.speed * sims / fewer, baseline.played.totals.figures["score", 0]
        if rung and rung.bot == "greedy" and lead_over(rung, share_estimate(random, 0.95))[0] > 0:
            return "greedy", max(speed, ladder[-1].speed)
        return f"mcts:sims={fewer}", speed

    def flagged() -> list[list[str]]:
        effects = first.effects(0.95).tags if first else []
        return [[effect.tag] for effect in effects if effect.verdict in FLAGGED][:3]

    bot, speed = runner.decide("skilled bot", choose_bot, tuple[str, float])
    leads = runner.decide("leads", flagged, list[list[str]])
    if speed * seconds < FEWEST_GAMES / (3 if leads else 1):
        return None
    lineup, tags = Lineup.of([bot]), baseline.outlook.tags
    study = Study(runner, SKILLED_STUDY, lineup, baseline.played, tags, UNLIMITED, leads)
    return study.play(speed * seconds, seconds)


def use_time_left(
    runner: Runner, baseline: Baseline, study: Study | None
) -> tuple[Study | None, Played]:
    """Time that other phases could not use goes to tags that are unsure, or else to more games."""
    played, budget = baseline.played, runner.options.seconds
    if not budget:
        return study, played

    def spare(wanted: Any) -> float:
        return runner.clock.left if wanted and runner.clock.left > _WORTH_USING * budget else 0.0

    if study and (
        seconds := runner.decide(
            "rest for tags", lambda: spare(shortfall(study.effects(0.95))[0]), float
        )
    ):
        study.play_on(seconds)
    seconds = runner.decide(
        "extension", lambda: spare(True) and played.seconds + spare(True), float
    )
    if seconds:
        played = runner.play_stage(
            BASELINE, runner.lineup, runner.options.games or UNLIMITED, seconds
        )
    return study, played


def outlook_of(played: Played) -> Outlook:
    """What some games say about weighing tags."""
    totals = played.totals
    sound = ("length",) in totals.figures and totals.failed_share < _MOSTLY_BROKEN
    sound = sound and not _is_costly(totals)
    lopsided = all(
        each.scatter / each.count < 1e-4 or not _LOPSIDED < each.mean < 1 - _LOPSIDED
        for each in totals.family("score").values()
    )
    return Outlook(sound, weighable_tags(totals) * sound, lopsided, played.speed)


def _outlook(runner: Runner, played: Played) -> Outlook:
    totals, outlook, reason = played.totals, outlook_of(played), None
    secrets = None if _is_costly(totals) else find_secrets(runner.run.worker, runner.spec)
    tags = outlook.tags * runner.options.balance
    seconds = runner.clock.left * _SEARCH_SHARE * (0.4 if tags else 0.9)
    if secrets:
        reason = f"they could see the game's secrets: {secrets.sign}. {WAYS_OUT}"
    elif totals.failed_share > 0.5 or ("length",) not in totals.figures:
        reason = "most random games fail or do not end."
    elif _is_costly(totals):
        reason = "games hang or kill their process."
    elif not _affordable_sims(played, played.speed * seconds):
        reason = "games are too slow for them in this time. Give the run more --minutes."
    no_search = reason if runner.options.is_default_mix else None
    return Outlook(outlook.sound, tags, outlook.lopsided, played.speed, secrets, no_search)


def _is_costly(totals: Totals) -> bool:
    faults = [examples[0][1] for examples in totals.examples.values()]
    return any(fault.kind == "hang" or fault.fatal for fault in faults)


def _searches(runner: Runner, baseline: Baseline) -> bool:
    return runner.options.is_default_mix and not baseline.outlook.no_search


def _room(baseline: Baseline) -> float:
    """Where only a skilled bot can weigh the tags, the phases before that get less."""
    return 0.45 if baseline.outlook.tags and baseline.outlook.lopsided else 1.0


def _whole_games(runner: Runner) -> Lineup:
    """The bots that were asked for. Testers give way to random play."""
    return RANDOM if runner.lineup.branching else runner.lineup


def _affordable_sims(random: Played, games: float) -> int:
    """The simulations that a search can afford in the time of this many random games, or 0."""
    affordable = games / (max(random.totals.figures["length",].mean, 1) / 2 + 10)
    fewest = _SIMS[-1] if affordable >= _SIMS[-1] * _FEWEST_SEARCH_GAMES else 0
    return next((sims for sims in _SIMS if affordable >= sims * _WANTED_SEARCH_GAMES), fewest)


def _sims_of(search: Played) -> int:
    return int(search.lineup.names[0].partition("=")[2])


def _contest(
    runner: Runner, phase: int, doing: str, bot: Any, rival: str, seconds: float
) -> Played:
    """A bot against a rival, or alone in a game that has one side."""
    lineup = Lineup.of([bot, *[rival] * (max(runner.sides) > 0)], sides=runner.sides)
    return runner.play(
        phase, doing, Games(*runner.job(phase, lineup)), _MOST_CONTEST_GAMES, seconds
    )


def _favourites(traced: Played | None, study: Study | None) -> Sequence[str]:
    """The tags that are worth most, the commonest actions, and the two ends of the list."""
    effects = sorted(study.effects(0.95).tags if study else [], key=lambda e: -(e.effect.low or 0))
    texts = sorted(traced.totals.counted("text").items() if traced else [], key=lambda e: -e[1])
    names = [*(effect.tag for effect in effects[:2]), *(text for (text,), _ in texts)]
    return [*names[: 3 if effects else 5], habits.FIRST, habits.LAST]
