"""Plans the next round of a study from what the earlier ones showed. No verdict rests on this."""

import hashlib
import math
import statistics
from collections.abc import Mapping, Sequence

from kibitz.game.data import Model
from kibitz.jobs.playtest.tags.costs import Row
from kibitz.jobs.playtest.tags.effects import FLAGGED, MATTERS, Effect, Effects
from kibitz.jobs.playtest.tags.measures import EVERY_GAME, Holders, Sums, by_group

Ban = tuple[str, ...]
"""One tag, or a pair."""

_MOST_PAIRED, _MOST_SUSPECTS, _MOST_PAIRS = 32, 5, 3
_FEWEST_PEERS, _GAMES_A_PEER = 8, 80
_FEWEST_REPLAYS, _MOST_REPLAYS = 1.0, 8.0
"""Games with bans for each free game. They share its cost, but a rare tag needs many seeds."""
_STANDS_OUT, _INTERPLAY = 2.0, 2.8
"""In standard errors of the screening games."""


class Round(Model, frozen=True, rename={"bans": "arms", "plays_a_seed": "games_a_root"}):
    """One phase of a study, as runs store it. With no `bans`, it plays screening games."""

    max_actions: int
    bans: list[tuple[Ban, int]] = []
    """Each with the number of games, out of `EVERY_GAME`, in which it is tried."""
    screened: list[str] = []
    paired: list[str] = []
    """The tags whose interplay the screening games record."""
    plays_a_seed: float = 1.0


class Screen:
    """What the screening games, which ban tags at random, suggest about some tags."""

    def __init__(self, sums: Sums, tags: list[str], rows: Mapping[str, Row]) -> None:
        from kibitz.jobs.playtest.tags.fair_worth import fair_for_costs  # NumPy is slow to import

        self.tags, self._sums = tags, sums
        count, total, squares = (sums["screened", name] for name in ("count", "total", "squares"))
        self._mean = total / max(count, 1)
        self._spread = math.sqrt(max(squares / max(count, 1) - self._mean**2, 1))
        self.oddness: dict[str, float] = {}
        """How many standard errors each tag's worth is from what would be fair."""
        measured = {tag: worth for tag in tags if (worth := self._worth(tag))}
        for members in by_group(measured).values():
            worths, errors = zip(*(measured[tag] for tag in members), strict=True)
            fairs = fair_for_costs(worths, errors, [rows[tag].cost for tag in members])
            for tag, worth, error, fair in zip(members, worths, errors, fairs, strict=True):
                self.oddness[tag] = (worth - fair.nearest(worth)) / error if fair else 0

    def next_round(self, max_actions: int) -> Round:
        """More screening games, which pair the tags that stand out most."""
        paired = sorted(self.tags, key=lambda tag: -abs(self.oddness.get(tag, 0)))[:_MOST_PAIRED]
        return Round(max_actions, screened=self.tags, paired=sorted(paired))

    def likely_pairs(self) -> list[Ban]:
        """The pairs whose bans do not add up, likeliest first. Strong tags are the likelier."""
        signs: dict[Ban, float] = {}
        for key, squares in self._sums.items():
            if key[0] == "interplay" and key[3] == "squares":
                total, weight = (self._sums[*key[:3], name] for name in ("total", "weight"))
                errors = abs(total - self._mean * weight) / self._spread / math.sqrt(squares)
                strength = min(self.oddness.get(tag, 0) for tag in key[1:3])
                signs[key[1:3]] = errors + min(max(strength, -0.5), 2.0) - 0.5
        likely = [pair for pair, sign in signs.items() if sign > _INTERPLAY]
        likely.sort(key=lambda pair: (-signs[pair], pair))
        strongest = sorted(self.oddness, key=lambda tag: -self.oddness[tag])[:2]
        if len(strongest) == 2 and self.oddness[strongest[1]] > _STANDS_OUT:
            likely.insert(0, tuple(sorted(strongest)))
        return [*dict.fromkeys(likely)][:_MOST_PAIRS]

    def _worth(self, tag: str) -> tuple[float, float] | None:
        """The mean score with the tag allowed less that with it banned, and the error of that."""
        allowed, banned = (self._sums["screen", tag, ban, "count"] for ban in (0, 1))
        with_it, without = (self._sums["screen", tag, ban, "total"] for ban in (0, 1))
        if not (allowed and banned):
            return None
        error = self._spread * math.sqrt(1 / allowed + 1 / banned)
        return with_it / allowed - without / banned, error


def weigh_bans(
    screen: Screen, suspects: Sequence[Ban], so_far: Effects, holders: Holders, games: float
) -> dict[Ban, float]:
    """Each ban's part of the next round. `games` is about how many the study has in all.

    Most go to the `suspects`, and to the tags and pairs whose verdicts are in most doubt.
    """
    tags, oddness = screen.tags, screen.oddness
    effects = {effect.tag: effect for effect in so_far.tags}
    doubts = {tag: _doubt(effects.get(tag), oddness.get(tag, 0), so_far) for tag in tags}
    doubtful = sorted(filter(doubts.get, tags), key=lambda tag: -doubts[tag])[:_MOST_SUSPECTS]
    special: dict[Ban, float] = {(tag,): doubts[tag] for tag in doubtful}
    pairs = {tuple(pair.tags): pair for pair in so_far.pairs}
    special |= {ban: 0.6 for ban in screen.likely_pairs() if ban not in pairs}
    for ban, pair in pairs.items():
        stands_out = abs(pair.synergy.mean) > max(MATTERS, 0.75 * pair.synergy.reach)
        if pair.verdict != "neither" and stands_out:
            special[ban] = 1.0 if pair.verdict == "unsure" else 0.2
    special |= {ban: max(special.get(ban, 0), 0.7) for ban in suspects if {*ban} <= {*tags}}
    special |= {(tag,): special.get((tag,), 0.1) for ban in special for tag in ban}
    peers = tags if not oddness and are_few(tags, games) else _sample_of_peers(tags, games)
    # What is fair must be known about as well as a suspect's own worth.
    for_peers = max(1.3, 0.7 * sum(special.values()))
    weights: dict[Ban, float] = {(tag,): for_peers / len(peers) for tag in peers}
    for tag in doubtful:  # a role's own tags are few, so what is usual for them is the less sure
        alike = [each for each in peers if each != tag and holders.get(each) == holders.get(tag)]
        if 0 < len(alike) < len(peers) - 1 and (own := effects.get(tag)) and own.excess:
            moved = special[tag,] * (1 - (own.effect.reach / own.excess.reach) ** 2)
            special[tag,] -= moved
            weights |= {(each,): weights[each,] + moved / len(alike) for each in alike}
    return weights | {ban: weight + weights.get(ban, 0) for ban, weight in special.items()}


def round_of_bans(weights: dict[Ban, float], rates: dict[str, float], max_actions: int) -> Round:
    """A round that shares its games so. `rates` is how many replays a seed gives for each tag."""
    costs = {
        ban: max(sum(rates.get(tag, 0) for tag in ban) * (1.5 if len(ban) > 1 else 1), 1e-3)
        for ban in weights
    }
    wanted = {ban: weights[ban] * len(ban) / sum(weights.values()) for ban in weights}
    heaviest = [ban for ban in weights if weights[ban] >= max(weights.values()) / 2]
    replays = min(costs[ban] / wanted[ban] for ban in heaviest)
    replays = min(_MOST_REPLAYS, max(_FEWEST_REPLAYS, replays))
    shares = {ban: min(1, max(replays * wanted[ban] / costs[ban], 2 / EVERY_GAME)) for ban in costs}
    bans = [(ban, round(EVERY_GAME * shares[ban])) for ban in sorted(shares)]
    return Round(max_actions, bans, plays_a_seed=1 + sum(shares[ban] * costs[ban] for ban in costs))


def are_few(tags: list[str], games: float) -> bool:
    """Whether each can be banned in turn, with no screening games to say where to look."""
    return len(tags) <= min(_MOST_PAIRED, games / _GAMES_A_PEER * 2)


def _doubt(effect: Effect | None, oddness: float, so_far: Effects) -> float:
    """How much more games are likely to change a tag's verdict, from its screening and its bans."""
    if effect is None:
        return _suspicion(oddness)
    if effect.reason:
        return 0.0
    if effect.verdict in FLAGGED:
        return 0.15
    if not (excess := effect.excess):  # as yet too few games for a verdict
        peers = [each.effect.mean for each in so_far.tags if each.group == effect.group]
        errors = 2 * (effect.effect.mean - statistics.median(peers)) / effect.effect.reach
        return max(_suspicion(errors), _suspicion(oddness))
    furthest = math.copysign(1, oddness) * excess.mean + excess.reach
    from_screen = _suspicion(oddness) if furthest > 1.25 * MATTERS else 0.0
    if effect.verdict == "in line":
        return from_screen
    spread = excess.reach / 2
    chance = 1 - statistics.NormalDist(abs(excess.mean), spread).cdf(MATTERS)
    shrunk = 1 / (1 + (spread / MATTERS) ** 2)  # a wild estimate is mostly noise
    return max(chance**2 * shrunk * 1.5, from_screen)


def _suspicion(oddness: float) -> float:
    return min(1.0, abs(oddness) / 5) if abs(oddness) > _STANDS_OUT else 0.0


def _sample_of_peers(tags: list[str], games: float) -> list[str]:
    """All of each group's tags or, if that would leave each too few games, a fixed sample."""
    groups = by_group(sorted(tags, key=lambda tag: hashlib.sha256(tag.encode()).digest()))
    each = max(_FEWEST_PEERS, math.floor(games / 3 / _GAMES_A_PEER / len(groups)))
    return [tag for group in groups.values() for tag in group[:each]]
