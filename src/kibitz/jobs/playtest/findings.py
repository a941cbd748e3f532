"""The warnings of a playtest. `docs/verdicts.md` gives the reasoning.

To add a kind, write a function that takes the `Evidence` and yields findings, and list it in
`FINDERS`. Its message says what is wrong, how sure Kibitz is, and what to do next.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from kibitz.game.findings import Edit, Finding
from kibitz.jobs.playtest.advantages import advantages
from kibitz.jobs.playtest.evidence import Evidence
from kibitz.jobs.playtest.tags.effects import FLAGGED, Effect, Effects
from kibitz.jobs.playtest.tags.fixes import advice_on
from kibitz.jobs.playtest.tags.tier_list import VERDICT_WORDS
from kibitz.stats import Estimate

_WHAT_IS_WORTH = {"played": "it", "picked": "taking it", "built": "having it in the deck"}
_TOO_VAGUE = 0.25
"""A worth whose interval reaches this far is not worth quoting."""
_FEWEST_GAMES, _SURE_OF_COVERAGE = 30, 1000


def points(estimate: Estimate) -> str:
    """Such as "8.1 points (likely 6.0 to 10.2)"."""
    mean, reach = 100 * estimate.mean, 100 * estimate.reach
    return f"{mean:.1f} points (likely {mean - reach:.1f} to {mean + reach:.1f})"


def unbalanced_tags(evidence: Evidence) -> Iterator[Finding]:
    """One finding for each tag that any bot shows to be too strong or weak, the worst first."""
    for kind in FLAGGED:
        first_seen: dict[str, tuple[Effect, Effects]] = {}
        for study in evidence.effects:
            for effect in study.tags if kind == "overpowered" else reversed(study.tags):
                if effect.verdict == kind:
                    first_seen.setdefault(effect.tag, (effect, study))
        for tag, (effect, study) in first_seen.items():
            problem, games, advice, fixes = _explain(effect, study, evidence)
            sure = f"That rests on {games:,} games, so it is unlikely to be luck."
            others = [other for other in evidence.effects if other is not study]
            opinions = [words for other in others for words in _second_opinion(effect, other)]
            message = " ".join([problem, sure, *opinions, advice])
            yield Finding(kind=kind, severity="warning", subject=tag, message=message, fixes=fixes)


def _explain(
    effect: Effect, study: Effects, evidence: Evidence
) -> tuple[str, int, str, tuple[Edit, ...]]:
    """What is wrong with a tag, how many games show that, and what to do."""
    tag, setting = effect.tag, f"In {study.bot} play"
    for pair in (pair for pair in study.pairs if pair.is_flagged and tag in pair.tags):
        other = " and ".join(each for each in pair.tags if each != tag)
        if pair.verdict == "combination":
            problem = (
                f"{tag} is too strong together with {other}. {setting} the "
                f"{'three' if pair.tags[2:] else 'two'} are worth {points(pair.synergy)} more "
                "together than apart."
            )
            return (
                problem,
                pair.synergy.games,
                "Weaken what they do together, or make it rarer.",
                (),
            )
        alone = pair.alone[pair.tags.index(tag)]
        problem = (
            f"{tag} is too strong, and {other} hides that by standing in for it. {setting} it is "
            f"worth {points(alone)} to a player without {other}."
        )
        return problem, alone.games, "Weaken both, since either can do the other's job.", ()
    cost = f"{effect.cost:g}" if isinstance(effect.cost, float) else effect.cost
    peers = "in its group" if cost is None else f"for {effect.cost_column} {cost}"
    worth, usual, gap = points(effect.effect), effect.usual or 0, ""
    if effect.excess and abs(effect.effect.mean - usual) < effect.effect.reach:
        # All worths may be off by one factor. That widens each one's interval, but hides no gap.
        worth = f"about {100 * effect.effect.mean:.1f} points"
        gap = f" The difference is {points(effect.excess)}."
    problem = (
        f"{tag} is {VERDICT_WORDS[effect.verdict]}. {setting} {_WHAT_IS_WORTH[effect.way]} is "
        f"worth {worth}, where {100 * usual:z.1f} is usual {peers}.{gap}"
    )
    return (
        problem,
        effect.effect.games,
        *advice_on(effect, study, evidence.facts.tables, evidence.facts.files),
    )


def _second_opinion(effect: Effect, study: Effects) -> Iterator[str]:
    """What other bots make of a flagged tag."""
    for other in study.tags:
        if (other.tag, other.way) == (effect.tag, effect.way) and other.effect.reach < _TOO_VAGUE:
            worth, setting = f"it is worth {points(other.effect)}", f"{study.bot} play"
            gap = abs(other.effect.mean - effect.effect.mean)
            is_close = gap <= math.hypot(other.effect.reach, effect.effect.reach)
            leans_alike = other.tier == ("A" if effect.verdict == "overpowered" else "C")
            if other.verdict == effect.verdict:
                yield f"It holds in {setting} too, where {worth}."
            elif is_close or (other.verdict == "unsure" and leans_alike):
                yield f"In {setting} {worth}."
            elif other.verdict != "unsure":
                yield f"In {setting} it is {VERDICT_WORDS[other.verdict]} instead: {worth}."
            else:
                yield f"It depends on who plays, though: in {setting} {worth}."


def unreachable(evidence: Evidence) -> Iterator[Finding]:
    """A finding for each tag of the catalog that never came up, if enough games finished."""
    tags, games, enough = unseen_tags(evidence)
    for tag in tags if enough else ():
        message = (
            f"{tag} was never on offer and never happened. After {games:,} games, it is either "
            "very rare or impossible. Check the rule that should bring it into play."
        )
        yield Finding(kind="unreachable", severity="warning", subject=tag, message=message)


def unseen_tags(evidence: Evidence) -> tuple[list[str], int, bool]:
    """The tags that never came up, the games that finished, and whether those are enough."""
    seen, catalog = Counter[str](), evidence.facts.catalog
    for stage in evidence.figures:
        for name, tag in stage.tags.items():
            seen[name] = max(seen[name], tag.games_offered, tag.games_used, tag.games_happened)
    games = sum(stage.games - stage.failed for stage in evidence.figures)
    # Tags that only just turned up mean that more games would still find others.
    still_finding = any(0 < seen[tag] < 5 for tag in catalog)
    enough = games >= (_SURE_OF_COVERAGE if still_finding else _FEWEST_GAMES)
    return [tag for tag in catalog if tag not in seen], games, enough


def hidden_information(evidence: Evidence) -> Iterable[Finding]:
    """A game that may have secrets, and does not say."""
    secrets = evidence.feasible.secrets
    return secrets.findings() if secrets else ()


FINDERS: list[Callable[[Evidence], Iterable[Finding]]] = [
    unbalanced_tags,
    advantages,
    unreachable,
    hidden_information,
]
"""Their findings follow the errors, in this order."""
