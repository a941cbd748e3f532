"""Which lines under a table's header are rows, and which are headings, comments or sums.

A line that is nothing but a name may be a heading, or a row that nobody has filled in. Where the
table gives no sign of which, it is refused.
"""

import itertools
import re
from dataclasses import dataclass

from kibitz.formats.cells import plain_number
from kibitz.formats.sheets import Merged

_MARKED = re.compile(
    r"""(\#+\ |//).* | [-=_*~`\#\u2010-\u2015]{3,} | .+: | \[.+\]
    | ([-=*~\#<>\u2010-\u2015])(\2.+|\ .+\ \2)""",
    re.VERBOSE,
)
_NUMBERED_NAME = re.compile(r"# \d+ \w.*")
_GROUP = re.compile(r"(?i).*[^\Wsu]s|(set|act|tier|part|chapter|section|expansion) \w+")
_SUM = r"(grand |sub-? ?)?totals?|totale|totaal|sum|summe|gesamt|average|avg|mean|итого|合計"
_ONLY_SUM, _HOLDS_SUM = re.compile(rf"(?i)({_SUM})\W*"), re.compile(rf"(?i)\b({_SUM})\b")
_LONGEST_NAME = 5
"""Words. A longer text at the foot of a table reads as a note."""

_HOW_TO_SKIP = "start the line with //"


@dataclass(frozen=True)
class Entry:
    """A line under the header."""

    number: int
    cells: list[str]
    texts: dict[str, str]
    """The cells that belong to fields."""
    name: str
    remark: bool
    """It is a line of text that starts with "# "."""

    @property
    def filled(self) -> list[str]:
        """The cells that hold anything."""
        return [cell for cell in self.cells if cell]

    @property
    def is_lone(self) -> bool:
        """Whether it is one text, where a name or a heading would stand."""
        text, *others = self.filled
        return not others and (text == self.name or (text == self.cells[0] and not text.isdigit()))


class UnclearLineError(ValueError):
    """A line that could be a row or not."""

    def __init__(self, entry: Entry, problem: str) -> None:
        super().__init__(problem)
        self.number = entry.number


@dataclass(frozen=True)
class Layout:
    """What a table's header and fields say about its lines."""

    width: int
    """The number of cells in the header."""
    columns: int
    """How many of those belong to fields."""
    numeric: frozenset[str]
    name_suffices: bool
    """Whether every field but the name can be empty."""

    def sorted_out(self, entries: list[Entry]) -> tuple[list[Entry], list[str]]:
        """The rows, and the headings that were skipped although nothing marks them as such."""
        lines = [entry for entry in entries if not self._is_marked(entry)]
        under_heading = bool(lines) and lines[0] is not entries[0]
        headings = self._headings(lines, under_heading) if self.columns > 1 else {}
        rows = [entry for entry in lines if entry.number not in headings]
        self._refuse_sums(rows)
        return rows, [*headings.values()]

    def _is_marked(self, entry: Entry) -> bool:
        first = entry.filled[0]
        if first.startswith("//"):
            return True
        has_numbers = any(
            plain_number(entry.texts.get(name, "")) is not None for name in self.numeric
        )
        whole = len(entry.cells) >= self.width
        if first == entry.name and _NUMBERED_NAME.fullmatch(first) and (has_numbers or whole):
            return False
        if entry.remark:
            if has_numbers or (whole and len(entry.filled) > 1 and not self.numeric):
                raise UnclearLineError(
                    entry,
                    f"'{first}' could be a row or a comment. To keep it, put the name in quotes "
                    f"or drop the space after #. To skip it, {_HOW_TO_SKIP}.",
                )
            return True
        if self.columns == 1 or sum(map(bool, entry.texts.values())) > 1:
            return False
        if not any(entry.texts.values()):  # a note beside the table, or a row that lost its cells
            return len(entry.filled) == 1 and plain_number(first) is None
        spans = entry.is_lone and any(isinstance(cell, Merged) for cell in entry.cells)
        return spans or bool(_MARKED.fullmatch(first))

    def _headings(self, lines: list[Entry], under_heading: bool) -> dict[int, str]:
        """The unmarked headings, by their line's number."""
        lone = [at for at, entry in enumerate(lines) if entry.is_lone]
        leading = {at for at in lone if at + 1 < len(lines) and not lines[at + 1].is_lone}
        apart = {at for at in range(1, len(lines)) if lines[at].number > lines[at - 1].number + 1}
        if any(not lines[at].is_lone for at in apart):
            apart = set()  # rows too have gaps between them, or cells of several lines
        shouting = all(entry.name.isupper() for entry in lines if not entry.is_lone)
        hinted = {at for at in lone if at in apart or _is_title(lines[at].filled[0], shouting)}
        headings = {}
        for at in lone:
            entry, text = lines[at], lines[at].filled[0]
            if text != entry.name:
                skipped, unclear = True, False
            elif not self.name_suffices:
                skipped = at in leading and (under_heading or lone[0] == 0 or at in hinted)
                unclear = False  # its empty cells are an error already
            else:
                in_sections = lone[0] == 0 and len(leading) == len(lone) > 1
                wide = self.columns > 2
                skipped = in_sections and wide and len(hinted) == len(lone)
                at_foot = at == len(lines) - 1 and (at in apart or text.count(" ") >= _LONGEST_NAME)
                may_lead = at in leading and at in hinted and (wide or at == 0 or in_sections)
                unclear = (in_sections and wide) or may_lead or at_foot
            if skipped:
                headings[entry.number] = text
            elif unclear:
                raise UnclearLineError(
                    entry,
                    f"'{text}' could be a row or a heading. To keep it, put - in an empty cell. "
                    f"To skip it, {_HOW_TO_SKIP}.",
                )
        return headings

    def _refuse_sums(self, rows: list[Entry]) -> None:
        for at, entry in enumerate(rows):
            if not _HOLDS_SUM.search(entry.name):
                continue
            if entry is rows[-1] and _ONLY_SUM.fullmatch(entry.name):
                advice = "Delete it, or if it is a row, move it up."
            elif self._adds_up(entry, rows[:at]):
                advice = "Delete it, or if it is a row, move it to the top."
            else:
                continue
            raise UnclearLineError(entry, f"this looks like a sum. {advice}")

    def _adds_up(self, entry: Entry, above: list[Entry]) -> bool:
        """Whether each of its numbers is the sum of the same two or more rows just above it."""
        spans: set[int] | None = None
        for name in self.numeric:
            if total := plain_number(entry.texts.get(name, "")):
                numbers = (plain_number(row.texts.get(name, "")) or 0 for row in reversed(above))
                sums = enumerate(itertools.accumulate(numbers), start=1)
                fitting = {count for count, each in sums if count > 1 and each == total}
                spans = fitting if spans is None else spans & fitting
        return bool(spans)


def _is_title(text: str, shouting: bool) -> bool:
    """Whether it is a plural, a numbered part, or in capitals where the rows' names are not."""
    return bool(_GROUP.fullmatch(text)) or (text.isupper() and len(text) > 3 and not shouting)
