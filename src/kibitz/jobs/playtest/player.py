"""The phases of skilled play: a bot learns the game, and the strongest player measures it."""

import contextlib
import time
from collections.abc import Iterator

from kibitz.game.errors import InputError
from kibitz.jobs.playtest.combo_search import SKILLED_SEARCH, search_for_combos
from kibitz.jobs.playtest.contests import Contest, contest_of, lead_over
from kibitz.jobs.playtest.runner import Phase, Runner
from kibitz.jobs.playtest.strongest import Player, remarks_on
from kibitz.simulate.games import Games
from kibitz.simulate.learning import cache
from kibitz.simulate.learning.cache import LEARNED
from kibitz.simulate.learning.curve import Learned
from kibitz.simulate.learning.habits import WatchedGames, habits_of
from kibitz.simulate.lineup import Lineup
from kibitz.simulate.run import UNLIMITED, GaveUpError, Played
from kibitz.simulate.totals import Totals
from kibitz.stats import Estimate, share_estimate

SKILLED = Phase(4, "skilled games", 1.0)
WATCHED = Phase(5, "watched games", 0.12)
CONTESTS = Phase(6, "contests", 0.3)  # and the next two numbers
PRACTICE = Phase(9, "learning", 0.75)

_SETTLED_GAMES, _CONTEST_GAMES = 2000, 300
"""So many games give a seat's score to about two points."""
_MOST_SECONDS = {WATCHED: 4.0, CONTESTS: 9.0, SKILLED: 20.0}
"""When the user has not asked for a time."""


def learn_player(runner: Runner) -> Learned | None:
    """Train a bot, from the last one for this game if there is any. The run stores it."""
    run, clock, began = runner.run, runner.clock, time.monotonic()

    def train() -> Learned | str | None:
        from kibitz.simulate.learning.learner import Budget, Learner  # NumPy is slow to import

        if runner.stopped:
            return None
        try:
            learner = Learner(
                run, runner.spec, runner.options.seed, cache.last_bot(run, runner.spec)
            )
            budget = Budget(None, runner.seconds(PRACTICE), until_flat=not runner.options.minutes)
            learned = learner.learn(
                budget, lambda doing, games, _: runner.show(doing, runner.games + games)
            )
        except GaveUpError:
            raise
        except InputError as error:
            return str(error)
        cache.remember(run, runner.spec, learned.bot)
        return learned

    learned = runner.decide("learned bot", train, Learned | str | None)  # type: ignore[arg-type]
    if not isinstance(learned, Learned):
        if learned and (note := f"No bot was trained. {learned}") not in run.notes:
            run.notes.append(note)
        return None
    if not runner.stopped:  # the time that it had before the run was resumed counts too
        clock.began -= max(0.0, learned.seconds - (time.monotonic() - began))
    # Practice reaches what random play does not, so its errors are followed up with the rest.
    practice = Totals(examples=Totals.load(learned.totals).examples)
    runner.played[PRACTICE.number] = Played(PRACTICE.number, Lineup([], [LEARNED]), practice)
    return learned


def measure_play(
    runner: Runner, learned: Learned, baseline: Played, search: Played | None
) -> tuple[Player, Played | None]:
    """Find the strongest player, and play a stage with it unless that is random play."""
    bot = Lineup([learned.for_measuring(cache.file_of(learned.bot))], [LEARNED])
    games = WatchedGames(*runner.job(WATCHED.number, bot))
    watched = runner.play(
        WATCHED.number, "watching the bot", games, _CONTEST_GAMES, _seconds(runner, WATCHED)
    )
    scores = watched.totals.figures.get(("score", 0))
    alone = share_estimate(scores, 0.95) if scores and runner.facts.side_count == 1 else None
    rivals = ["random", *([search.lineup.who] if search else []), *runner.info.personalities[:1]]
    contests = [*_contests(runner, bot, rivals)]
    name = runner.decide("strongest", lambda: _strongest(contests, alone), str)
    stage = None
    if name == LEARNED:  # it lives to see late cards
        search_for_combos(runner, baseline, bot, SKILLED_SEARCH)
    if name != "random":
        phase, lineup = SKILLED, bot if name == LEARNED else Lineup.of([name])
        is_open = runner.options.minutes or runner.options.goals
        seconds = _seconds(runner, SKILLED) or 0.0
        if search and name == search.lineup.who:  # its stage goes on
            phase = SKILLED._replace(number=search.phase)
            seconds += runner.decide("seconds of search", lambda: search.seconds, float)
        stage = runner.play_stage(phase, lineup, seconds, UNLIMITED if is_open else _SETTLED_GAMES)
    figures = learned.bot.games, learned.improving, learned.curve, contests, alone
    player = Player(name, (stage or baseline).phase, *figures, habits_of(watched.totals), [])
    player.remarks[:] = remarks_on(player)
    return player, stage


def _seconds(runner: Runner, phase: Phase) -> float | None:
    seconds = runner.seconds(phase)
    is_open = runner.options.minutes or (phase == SKILLED and runner.options.goals)
    return seconds if is_open else min(seconds or 0, _MOST_SECONDS[phase])


def _contests(runner: Runner, bot: Lineup, rivals: list[str]) -> Iterator[Contest]:
    seconds, sides = (_seconds(runner, CONTESTS) or 0) / len(rivals), runner.facts.side_count
    for number, rival in enumerate(rivals, CONTESTS.number):
        lineup = Lineup([rival, *bot.players][:sides], [rival, LEARNED][:sides], runner.facts.sides)
        games, doing = Games(*runner.job(number, lineup)), " against ".join(lineup.names)
        with contextlib.suppress(InputError):  # the game's own bot may be one that it cannot have
            if contest := contest_of(runner.play(number, doing, games, _CONTEST_GAMES, seconds)):
                yield contest


def _strongest(contests: list[Contest], alone: Estimate | None) -> str:
    """The learned bot, unless another surely beats it, or it has not shown any skill."""
    leads = {contest.bot: lead_over(contest, alone) for contest in contests}
    if (best := max(leads, key=lambda bot: leads[bot][0], default=None)) and leads[best][0] > 0:
        return best
    return LEARNED if leads.get("random", (0, 0))[1] < 0 else "random"
