"""The game as a whole: skill, simple strategies, openings, choices, leads and play time."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

from kibitz.jobs.playtest.evidence import Evidence
from kibitz.simulate.run import Played
from kibitz.simulate.totals import Totals
from kibitz.stats import Estimate, Moments, mean_interval, share_estimate

_FEWEST_GAMES = 10
_CLEAR_OPENING, _SAME_OPENING = 0.05, 0.95


@dataclass(frozen=True)
class Rung:
    """One bot's score, against a rival unless the game has only one side."""

    bot: str
    rival: str | None
    score: Estimate
    even: float | None
    """The score that the two would have if they were equals."""


@dataclass(frozen=True)
class Character:
    """What kind of game it is. No finding rests on this."""

    bot: str
    """Who played the games behind `openings` and the figures after it."""
    ladder: list[Rung]
    habits: list[Rung]
    openings: dict[str, Estimate]
    """The opener's score by first choice, if that is always among the same actions."""
    forced: Estimate | None
    """The share of decisions with one action. In `idle` ones, all give the same position."""
    idle: Estimate | None
    lead_changes: Estimate | None
    comebacks: Estimate | None
    """The share of games whose winner was behind at half time."""
    features: dict[str, dict[str, list[float]]]
    """Each one's mean at evenly spaced points of a game, for "winners" and for "others"."""
    traced: int
    minutes: float | None
    remarks: list[str]


def rung_of(played: Played, confidence: float) -> Rung | None:
    """The first bot's result, if enough games finished."""
    totals, names = played.totals, played.lineup.names
    rivals = len(names) > 1
    scores = [totals.figures.get(("bot", name) if rivals else ("score", 0)) for name in names]
    if not scores[0] or not scores[-1] or scores[0].count < _FEWEST_GAMES:
        return None
    even = (scores[0].mean + scores[-1].mean) / 2 if rivals else None
    rival = names[1] if rivals else None
    return Rung(names[0], rival, share_estimate(scores[0], confidence), even)


def lead_over(rung: Rung, alone: Estimate | None) -> tuple[float, float]:
    """The range of a bot's lead over an even share or, in a game of one side, over `alone`."""
    base = Estimate(0, rung.even, rung.even, rung.even) if rung.even is not None else alone
    if base is None:
        return -1.0, 1.0
    lead, reach = rung.score.mean - base.mean, (rung.score.reach**2 + base.reach**2) ** 0.5
    return lead - reach, lead + reach


def character_of(
    evidence: Evidence, seconds_an_action: float, confidence: float
) -> Character | None:
    """The figures and remarks, if anything was observed."""
    from kibitz.jobs.playtest.leads import course_of  # NumPy is slow to import

    def share(samples: Moments | None) -> Estimate | None:
        return share_estimate(samples, confidence) if samples else None

    def rungs(played: list[Played]) -> list[Rung]:
        return [*filter(None, (rung_of(each, confidence) for each in played))]

    ladder, habits = rungs(evidence.ladder), rungs(evidence.habits)
    seen, bot = (
        (traced.totals, traced.lineup.who) if (traced := evidence.traced) else (Totals(), "")
    )
    forced, idle = share(seen.figures.get(("forced",))), share(seen.figures.get(("idle",)))
    timed = [each for each in evidence.judged if ("length",) in each.totals.figures]
    if not (timed and (forced or ladder)):
        return None
    traces, sides = (
        sorted(seen.traces, key=lambda each: each.game),
        evidence.survey.sides(evidence.info.players),
    )
    course, firsts = course_of(traces, sides), seen.family("opening")
    if sum(each.count for each in firsts.values()) < _SAME_OPENING * (
        forced.games if forced else 0
    ):
        firsts = {}
    changes = course.lead_changes and mean_interval(course.lead_changes, confidence)
    character = Character(
        bot=bot,
        ladder=ladder,
        habits=habits,
        openings={text: share_estimate(each, confidence) for (text,), each in firsts.items()},
        forced=forced,
        idle=idle,
        lead_changes=Estimate(course.lead_changes.count, course.lead_changes.mean, *changes)
        if course.lead_changes and changes
        else None,
        comebacks=share(course.comebacks),
        features=course.features,
        traced=len(seen.traces),
        minutes=timed[-1].totals.figures["length",].mean * seconds_an_action / 60,
        remarks=[],
    )
    random = share(evidence.judged[0].totals.figures.get(("score", 0)))
    pace = f"as long as in {timed[-1].lineup.title}, at {seconds_an_action:g} seconds an action"
    character.remarks.extend(
        [
            *_on_skill(ladder, random),
            *_on_habits(habits, ladder, random),
            *_on_openings(firsts, bot, confidence),
            *_on_course(character),
            f"A game {pace}, would take people about {_duration(character.minutes or 0)}.",
        ]
    )
    return character


def _duration(minutes: float) -> str:
    return f"{60 * minutes:.0f} seconds" if minutes < 1.5 else f"{minutes:,.0f} minutes"


def _result(rung: Rung) -> str:
    against = f" against {rung.rival}" if rung.rival else ""
    span = f"likely {rung.score.low or 0:.0%} to {rung.score.high or 0:.0%}"
    bot = f'"{rung.bot}"' if " " in rung.bot else rung.bot
    return f"{bot} scores {rung.score.mean:.0%}{against} ({span})"


def _on_skill(ladder: list[Rung], random: Estimate | None) -> Iterator[str]:
    searches = [rung for rung in ladder if rung.bot.startswith("mcts")]
    below = [random, *(rung.score for rung in searches)]
    leads = [lead_over(rung, weaker) for rung, weaker in zip(searches, below, strict=False)]
    results = ", and ".join(map(_result, searches))
    if any(low > 0 for low, _ in leads):
        yield f"Skill matters: {results}."
    elif leads and all(high < _CLEAR_OPENING for _, high in leads):
        yield f"Skill seems not to matter: {results}."
    elif leads:
        yield f"There is not enough evidence on whether skill matters: {results}."


def _on_habits(habits: list[Rung], ladder: list[Rung], random: Estimate | None) -> Iterator[str]:
    """The last rung is the best of the others on fresh seeds, against the strongest search."""
    searches = [rung for rung in ladder if rung.bot.startswith("mcts")]
    if len(habits) < 2 or not searches or habits[-1].bot not in [h.bot for h in habits[:-1]]:
        return
    best, top = habits[-1], searches[-1]
    low, high = lead_over(best, top.score)
    result = _result(best) + ("" if best.rival else f", and {_result(top)}")
    if low > 0:
        yield f"One simple strategy beats a searching bot: {result}."
    elif high < 0:
        yield f"No simple strategy that was tried dominates. At best, {result}."
    else:
        yield f"There is not enough evidence on simple strategies. At best, {result}."


def _on_openings(firsts: dict[tuple[str], Moments], bot: str, confidence: float) -> Iterator[str]:
    corrected = 1 - (1 - confidence) / max(len(firsts), 1)
    scores = [(share_estimate(each, corrected), text) for (text,), each in firsts.items()]
    scores.sort(key=lambda entry: -entry[0].mean)
    for (best, text), (second, _) in itertools.islice(itertools.pairwise(scores), 1):
        gap = best.mean - second.mean
        if gap >= _CLEAR_OPENING and gap > (best.reach**2 + second.reach**2) ** 0.5:
            yield (
                f"One opening stands out: in {bot} play, {text} scores {best.mean:.0%} and the "
                f"next best {second.mean:.0%}."
            )


def _on_course(character: Character) -> Iterator[str]:
    forced, idle = character.forced, character.idle
    if forced:
        share = f"{forced.mean:.0%} of decisions have only one action"
        if idle and idle.mean >= 0.005:
            share += f", and in {idle.mean:.0%} all actions come to the same"
        yield f"In {character.bot} play, {share}."
    if character.lead_changes and character.comebacks:
        yield (
            f"The lead changes {character.lead_changes.mean:.1f} times a game, and "
            f"{character.comebacks.mean:.0%} of winners were behind at half time."
        )
