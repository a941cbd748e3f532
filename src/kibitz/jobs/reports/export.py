"""`kibitz.export`: a run's tables as CSV or JSON Lines."""

import contextlib
import os
import sys
from pathlib import Path

from kibitz.formats.output_files import OutputFile
from kibitz.game.errors import InputError
from kibitz.jobs.reports.library import Library
from kibitz.jobs.reports.tables import Rows, table_named, tables_of
from kibitz.jobs.reports.writing import encoded

FORMATS = ("csv", "jsonl")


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
        if not table:
            found.require_ended()
        tables = tables_of(library, found)
        names = [*tables] if path and not suffix and not table else [table or next(iter(tables))]
        chosen = {name: table_named(tables, name, found) for name in names}
        if path is None:
            sys.stdout.flush()
            sys.stdout.buffer.writelines(encoded(chosen[names[0]], format, for_file=False))
            return []
        files = [path if suffix else path / f"{name}.{format}" for name in names]
        # Every file is checked before any is written, so that a folder never mixes two runs.
        outputs = [
            (_output(file, rows, format), rows)
            for file, rows in zip(files, chosen.values(), strict=True)
        ]
        for output, rows in outputs:
            output.write(encoded(rows, format, for_file=True))
    return files


def _output(path: Path, rows: Rows, format: str) -> OutputFile:
    def holds_this_table(file: Path) -> bool:
        with file.open("rb") as old:
            parts = encoded(rows, format, for_file=True)
            return all(old.read(len(part)) == part for part in parts) and not old.read(1)

    return OutputFile(path, "export", holds_this_table, "Name another place with --out")
