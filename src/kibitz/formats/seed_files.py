"""Seeds as people write them: in an option, in a file of numbers, or in a table's column."""

import re
from dataclasses import dataclass
from pathlib import Path

from kibitz.formats.sheets import MOST_MEGABYTES
from kibitz.formats.table_files import read_rows
from kibitz.formats.text_files import read_text
from kibitz.game.errors import InputError

Word = tuple[str, str]
"""The place where a seed or a range was written, and its text."""

_COMMENT = re.compile(r"#(?![A-Z/]{2}).*")  # but not a spreadsheet's #N/A
_HEADING = re.compile(r"""[\s"']*[^\W\d][^,;\t|]*""")
_NUMBERS = re.compile(r"""[\s\["']*(-?\d|$)""")
_WORD = re.compile(r"""[^\s,;\[\]"']+""")
_THOUSANDS = re.compile(r'\d[, ]0\d\d|"\d+[, ]\d|\d[\u00a0\u202f\']\d')
_MAYBE_THOUSANDS = re.compile(r"\s*-?\d{1,3}([, ]\d{3})+\s*")


@dataclass(frozen=True)
class _Row:
    seed: int | str


def listed_seeds(text: str, where: str) -> list[Word]:
    """The seeds and ranges on one line."""
    if _THOUSANDS.search(text):
        raise _grouped(where)
    return [(where, word) for word in _WORD.findall(text)]


def read_seeds(path: Path) -> list[Word]:
    """The seeds and ranges of a file, which may have a heading, or be a table."""
    text = "" if path.suffix.lower() == ".xlsx" else read_text(path, MOST_MEGABYTES)
    numbered = enumerate(_COMMENT.sub("", text).split("\n"), start=1)
    lines = [(f"{path}, line {number}", line) for number, line in numbered if line.strip()]
    body = lines[1:] if lines and _HEADING.fullmatch(lines[0][1]) else lines
    if not (body and _NUMBERS.match(body[0][1])):
        return [(line.where, str(row.seed)) for line, row in read_rows(path, _Row)[0]]
    several = [(where, line) for where, line in body if len(_WORD.findall(line)) > 1]
    # In a column of single seeds, 11,982 is more likely one seed than two.
    if len(lines) > 1 and several and all(_MAYBE_THOUSANDS.fullmatch(line) for _, line in several):
        raise _grouped(several[0][0])
    return [word for where, line in body for word in listed_seeds(line, where)]


def _grouped(where: str) -> InputError:
    return InputError(
        f"{where}: write seeds without a mark for thousands, as in 11982. Put ; between two."
    )
