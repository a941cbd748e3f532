"""The phases of skilled play: a bot learns the game, and the strongest player measures it."""

import contextlib
import dataclasses
import time
from collections.abc import Iterator

from kibitz.formats.bot_files import BotFile
from kibitz.game.data import from_data
from kibitz.game.errors import InputError
from kibitz.jobs.playtest.combo_search import SKILLED_SEARCH, search_for_combos
from kibitz.jobs.playtest.contests import Contest, contest_of, lead_over
from kibitz.jobs.playtest.handicap import handicap
from kibitz.jobs.playtest.phases import Baseline
from kibitz.jobs.playtest.runner import SKILLED_SECONDS, Phase, Runner, decision_key
from kibitz.jobs.playtest.strongest import Player, remarks_on
from kibitz.jobs.playtest.tags.effects import FLAGGED
from kibitz.jobs.playtest.tags.holders import find_holders
from kibitz.jobs.playtest.tags.lot_study import FIRST_PHASE, LotStudy
from kibitz.jobs.playtest.tags.measures import HANDICAPPED
from kibitz.jobs.playtest.tags.study import Study
from kibitz.runs.store import Store
from kibitz.simulate.games import Games
from kibitz.simulate.learning import cache
from kibitz.simulate.learning.cache import LEARNED
from kibitz.simulate.learning.curve import Learned
from kibitz.simulate.learning.habits import WatchedGames, habits_of
from kibitz.simulate.lineup import Lineup
from kibitz.simulate.lots.drawing import Odds
from kibitz.simulate.lots.random_decks import with_random_decks
from kibitz.simulate.lots.ways import Ways
from kibitz.simulate.run import UNLIMITED, GaveUpError, Played
from kibitz.simulate.solo_runs import solo_runs_of
from kibitz.simulate.totals import Totals
from kibitz.stats import Estimate, Moments, share_estimate

SKILLED = Phase(4, "skilled games", 1.0)
WATCHED = Phase(5, "watched games", 0.12)
CONTESTS = Phase(6, "contests", 0.3)  # and the next two numbers
PRACTICE = Phase(9, "learning", 0.75)
LOTS = Phase(FIRST_PHASE, "lots", 0.88)

_STORED_BOT = "learned bot"
_FEWEST_SEEN = 12
_SETTLED_GAMES, _CONTEST_GAMES = 2000, 300
"""So many games give a seat's score to about two points."""
_MOST_SECONDS = {WATCHED: 4.0, CONTESTS: 9.0, SKILLED: 20.0}
"""When the user has not asked for a time."""
_LESS_WITH_CARDS = {PRACTICE: 0.62, WATCHED: 0.5, CONTESTS: 0.5}
_LESS_IF_RECHECK, _SEEMS_BETTER = 0.3, 0.03
_PICKS_IN_PRACTICE, _FEWEST_USES, _FEWEST_LOT_GAMES = 0.5, 15, 2000
_PRECISION, _FINEST = 0.025, 0.01
"""The lots stop once every worth is known so closely. The second is for a run with --minutes."""


def learn_player(runner: Runner, baseline: Baseline, ways: Ways | None) -> Learned | None:
    """Train a bot if there is time, from the last one for this game."""
    if not (runner.options.skilled_seconds and baseline.can_learn):
        return None
    run, clock, began = runner.run, runner.clock, time.monotonic()
    scale = _LESS_WITH_CARDS[PRACTICE] if ways else 1.0
    if runner.options.recheck:
        is_warm = runner.decide("warm", lambda: bool(cache.last_bot(run, runner.spec)), bool)
        scale = _LESS_IF_RECHECK if is_warm else scale
        if clock.held_back and not is_warm:
            clock.held_back = SKILLED_SECONDS
    clock.release()
    if not (learned := practise(runner, ways, runner.seconds(PRACTICE, scale))):
        return None
    if not runner.stopped:  # the time that it had before the run was resumed counts too
        clock.began -= max(0.0, learned.seconds - (time.monotonic() - began))
        cache.remember(run, runner.spec, learned.bot)
    # Practice reaches what random play does not, so its errors are followed up with the rest.
    practice = Totals(examples=Totals.load(learned.totals).examples)
    lineup = Lineup([], [LEARNED])
    runner.played[PRACTICE.number] = Played(PRACTICE.number, lineup, practice, learned.games)
    return learned


def practise(
    runner: Runner, ways: Ways | None, seconds: float | None, start: BotFile | None = None
) -> Learned | None:
    """A bot that has played with every card, which the run stores, or else a note on why not."""
    run, spec = runner.run, runner.spec

    def train() -> Learned | str | None:
        from kibitz.simulate.learning.learner import Budget, Learner  # NumPy is slow to import

        if runner.stopped:
            return None
        try:
            odds = Odds(ways, _PICKS_IN_PRACTICE, 0.0) if ways else None
            decks = ways.decks if ways else None
            varied = run.worker.call(with_random_decks, spec, decks) if decks else spec
            first, began = start or cache.last_bot(run, spec), time.monotonic()
            learner = Learner(run, varied, runner.options.seed, first, odds)
            runner.clock.loading += time.monotonic() - began
            return learner.learn(
                Budget(None, seconds, until_flat=not runner.options.minutes),
                lambda doing, games, _: runner.show(doing, runner.games + games),
            )
        except GaveUpError:
            raise
        except InputError as error:
            return str(error)

    learned = runner.decide(_STORED_BOT, train, Learned | str | None)  # type: ignore[arg-type]
    if isinstance(learned, str) and (note := f"No bot was trained. {learned}") not in run.notes:
        run.notes.append(note)
    return learned if isinstance(learned, Learned) else None


def stored_bot(store: Store, run: int) -> Learned | None:
    """The bot that a playtest trained, if it did."""
    data = store.decided(run, decision_key(_STORED_BOT))
    return from_data(data, Learned) if isinstance(data, dict) else None


def practised_tags(learned: Learned) -> list[str]:
    """Those that it has used in enough games to be trusted with them."""
    uses = Totals.load(learned.totals).counted("used")
    fewest = max(_FEWEST_USES * learned.games / learned.bot.games, 3)  # earlier practice counts too
    return [tag for (tag,), games in uses.items() if games >= fewest]


def find_strongest(
    runner: Runner, learned: Learned, baseline: Played, search: Played | None
) -> Player:
    """Watch the learned bot, and set it against the other players."""
    bot = lineup_of(learned)
    games = WatchedGames(*runner.job(WATCHED.number, bot))
    watched = runner.play(
        WATCHED.number, "watching the bot", games, _CONTEST_GAMES, _seconds(runner, WATCHED)
    )
    alone = _score_alone(runner, watched)
    if runner.facts.side_count == 1 and learned.curve and (not alone or alone.games < _FEWEST_SEEN):
        alone = learned.curve[-1].score  # the game is slow, so its last practice has to tell
    own = [*runner.info.own_bots, *runner.info.personalities]
    rivals = ["random", *([search.lineup.who] if search else []), *own[:1]]
    contests = [*_contests(runner, bot, rivals)]
    name = runner.decide("strongest", lambda: _strongest(contests, alone), str)
    if name == LEARNED and not runner.options.recheck:  # it lives to see late cards
        search_for_combos(runner, baseline, lineup_of(learned, samples=1), SKILLED_SEARCH)
    figures = learned.bot.games, learned.improving, learned.curve, contests, alone
    return Player(name, baseline.phase, *figures, habits_of(watched.totals), [])


def weigh_cards(
    runner: Runner,
    learned: Learned,
    player: Player,
    baseline: Played,
    ways: Ways,
    in_random_play: Study | LotStudy | None,
) -> LotStudy | None:
    """Games with lots, by the strongest player that is quick enough.

    If no player even seems to beat random play, that has the time, and goes on with any bans.
    """
    options = runner.options
    seconds = runner.seconds(LOTS, 0.7 if options.goals else 1) or 0.0
    leads = [lead_over(each, player.learned_alone) for each in player.contests[:1]]
    seems_better = any(sum(lead) / 2 < -_SEEMS_BETTER for lead in leads)  # random play is first
    if player.name == "random" and not seems_better and isinstance(in_random_play, Study):
        in_random_play.play_on(seconds if options.minutes else min(seconds, _MOST_SECONDS[SKILLED]))
        return None
    contests = [runner.played.get(CONTESTS.number + part) for part in range(3)]
    speed = max((c.speed for c in contests if c and c.lineup.names[0] == player.name), default=0)
    is_quick = runner.decide("is quick", lambda: speed * seconds > 2 * _FEWEST_LOT_GAMES, bool)
    flags = in_random_play.effects().tags if in_random_play else []
    suspects = [each.tag for each in flags if each.verdict in FLAGGED][:3]
    holders = find_holders(runner, baseline, _FEWEST_LOT_GAMES, seconds)
    study = LotStudy(runner, Lineup.of([player.name]), ways, holders, suspects=suspects)
    if player.name == LEARNED or (seems_better and (player.name == "random" or not is_quick)):
        skill = handicap(runner, learned, player.learned_alone)
        study.lineup, study.practised = lineup_of(learned, 1, skill), practised_tags(learned)
        study.usual, study.skill = None if skill else player.learned_alone, skill
        runner.run.notes += [HANDICAPPED] * bool(skill and HANDICAPPED not in runner.run.notes)
    elif runner.facts.side_count == 1:
        study.usual = next((e.score for e in player.contests if e.bot == player.name), None)
    return study.play(UNLIMITED, seconds, _FINEST if options.minutes else _PRECISION)


def measure_play(
    runner: Runner, learned: Learned, player: Player, search: Played | None, lots: LotStudy | None
) -> tuple[Player, Played | None]:
    """Play a stage with the strongest player, unless that is random play."""
    stage, name = None, player.name
    if name != "random":
        phase, lineup = SKILLED, lineup_of(learned) if name == LEARNED else Lineup.of([name])
        is_open = runner.options.minutes or runner.options.goals
        seconds = _seconds(runner, SKILLED) or 0.0
        if search and name == search.lineup.who:  # its stage goes on
            phase = SKILLED._replace(number=search.phase)
            seconds += runner.decide("seconds of search", lambda: search.seconds, float)
        stage = runner.play_stage(phase, lineup, seconds, UNLIMITED if is_open else _SETTLED_GAMES)
        player = dataclasses.replace(player, stage=stage.phase)
        if lots and lots.lineup.who == name and not lots.skill:
            earlier = [runner.played[WATCHED.number]] * (name == LEARNED)
            lots.usual = _score_alone(runner, stage, *earlier) or lots.usual
    seen = Totals()
    for each in [runner.played[WATCHED.number], *(lots.rounds if lots else ())]:
        seen.counts.update(each.totals.counts if each.lineup.who == LEARNED else {})
    player = dataclasses.replace(player, runs=solo_runs_of(seen, runner.facts.tables))
    player.remarks[:] = remarks_on(player)
    return player, stage


def lineup_of(learned: Learned, samples: int | None = None, skill: float | None = None) -> Lineup:
    """With 1 for `samples` it is about twice as quick, and a little weaker."""
    return Lineup([learned.for_measuring(cache.file_of(learned.bot), samples, skill)], [LEARNED])


def _score_alone(runner: Runner, *phases: Played) -> Estimate | None:
    scores = sum((each.totals.figures.get(("score", 0), Moments()) for each in phases), Moments())
    return share_estimate(scores, 0.95) if scores.count and runner.facts.side_count == 1 else None


def _seconds(runner: Runner, phase: Phase) -> float | None:
    scale = _LESS_WITH_CARDS.get(phase, 1.0) if runner.info.has_tags else 1.0
    seconds = runner.seconds(phase, scale)
    is_open = runner.options.minutes or (phase == SKILLED and runner.options.goals)
    return seconds if is_open else min(seconds or 0, _MOST_SECONDS[phase] * scale)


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
