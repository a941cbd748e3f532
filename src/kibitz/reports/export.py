"""`kibitz.export`: a run's tables as CSV or JSON Lines."""

import contextlib
import csv
import io
import itertools
import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from kibitz.playtesting.game_rows import GAME_ROWS
from kibitz.playtesting.readings import readings
from kibitz.reports.grouping import flattened
from kibitz.reports.library import DEAL_KINDS, Data, Library, NotFoundError, Run
from kibitz.rules.errors import InputError, suggest

FORMATS = ("csv", "jsonl")

_FIGURE_COLUMNS = ("bot", "name", "games", "mean", "low", "high")
_ROWS_AT_ONCE = 1000
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")

Rows = Callable[[], Iterable[Data]]
"""A table. CSV reads it twice, the first time for its columns."""


def export(
    run: int | str,
    *,
    out: str | os.PathLike[str] | None = None,
    table: str | None = None,
    format: str | None = None,
    db: str | os.PathLike[str] | None = None,
) -> list[Path]:
    """Write a table, by default the run's main one, and return the files. See `docs/dashboard.md`.

    `out` is a .csv or .jsonl file, a folder for every table, or None for standard output.
    """
    path = None if out is None else Path(out).expanduser()
    suffix = path.suffix[1:].lower() if path and not path.is_dir() else ""
    format = format or suffix or FORMATS[0]
    if format not in FORMATS or (suffix in FORMATS and suffix != format):
        raise InputError("The formats are csv and jsonl. Give --out that ending, or name a folder.")
    with contextlib.closing(Library(db)) as library:
        found = library.run(run)
        tables = tables_of(library, found)
        names = [*tables] if path and not suffix and not table else [table or next(iter(tables))]
        chosen = {name: table_named(tables, name, found) for name in names}
        if path is None:
            sys.stdout.flush()
            sys.stdout.buffer.writelines(encoded(chosen[names[0]], format, for_file=False))
            return []
        files = [path if suffix else path / f"{name}.{format}" for name in names]
        for file, rows in zip(files, chosen.values(), strict=True):
            write_whole(file, encoded(rows, format, for_file=True))
    return files


def write_whole(path: Path, parts: Iterable[bytes]) -> None:
    """Write a file, or leave any that is there as it was."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("wb") as file:
            file.writelines(parts)
        draft.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Name another --out.") from None
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()


def tables_of(library: Library, run: Run) -> dict[str, Rows]:
    """The run's tables by name, the main one first."""
    summary, tables = run.summary, dict[str, Rows]()
    if run.kind == "playtest" and summary:
        tables["figures"] = lambda: (
            {column: getattr(each, column) for column in _FIGURE_COLUMNS}
            for each in readings(summary)
        )
        tables["findings"] = lambda: summary["findings"]
        tables["tags"] = lambda: (
            {"stage": stage["number"], "bots": stage["title"], "tag": tag} | figures
            for stage in summary["stages"]
            for tag, figures in stage["tags"].items()
        )
        tables["effects"] = lambda: (
            {"bot": each["bot"]} | tag
            for each in summary.get("effects", [])
            for tag in each["tags"]
        )
    if run.kind == "playtest":
        for table, name in (("results", None), ("games", GAME_ROWS)):
            tables[table] = partial(library.results, run.id, name, None)
        return tables
    if run.kind in DEAL_KINDS:
        tables["deals"] = lambda: (row for _, row in library.deals(run))
    for name, part in summary.items():
        if isinstance(part, list) and part and isinstance(part[0], dict) and name.isidentifier():
            tables[name] = partial(list, part)
    rest = {name: part for name, part in summary.items() if name not in tables}
    return tables | {"summary": lambda: [rest]}


def table_named(tables: dict[str, Rows], name: str, run: Run) -> Rows:
    """One of a run's tables."""
    if name not in tables:
        raise NotFoundError(f"Run {run.id} has no table '{name}'. {suggest(name, tables)}")
    return tables[name]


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
