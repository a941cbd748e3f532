"""Tables as CSV or JSON Lines."""

import csv
import io
import itertools
import json
from collections.abc import Iterator
from typing import Any

from kibitz.jobs.reports.grouping import flattened
from kibitz.jobs.reports.tables import Rows

_ROWS_AT_ONCE = 1000
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def encoded(rows: Rows, format: str, for_file: bool) -> Iterator[bytes]:
    """A table in pieces. A CSV file begins with the mark by which Excel knows UTF-8."""
    if format == "jsonl":
        lines: Iterator[str] = (json.dumps(row) + "\n" for row in rows())
    else:
        lines = itertools.chain(["\ufeff" * for_file], _csv_lines(rows))
    while piece := [*itertools.islice(lines, _ROWS_AT_ONCE)]:
        yield "".join(piece).encode(errors="backslashreplace")


def _csv_lines(rows: Rows) -> Iterator[str]:
    filled: dict[tuple[str, ...], bool] = {}
    for path, value in itertools.chain.from_iterable(map(flattened, rows())):
        filled[path] = filled.get(path) or value is not None
    # What is a dict in some rows and None in the rest needs no column of its own.
    holders = {path[:size] for path in filled for size in range(len(path))}
    columns = [path for path in filled if filled[path] or path not in holders]
    header: list[list[Any]] = [[*map(".".join, columns)]] if columns else []
    cells = ([*map(dict(flattened(row)).get, columns)] for row in rows())
    writer = csv.writer(text := io.StringIO())
    for line in itertools.chain(header, cells):
        writer.writerow(map(_cell, line))
        yield text.getvalue()
        text.seek(0)
        text.truncate()


def _cell(value: Any) -> Any:
    """A spreadsheet would run a text that looks like a formula, unless an apostrophe leads it."""
    if isinstance(value, list):
        return json.dumps(value, ensure_ascii=False)
    risky = isinstance(value, str) and value.lstrip(" ").startswith(_FORMULA_STARTS)
    return f"'{value}" if risky else value
