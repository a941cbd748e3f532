"""The figures that a playtest reports for one stage, and how they follow from its totals."""

from collections import defaultdict
from dataclasses import dataclass, field

from kibitz.simulate.run import Played
from kibitz.simulate.totals import Key, Totals
from kibitz.stats import Estimate, Moments, bounded_interval, mean_interval, share_estimate


@dataclass(frozen=True)
class Spread(Estimate):
    """An estimate, with the least and the greatest value seen."""

    least: float
    most: float


@dataclass(frozen=True)
class SeatFigures:
    """How one seat did. `low` and `high` are around `score`."""

    seat: int
    games: int
    win_rate: float
    draw_rate: float
    score: float
    low: float
    high: float


@dataclass(frozen=True)
class TagFigures:
    """How often a tag was on offer, was used by an action, and happened as an event."""

    offered: int
    used: int
    happened: int
    games_offered: int
    games_used: int
    games_happened: int
    use_rate: Estimate | None
    """The share of the games that offered it in which it was used."""


@dataclass(frozen=True)
class ResultFigures:
    """The results that observers or trackers stored under one name."""

    count: int
    fields: dict[str, Spread]
    """Each numeric field, averaged within each root game first."""


@dataclass(frozen=True)
class GameFigures:
    """The length and the metrics of some of a stage's games."""

    length: Spread
    metrics: dict[str, Spread]
    labels: dict[str, dict[str, Estimate]]


@dataclass(frozen=True)
class RoleFigures:
    """A role's score from each seat, the games that had it, and the games that it won."""

    seats: dict[int, Estimate]
    played: GameFigures | None
    won: GameFigures | None


@dataclass(frozen=True)
class StageFigures:
    """The figures for one set of bots or testers. Games that end in an error stay out of them."""

    number: int
    title: str
    players: list[str]
    explores: bool
    games: int
    failed: int
    seats: list[SeatFigures]
    draws: Estimate | None
    length: Spread | None
    """In actions."""
    lengths: dict[int, int]
    """How many games had each length."""
    bots: dict[str, Estimate]
    """Each bot's score, if there are several."""
    roles: dict[str, Estimate]
    matchups: dict[str, dict[str, Estimate]]
    """A role's score in the games that had another as a rival."""
    tags: dict[str, TagFigures]
    metrics: dict[str, Spread]
    labels: dict[str, dict[str, Estimate]]
    """For each metric that is a label, the share of games that had each value."""
    results: dict[str, ResultFigures]
    by_role: dict[str, RoleFigures]
    alliances: dict[str, dict[str, Estimate]] = field(default_factory=dict)
    """A role's score in the games that had another on its own side."""


def figures_of(stage: Played, confidence: float) -> StageFigures:
    """Every figure of a stage, with intervals at this confidence."""
    totals, lineup = stage.totals, stage.lineup

    def share(samples: Moments) -> Estimate:
        return share_estimate(samples, confidence)

    def shares(*prefix: str) -> dict[str, Estimate]:
        return {name: share(samples) for (name,), samples in totals.family(*prefix).items()}

    def spread(*key: str) -> Spread:
        samples = totals.figures[key]
        low, high = mean_interval(samples, confidence) or (None, None)
        return Spread(samples.count, samples.mean, low, high, *totals.extremes[key])

    def spreads(*prefix: str) -> dict[str, Spread]:
        return {name: spread(*prefix, name) for (name,) in totals.family(*prefix)}

    def labels(*prefix: str) -> dict[str, dict[str, Estimate]]:
        return {
            metric: {
                label: share(Moments(every.count, some.total, some.squares))
                for (label,), some in totals.family(*prefix, "label", metric).items()
            }
            for (metric,), every in totals.family(*prefix, "labelled").items()
        }

    def games_of(*prefix: str) -> GameFigures | None:
        if (*prefix, "length") not in totals.figures:
            return None
        return GameFigures(spread(*prefix, "length"), spreads(*prefix, "metric"), labels(*prefix))

    def of_role(role: str) -> RoleFigures:
        seats = {seat: share(each) for (seat,), each in totals.family("role in seat", role).items()}
        return RoleFigures(seats, games_of("played", role), games_of("won", role))

    def pairs(*names: str) -> dict[str, dict[str, Estimate]]:
        found: dict[str, dict[str, Estimate]] = defaultdict(dict)
        for name in names:
            for (role, other), samples in totals.family(name).items():
                found[role][other] = share(samples)
        return dict(found)

    # Seats that win and lose together are allies, even if the game has no `teams` to say so.
    together = totals.scores_alike and any(each.scatter for each in totals.family("score").values())
    finished = ("length",) in totals.figures
    return StageFigures(
        number=stage.phase,
        title=lineup.title,
        players=lineup.names,
        explores=bool(lineup.branching),
        games=totals.counts["games",],
        failed=totals.counts["failed",],
        seats=[_seat(totals, seat, confidence) for (seat,) in totals.family("score")],
        draws=share(totals.figures["draw",]) if finished else None,
        length=spread("length") if finished else None,
        lengths=totals.lengths,
        bots=shares("bot"),
        roles=shares("role"),
        matchups={} if together else pairs("matchup"),
        alliances=pairs("alliance", "matchup") if together else pairs("alliance"),
        tags={tag: _tag(totals, tag, confidence) for tag, _, _ in totals.counted("tag")},
        metrics=spreads("metric"),
        labels=labels(),
        results={
            name: ResultFigures(count, spreads("result", name))
            for (name,), count in totals.counted("result").items()
        },
        by_role={role: of_role(role) for (role,) in totals.family("role")},
    )


def _seat(totals: Totals, seat: int, confidence: float) -> SeatFigures:
    score, wins, draws = (
        totals.figures[key] for key in (("score", seat), ("win", seat), ("draw",))
    )
    low, high = bounded_interval(score, confidence)
    return SeatFigures(seat, score.count, wins.mean, draws.mean, score.mean, low, high)


def _tag(totals: Totals, tag: str, confidence: float) -> TagFigures:
    def counts(measure: str) -> list[int]:
        keys: list[Key] = [("tag", tag, name, measure) for name in ("offered", "used", "happened")]
        return [totals.counts[key] for key in keys]

    (offered, used, happened), games = counts("times"), counts("games")
    rate = None
    if games[0]:
        rate = share_estimate(Moments.of_share(min(games[1], games[0]), games[0]), confidence)
    return TagFigures(offered, used, happened, games[0], games[1], games[2], rate)
