"""What pages are made of: a panel is a chart with its table, a table alone, or some big numbers."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Self

THIN = 100
"""A figure that rests on fewer games than this is greyed out."""

_MOST_CHARTED = 40

Unit = Literal["share", "points", "number"]
"""A fraction as a percentage, a difference of fractions in points, or a plain number."""


def worded(value: float | None, unit: Unit = "number") -> str:
    """A figure, to as many digits as a designer needs."""
    if value is None:
        return ""
    if unit == "number":
        return f"{value:,.0f}" if 999.5 <= abs(value) < 1e15 else f"{value:.3g}"
    return f"{value:.1%}" if unit == "share" else f"{100 * value:+z.1f}"


def counted(count: int, noun: str = "game") -> str:
    """Such as "1 game" or "1,200 games"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


@dataclass(frozen=True)
class Cell:
    """A table's text, with the number that sorts it."""

    text: str
    order: float | None = None
    thin: bool = False
    link: str | None = None
    film: str | None = None
    """The replay that it opens, as `findings/0` or `deals/3`."""

    @classmethod
    def of(cls, value: Any, unit: Unit = "number", thin: bool = False) -> "Cell":
        """The cell for a text, a number or None."""
        if isinstance(value, Cell):
            return value
        if isinstance(value, bool) or not isinstance(value, int | float):
            return cls("" if value is None else str(value), thin=thin)
        exact = isinstance(value, int) and unit == "number"
        return cls(f"{value:,}" if exact else worded(value, unit), value, thin)


@dataclass(frozen=True)
class Table:
    """Rows of cells. Columns that are empty throughout are left out."""

    headings: list[str]
    rows: list[list[Cell]]

    @classmethod
    def of(cls, headings: Sequence[str], rows: Iterable[Iterable[Any]]) -> Self:
        """The table of these texts, numbers and cells."""
        cells = [[*map(Cell.of, row)] for row in rows]
        used = [at for at in range(len(headings)) if any(row[at].text for row in cells)]
        return cls([headings[at] for at in used], [[row[at] for at in used] for row in cells])

    def is_numeric(self, column: int) -> bool:
        """Whether a column sorts by its cells' numbers."""
        return any(row[column].order is not None for row in self.rows)


@dataclass(frozen=True)
class Mark:
    """One figure on a chart."""

    label: str
    value: float
    low: float | None = None
    high: float | None = None
    size: int | None = None
    """How many games or deals it rests on."""
    series: str = ""
    x: float | None = None
    usual: float | None = None
    """What to measure it against, where that differs from mark to mark."""
    tone: Literal["", "high", "low", "good", "ahead", "behind"] = ""
    """A colour in `static/style.css`, in place of its series' own."""
    note: str = ""
    hollow: bool = False
    """It cannot be judged, for the reason in its note."""

    @classmethod
    def of(cls, label: object, estimate: Mapping[str, Any], series: str = "", **more: Any) -> Self:
        """The mark for a stored estimate, whose value is its `mean` or its `score`."""
        value = estimate["mean"] if "mean" in estimate else estimate["score"]
        sure = estimate["low"], estimate["high"], estimate.get("games")
        return cls(str(label), value, *sure, series, **more)

    @property
    def thin(self) -> bool:
        """Whether it rests on too little to lean on."""
        return self.size is not None and self.size < THIN

    def span(self, unit: Unit) -> str:
        """Its likely range."""
        return "" if self.low is None else f"{worded(self.low, unit)} to {worded(self.high, unit)}"


@dataclass(frozen=True)
class Tile:
    """One big number."""

    label: str
    value: str
    note: str = ""
    thin: bool = False

    @classmethod
    def of(cls, mark: Mark, unit: Unit) -> Self:
        """The tile for a figure."""
        parts = [mark.span(unit) and f"likely {mark.span(unit)}", counted(mark.size or 0)]
        return cls(mark.label, worded(mark.value, unit), "\n".join(filter(None, parts)), mark.thin)


@dataclass(frozen=True)
class Chart:
    """Marks, and how `static/charts.js` should lay them out."""

    kind: Literal["ranges", "bars", "columns", "stacks", "lines", "scatter", "heat"]
    marks: list[Mark]
    unit: Unit
    names: tuple[str, str]
    """What the labels are, and what the values are."""
    series: str = "Bots"
    """What the series are."""
    reference: tuple[float, str] | None = None
    across: str = ""
    """What `x` is, if it is not the label."""
    noun: str = "game"

    @property
    def labels(self) -> list[str]:
        """Those that are drawn. Of a long ranking, they are its two ends."""
        every, half = [*dict.fromkeys(mark.label for mark in self.marks)], _MOST_CHARTED // 2
        cut = self.kind in ("ranges", "bars") and len(every) > _MOST_CHARTED
        return every[:half] + every[-half:] if cut else every

    def sample(self) -> str:
        """How much it rests on."""
        sizes = [mark.size for mark in self.marks if mark.size is not None]
        least, most = min(sizes, default=0), max(sizes, default=0)
        spread = f"{least:,} to {counted(most, self.noun)} each"
        parts = ["" if not sizes else counted(most, self.noun) if least == most else spread]
        if any(mark.thin for mark in self.marks):
            parts.append(f"Grey means fewer than {THIN}, too few to lean on")
        if len(self.labels) < len({mark.label for mark in self.marks}):
            parts.append(f"Only the first and last {_MOST_CHARTED // 2} are drawn")
        return ". ".join(filter(None, parts))

    def table(self) -> Table:
        """Every mark as a row."""
        several = len({mark.series for mark in self.marks}) > 1

        def row(mark: Mark) -> Iterable[Cell]:
            yield Cell(mark.label, None if self.across else mark.x, mark.thin)
            yield from (
                Cell.of(v, thin=mark.thin) for v in (mark.series * several, self.across and mark.x)
            )
            yield Cell.of(float(mark.value), self.unit, mark.thin)
            yield Cell(mark.span(self.unit), mark.low, mark.thin)
            yield Cell.of(mark.usual, self.unit, mark.thin)
            yield from (Cell.of(value, thin=mark.thin) for value in (mark.size, mark.note))

        label, value = self.names
        headings = [label, self.series, self.across, value, "Likely range", "Usual"]
        return Table.of([*headings, f"{self.noun.capitalize()}s", ""], map(row, self.marks))

    def to_json(self) -> dict[str, Any]:
        """What the browser draws."""

        def tip(mark: Mark) -> list[str]:
            name = " against " if self.kind == "heat" else ", "
            lines = [name.join(filter(None, (mark.label, mark.series))), mark.note]
            lines += [f"{self.names[1]}: {worded(mark.value, self.unit)}"]
            lines += [mark.span(self.unit) and f"Likely {mark.span(self.unit)}"]
            return [*filter(None, lines), *([counted(mark.size, self.noun)] if mark.size else [])]

        labels = self.labels
        drawn = set(labels)
        marks = [vars(m) | {"thin": m.thin, "tip": tip(m)} for m in self.marks if m.label in drawn]
        return vars(self) | {"labels": labels, "marks": marks}


@dataclass
class Panel:
    """A titled box. `bot` and `role` are the filter's values that show it, or None for any."""

    title: str
    about: str
    content: Chart | Table | list[Tile]
    sample: str = ""
    wide: bool = False
    bot: str | None = None
    role: str | None = None
    remarks: list[str] = field(default_factory=list)
    """Lines under a chart."""

    @property
    def kind(self) -> str:
        """Which of the three it holds."""
        return {Chart: "chart", Table: "table", list: "tiles"}[type(self.content)]

    def __bool__(self) -> bool:
        if isinstance(self.content, Chart):
            return bool(self.content.marks)
        return bool(self.content.rows if isinstance(self.content, Table) else self.content)


@dataclass
class View:
    """The body of a page: panels by section, and what its filters offer."""

    headline: str = ""
    tone: Literal["good", "warning", "error", ""] = ""
    detail: str = ""
    """A second line, for the list of runs."""
    remarks: list[str] = field(default_factory=list)
    sections: dict[str, list[Panel]] = field(default_factory=dict)
    links: dict[str, str] = field(default_factory=dict)
    """The sections whose figures can be charted further, and where."""
    bots: list[str] = field(default_factory=list)
    roles: list[str] = field(default_factory=list)

    def add(self, section: str, panels: Iterable[Panel], **filters: str | None) -> None:
        """Add those of the panels that have something to show."""
        for panel in filter(None, panels):
            vars(panel).update(filters)
            self.sections.setdefault(section, []).append(panel)
