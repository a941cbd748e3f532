"""The cells of a CSV, TSV or xlsx file, before anything is known of their meaning."""

import csv
import io
import itertools
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from kibitz.formats.text_files import MEGABYTE, decode, read_bytes
from kibitz.game.errors import InputError

MOST_MEGABYTES, MOST_UNPACKED_MEGABYTES, MOST_CELLS = 20, 100, 2_000_000
HEADER_LINES = 100
"""A header is looked for among this many of the first lines that hold anything."""

_DELIMITERS = ",;\t|"
_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_UNSEEN = str.maketrans("\u00a0\u202f\u2009", "   ", "\ufeff\u200b\u200e\u200f")
_ERROR = re.compile(r"#(N/A|N/?V|N/D|[¡¿]?[^\W\d_a-z]{3,12}(/0)?[!?])|Err:\d+")
"""Such as #REF!, in any language."""


class Exact(str):
    """A number that a workbook holds as a number, so its text is in no locale."""


class Unusable(str):
    """Why a cell has no value. That is an error only if the cell is needed."""


class Merged(str):
    """An empty cell that a merged one to its left covers."""


@dataclass(slots=True)
class Line:
    """A line of a text file, or a row of a workbook, that holds anything."""

    where: str
    number: int
    cells: list[str]
    has_hash: bool = False
    """It is text that starts with "# ", so it may be a comment."""
    texts: dict[str, str] = field(default_factory=dict)
    """Once the header is known: the cells by field name, and in `name` the first field's."""
    name: str = ""

    @property
    def filled(self) -> list[str]:
        """The cells that hold anything."""
        return [cell for cell in self.cells if cell]

    @property
    def is_lone(self) -> bool:
        """Whether it is one text, where a name or a heading would stand."""
        text, *others = self.filled
        return not others and (text == self.name or (text == self.cells[0] and not text.isdigit()))

    def error(self, problem: str) -> InputError:
        """An error that names this line."""
        return InputError(f"{self.where}: {problem}")


class Sheet(NamedTuple):
    """One sheet of a workbook, which has a name, or a text file, which has a delimiter."""

    lines: list[Line]
    name: str = ""
    delimiter: str = ""
    letters_guessed: bool = False


def read_sheets(file: Path, encoding: str | None, fit: Callable[[list[Line]], int]) -> list[Sheet]:
    """A workbook's visible sheets, or a text cut by the delimiter that gives the best `fit`."""
    data = read_bytes(file, MOST_MEGABYTES)
    if not data.startswith((_ZIP, _OLD_OFFICE)):
        text, is_unicode = decode(data, file, encoding)
        source = io.StringIO(text).readlines()
        delimiter = max(_DELIMITERS, key=lambda each: _rank(source, each, file, fit))
        _require_few(len(source) + text.count(delimiter), file)
        lines = list(_cut(source, delimiter, file, careful=True))
        return [Sheet(lines, "", delimiter, not (is_unicode or encoding))]
    try:
        with warnings.catch_warnings(action="ignore"):  # of styles and the like
            return list(_workbook_sheets(data, file))
    except InputError:
        raise
    except Exception as error:  # openpyxl raises many kinds
        raise InputError(
            f"{file} is not a text file, nor a whole .xlsx workbook without a password. "
            "Save it as .xlsx or as CSV."
        ) from error


def _rank(source: list[str], delimiter: str, file: Path, fit: Callable[[list[Line]], int]) -> Any:
    top = list(itertools.islice(_cut(source, delimiter, file, careful=False), HEADER_LINES))
    return fit(top), fit([line for line in top if not line.has_hash])


def _cut(source: list[str], delimiter: str, file: Path, careful: bool) -> Iterator[Line]:
    first = 0
    how: Any = {"delimiter": delimiter, "skipinitialspace": True}
    reader = csv.reader(source, **how)
    try:
        for cells in reader:
            if careful and (reader.line_num > first + 1 or "\n" in "".join(cells[-1:])):
                # A quote that is never closed would swallow the rows under it.
                list(csv.reader(source[first : reader.line_num], strict=True, **how))
            if any(cells := [*map(_tidy, cells)]):
                has_hash = source[first].lstrip(" ").startswith("# ")
                yield Line(f"{file}, line {first + 1}", first + 1, cells, has_hash)
            first = reader.line_num
    except csv.Error:
        if careful:
            raise InputError(
                f"{file}, line {first + 1}: a cell's opening quote has no closing one, or the "
                "cell is far too long. Check the quotes."
            ) from None


def _require_few(cells: int, file: Path) -> None:
    if cells > MOST_CELLS:
        raise InputError(
            f"{file} has more than {MOST_CELLS:,} cells. Copy the table to a file of its own."
        )


def _tidy(cell: str) -> str:
    if not cell.isascii():
        cell = unicodedata.normalize("NFC", cell.translate(_UNSEEN))
    cell = cell.strip()
    if cell.startswith('="') and cell.endswith('"'):  # how a CSV keeps Excel from changing a text
        return cell[2:-1]
    if cell.startswith(("#", "Err:")) and _ERROR.fullmatch(cell):
        return Unusable(f"the spreadsheet has the error {cell} here. Fix its formula.")
    return cell


def _require_small(workbook: zipfile.ZipFile, file: Path) -> None:
    """This looks only at bytes, since openpyxl would take a minute to reach the limits."""
    if sum(part.file_size for part in workbook.infolist()) > MOST_UNPACKED_MEGABYTES * MEGABYTE:
        raise InputError(
            f"{file} unpacks to more than {MOST_UNPACKED_MEGABYTES} MB. "
            "Copy the table to a workbook of its own."
        )
    pages = (workbook.read(name) for name in workbook.namelist() if "worksheets/" in name)
    _require_few(sum(page.count(b"<c ") + page.count(b"<c>") for page in pages), file)


def _workbook_sheets(data: bytes, file: Path) -> Iterator[Sheet]:
    import openpyxl

    _require_small(zipfile.ZipFile(io.BytesIO(data)), file)
    values, formulas = (
        openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=way, keep_links=False)
        for way in (True, False)
    )
    count = 0
    for page, twin in zip(values.worksheets, formulas.worksheets, strict=True):
        if page.sheet_state != "visible":
            continue
        page.reset_dimensions()  # some programs write a size that is too small
        twin.reset_dimensions()
        rows: dict[int, list[str]] = {}
        for number, (cells, sources) in enumerate(zip(page.rows, twin.rows, strict=True), 1):
            count += max(1, len(cells))  # with the gaps, which the file leaves out
            _require_few(count, file)
            if any(texts := [*map(_cell_text, cells, sources)]):
                rows[number] = texts
        _fill_merged(page, rows)
        place = f"{file}, sheet '{page.title}', row"
        yield Sheet([Line(f"{place} {n}", n, cells) for n, cells in rows.items()], page.title)


def _cell_text(cell: Any, source: Any) -> str:
    value = cell.value
    if value is None:
        unworked = source.data_type == "f" and cell.data_type == "n"
        advice = "Open the file in a spreadsheet program, and save it."
        return Unusable(f"its formula was never worked out. {advice}") if unworked else ""
    if isinstance(value, str | bool):
        return _tidy(str(value).replace("_x000D_", ""))
    if isinstance(value, int | float):
        return Exact(f"{value:.15g}" if isinstance(value, float) else value)  # as Excel shows it
    return Unusable(f"the spreadsheet took it for a date or time ({value}). Format it as text.")


def _fill_merged(page: Any, rows: dict[int, list[str]]) -> None:
    """A cell that is merged down several rows belongs to each, but is stored only in the first."""
    from openpyxl.utils import column_index_from_string

    with page._get_source() as source:  # a workbook that is read as a stream lists no merges
        merges = re.findall(rb'mergeCell ref="([A-Z]+)(\d+):([A-Z]+)(\d+)"', source.read())
    last, widest = max(rows, default=0), max(map(len, rows.values()), default=0)
    for letters, top, last_letters, bottom in merges:
        column, first = column_index_from_string(letters.decode()) - 1, rows.get(int(top), [])
        end = min(column_index_from_string(last_letters.decode()), widest)
        for number in range(int(top), min(int(bottom), last) + 1):
            if number in rows and column < len(first) and first[column]:
                rows[number] += [""] * (end - len(rows[number]))
                rows[number][column:end] = [first[column], *[Merged()] * (end - column - 1)]
