"""`kibitz.report`: a run's page as one file, which needs no server and no network."""

import base64
import contextlib
import hashlib
import os
import re
from dataclasses import dataclass
from pathlib import Path

from kibitz.backends.loading import GameSource
from kibitz.formats.output_files import OutputFile
from kibitz.formats.sharing import shareable
from kibitz.formats.text_files import read_bytes
from kibitz.game.errors import InputError
from kibitz.jobs.reports.library import Data, Library, Run
from kibitz.web.games.game_list import GameList
from kibitz.web.games.replay_viewer import Reel
from kibitz.web.guard import POLICY
from kibitz.web.panels import Table
from kibitz.web.rendering import assets, render
from kibitz.web.views import playtests, results
from kibitz.web.views.runs import view_of

_MOST_REPLAYS, _MOST_SOLUTIONS = 20, 3
_MOST_MEGABYTES, _MOST_NAMES = 200, 100
_CHECKSUM = re.compile(rb'(<meta name="generator" content="Kibitz)(?: \w+)?')
_ADVICE = "To see the game itself, write the report again with --game my_game.py"


@dataclass(frozen=True)
class Baggage:
    """What a report carries in place of a server."""

    files: dict[str, str]
    """The texts of its styles and scripts, by name."""
    films: dict[str, tuple[str, Data]]
    """Each replay's title and frames, by its key."""

    @property
    def policy(self) -> str:
        """It lets these scripts run and no other, and lets nothing be fetched."""
        scripts = (text for name, text in self.files.items() if name.endswith(".js"))
        digests = (hashlib.sha256(script.encode()).digest() for script in scripts)
        hashes = " ".join(f"'sha256-{base64.b64encode(each).decode()}'" for each in digests)
        return f"{POLICY}; script-src {hashes}"


def report(
    run: int | str,
    *,
    out: str | os.PathLike[str] | None = None,
    game: GameSource | None = None,
    db: str | os.PathLike[str] | None = None,
) -> Path:
    """Write a run's report, and return its path. See `docs/dashboard.md`.

    Replays of a game that is not bundled are drawn only if `game` is given.
    """
    with contextlib.closing(Library(db)) as library:
        found = library.run(run)
        path = Path(out or "").expanduser()
        if out is None:
            output = _unnamed_output(Path(file_name(found)))
        else:
            output = _output(path / file_name(found) if path.is_dir() else path)
        output.write([report_of(library, GameList([] if game is None else [game]), found)])
    return output.path


def _output(path: Path) -> OutputFile:
    return OutputFile(path, "report", _is_report)


def _unnamed_output(path: Path) -> OutputFile:
    """A name that Kibitz chose gives way to a file of the user's."""
    names = [path, *(path.with_stem(f"{path.stem}-{n}") for n in range(2, _MOST_NAMES))]
    for name in names:
        with contextlib.suppress(InputError):
            return _output(name)
    return _output(path)


def _is_report(path: Path) -> bool:
    """Whether it is a report and, if it has a checksum, unedited."""
    text = read_bytes(path, _MOST_MEGABYTES)
    if _CHECKSUM.search(text):
        return text.replace(b"\r", b"") == _with_checksum(text).replace(b"\r", b"")
    return text.startswith(b"<!doctype html>") and b'<span class="brand">Kibitz</span>' in text


def _with_checksum(page: bytes) -> bytes:
    plain = _CHECKSUM.sub(rb"\1", page, count=1).replace(b"\r", b"")
    digest = hashlib.sha256(plain).hexdigest()[:16]
    return _CHECKSUM.sub(rb"\1 " + digest.encode(), page, count=1)


def file_name(run: Run) -> str:
    """Such as "duel-run-3.html"."""
    stem = re.sub(r"[^a-z0-9]+", "-", run.game.lower())[:40]
    return f"{stem}-run-{run.id}.html".lstrip("-")


def report_of(library: Library, game_list: GameList, run: Run) -> bytes:
    """The page of a run that has ended, with its replays inside it."""
    run.require_ended()
    view, items = view_of(library, run), playtests.items_of(run.summary.get("findings", []))
    view.add(playtests.OWN, results.suggested(library, run))
    panels = [panel.content for each in view.sections.values() for panel in each]
    cells = [cell for t in panels if isinstance(t, Table) for row in t.rows for cell in row]
    keys = [item.film for item in items if item.film][:_MOST_REPLAYS]
    keys += [cell.film for cell in cells if cell.film][:_MOST_SOLUTIONS]
    films = {}
    for key in keys:
        with contextlib.suppress(InputError):  # a damaged replay must not cost the whole report
            reel = Reel.of(library, run, key)
            films[key] = shareable(reel.title), shareable(reel.film(game_list, _ADVICE))
    baggage = Baggage({name: path.read_text("utf-8") for name, path in assets().items()}, films)
    return _with_checksum(render("run.html", run=run, view=view, items=items, report=baggage))
