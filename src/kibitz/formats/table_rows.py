"""Which lines under a table's header are rows, and which are headings, comments or sums.

A line that is nothing but a name may be a heading, or a row that nobody has filled in. Where the
table gives no sign of which, it is refused.
"""

import itertools
import re

from kibitz.formats.cells import is_numeric, plain_number
from kibitz.formats.sheets import Line, Merged
from kibitz.formats.table_header import Field
from kibitz.game.values import can_parse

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
"""The most words in a name. A longer text at the foot of a table reads as a note."""

_HOW_TO_SKIP = "To skip it, start the line with //."


def rows_and_headings(
    header: Line, body: list[Line], fields: list[Field], columns: dict[str, int]
) -> tuple[list[Line], list[str]]:
    """The rows with their `texts` and `name` filled in, and the unmarked headings among them."""
    for line in body:
        line.texts = {name: line.cells[at] for name, at in columns.items() if at < len(line.cells)}
        line.name = line.texts.get(fields[0].name, "")
    numeric = [name for name, kind, _ in fields if name in columns and is_numeric(kind)]
    lines = [line for line in body if not _is_marked(line, header, len(columns), numeric)]
    headings = {}
    if lines and len(columns) > 1:
        name_suffices = all(field.has_default or can_parse("", field.kind) for field in fields[1:])
        headings = _headings(lines, lines[0] is not body[0], name_suffices, len(columns) > 2)
    rows = [line for at, line in enumerate(lines) if at not in headings]
    _refuse_sums(rows, numeric)
    return rows, [*headings.values()]


def _is_marked(line: Line, header: Line, columns: int, numeric: list[str]) -> bool:
    """Whether the line's form shows that it is a comment or a heading."""
    first, whole = line.filled[0], len(line.cells) >= len(header.cells)
    if first.startswith("//"):
        return True
    has_numbers = any(plain_number(line.texts.get(name, "")) is not None for name in numeric)
    if first == line.name and _NUMBERED_NAME.fullmatch(first) and (has_numbers or whole):
        return False
    if line.has_hash:
        if has_numbers or (whole and len(line.filled) > 1 and not numeric):
            raise line.error(
                f"'{first}' could be a row or a comment. To keep it, put the name in quotes or "
                f"drop the space after #. {_HOW_TO_SKIP}"
            )
        return True
    if columns == 1 or sum(map(bool, line.texts.values())) > 1:
        return False
    if not any(line.texts.values()):  # a note beside the table, or a row that lost its cells
        return len(line.filled) == 1 and plain_number(first) is None
    spans = line.is_lone and any(isinstance(cell, Merged) for cell in line.cells)
    return spans or bool(_MARKED.fullmatch(first))


def _headings(
    lines: list[Line], under_heading: bool, name_suffices: bool, wide: bool
) -> dict[int, str]:
    """The unmarked headings by index. If `name_suffices`, a name alone could be a whole row."""
    lone = [at for at, line in enumerate(lines) if line.is_lone]
    leading = {at for at in lone if at + 1 < len(lines) and not lines[at + 1].is_lone}
    apart = {at for at in range(1, len(lines)) if lines[at].number > lines[at - 1].number + 1}
    if any(not lines[at].is_lone for at in apart):
        apart = set()  # rows too have gaps between them, or cells of several lines
    shouting = all(line.name.isupper() for line in lines if not line.is_lone)
    hinted = {at for at in lone if at in apart or _is_title(lines[at].filled[0], shouting)}
    in_sections = lone[:1] == [0] and len(leading) == len(lone) > 1
    headings = {}
    for at in lone:
        text = lines[at].filled[0]
        if text != lines[at].name:  # it stands in the margin
            headings[at] = text
        elif not name_suffices:  # as a row, its empty cells would be an error
            if at in leading and (under_heading or lone[0] == 0 or at in hinted):
                headings[at] = text
        elif in_sections and wide and len(hinted) == len(lone):
            headings[at] = text
        else:
            at_foot = at == len(lines) - 1 and (at in apart or text.count(" ") >= _LONGEST_NAME)
            may_lead = at in leading and at in hinted and (wide or at == 0 or in_sections)
            if (in_sections and wide) or may_lead or at_foot:
                raise lines[at].error(
                    f"'{text}' could be a row or a heading. To keep it, put - in an empty cell. "
                    + _HOW_TO_SKIP
                )
    return headings


def _refuse_sums(rows: list[Line], numeric: list[str]) -> None:
    problem = "this looks like a sum. Delete it, or if it is a row, move it"
    for at, line in enumerate(rows):
        if line is rows[-1] and _ONLY_SUM.fullmatch(line.name):
            raise line.error(f"{problem} up.")
        if _HOLDS_SUM.search(line.name) and _adds_up(line, rows[:at], numeric):
            raise line.error(f"{problem} to the top.")


def _adds_up(line: Line, above: list[Line], numeric: list[str]) -> bool:
    """Whether each of its numbers is the sum of the same two or more rows just above it."""
    spans = []
    for name in numeric:
        if total := plain_number(line.texts.get(name, "")):
            numbers = (plain_number(row.texts.get(name, "")) or 0 for row in reversed(above))
            sums = enumerate(itertools.accumulate(numbers), start=1)
            spans.append({count for count, each in sums if count > 1 and each == total})
    return bool(spans and set.intersection(*spans))


def _is_title(text: str, shouting: bool) -> bool:
    """Whether it is a plural, a numbered part, or in capitals where the rows' names are not."""
    return bool(_GROUP.fullmatch(text)) or (text.isupper() and len(text) > 3 and not shouting)
