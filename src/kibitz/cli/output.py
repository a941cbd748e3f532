"""Printing. Users' text is never read as markup or as terminal codes."""

import contextlib
import json
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from kibitz.game.wording import counted, finding_title

if TYPE_CHECKING:
    from kibitz import CheckReport, Finding, Replay
    from kibitz.stats import Estimate

console = Console(markup=False, highlight=False, emoji=False)

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_LONGEST_LINE = 400
_MOST_MOVES = 200
_json_stream: ContextVar[TextIO | None] = ContextVar("json_stream", default=None)


def text(words: object, style: str = "") -> Text:
    """Anything as inert text."""
    return Text(_CONTROL.sub(lambda found: repr(found[0])[1:-1], str(words)), style)


def line(words: object = "", style: str = "", indent: int = 0) -> None:
    """Print a paragraph, wrapped to the terminal."""
    for part in text(words, style).wrap(console, min(console.width, 100) - indent) or [Text()]:
        part.rstrip()
        console.print(Text(" " * indent) + part, soft_wrap=True)


def verbatim(words: str, style: str = "", indent: int = 0) -> None:
    """Print lines that must not be wrapped, such as code."""
    for part in words.splitlines():
        console.print(text(" " * indent + part, style), soft_wrap=True)


def command(*words: str, indent: int = 2) -> None:
    """Print a command that can be pasted into this system's shell."""
    verbatim(" ".join(map(_for_windows if os.name == "nt" else shlex.quote, words)), "cyan", indent)


def _for_windows(word: str) -> str:
    """Both cmd and PowerShell read signs such as & and ; unless they are in double quotes."""
    quoted = subprocess.list2cmdline([word])
    plain = quoted.startswith('"') or re.fullmatch(r"[\w./\\:=+-]+", word)
    return quoted if plain else f'"{quoted}"'


def share(mean: float, low: float, high: float) -> str:
    """Such as "55.8% (51.9-59.2)"."""
    return f"{mean:.1%} ({100 * low:.1f}-{100 * high:.1f})"


def title(game: str, settings: dict[str, Any]) -> str:
    """A game's name, with the rule numbers that were changed."""
    return game + "".join(f", {name}={value}" for name, value in settings.items())


def print_notes(notes: list[str]) -> None:
    """Print a report's caveats."""
    for note in notes:
        line(note, "yellow")


def print_table(headings: list[str], rows: list[list[str]]) -> None:
    """Print a table between empty lines, without the columns that are empty."""
    used = [column for column in range(len(headings)) if any(row[column] for row in rows)]
    columns = [Column(text(headings[column]), overflow="fold") for column in used]
    table = Table(*columns, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*(text(row[column]) for column in used))
    if rows:
        line()
        console.print(table)
        line()


@contextlib.contextmanager
def json_alone() -> Iterator[None]:
    """Keep standard output for `show`. What a game prints goes to standard error."""
    before = _json_stream.set(sys.stdout)
    try:
        with contextlib.redirect_stdout(sys.stderr):
            yield
    finally:
        _json_stream.reset(before)


def wants_json() -> bool:
    """True if the user gave --json."""
    return _json_stream.get() is not None


def show(result: Any, in_words: str | Callable[..., None], *more: Any) -> None:
    """Print a command's result: as JSON with --json, or else in words.

    `in_words` is a sentence, or a function that prints and is given the result and `more`.
    """
    if wants_json():
        data = result if isinstance(result, dict) else result.to_json()
        print(json.dumps(data), file=_json_stream.get(), flush=True)
    elif isinstance(in_words, str):
        line(in_words)
    else:
        in_words(result, *more)


def print_finding(finding: "Finding", games: int | None = None) -> None:
    """Print a finding's heading and message."""
    colour = "red" if finding.severity == "error" else "yellow"
    heading = text(f"{finding.severity}: {finding_title(finding)}", f"bold {colour}")
    heading += text(f" [{finding.kind}]", "dim")  # the name to look up in the manual
    if finding.count and games:
        heading += text(f", in {finding.count:,} of {games:,} games")
    if finding.where:
        heading += text(f", at {finding.where}")
    console.print(heading, soft_wrap=True)
    line(finding.message, indent=2)


def print_check(report: "CheckReport") -> None:
    """Print the result of `kibitz check`."""
    for finding in report.findings:
        print_finding(finding)
        verbatim(finding.traceback or "", "dim", indent=2)
        line()
    found = (
        f"{counted(len(report.findings), 'problem')} found"
        if report.findings
        else "no mistakes found"
    )
    looked_at = f"in {report.states:,} states of {report.games} random games"
    line(f"{report.game}: {found}, {looked_at if report.states else 'before the first move'}.")


def print_replay(result: "Replay", file: str, game: str | None) -> None:
    """Print a replay step by step."""
    if result.rules_changed:
        line("The rules have changed since this replay was recorded.", "yellow")
    line("Start", "bold")
    verbatim(_shortened(result.start), "dim", indent=6)
    states = [result.start or "", *(move.shown or "" for move in result.actions)]
    fixed = os.path.commonprefix(states)  # noqa: RUF071 (they are no paths)
    skipped = range(_MOST_MOVES // 2, len(result.actions) - _MOST_MOVES // 2)
    for index, move in enumerate(result.actions):
        if index not in skipped:
            imagined = "  (imagined by a bot)" if move.imagined else ""
            line(f"{index + 1:>4}. seat {move.seat}: {move.text}{imagined}")
            verbatim(_shortened(move.shown, fixed), "dim", indent=6)
        elif index == skipped.start:
            line(f"      ... {len(skipped):,} more actions, which --json lists ...")
    for remark in filter(None, [result.afterwards]):
        line(remark)
    line()
    if not result.fits:
        return
    if not result.error:
        scores = ", ".join(f"{score:g}" for score in result.outcome or ())
        line(f"No error. The scores are {scores}." if scores else "No error.", "green")
        return
    print_finding(result.error)
    verbatim(result.error.traceback or "", indent=2)
    line("\nTo keep it fixed, keep the replay file and add this line to a pytest file:")
    arguments = repr(Path(file).as_posix()) + (f", game={game!r}" if game else "")
    test = f"def test_{result.error.kind}(): kibitz.replay({arguments}).assert_fixed()"
    verbatim(test, "cyan", indent=2)


def _shortened(shown: str | None, fixed: str = "") -> str:
    """A game with no `show` of its own shows all of its state, on one line.

    If that is too long, the start that every state has is left out, since it hides what changes.
    """
    lines = (shown or "").split("\n")
    if len(lines) == 1 and lines[0][_LONGEST_LINE:] and (same := fixed.rfind(", ")) > 0:
        lines = [f"...{lines[0][same + 1 :]}"]
    return "\n".join(
        each[:_LONGEST_LINE] + " ... (--json has the rest)" * bool(each[_LONGEST_LINE:])
        for each in lines
    )


def signed(estimate: "Estimate | None") -> str:
    """Points for a table, such as "+8.1 ±2.1"."""
    return f"{100 * estimate.mean:+z5.1f} ±{100 * estimate.reach:.1f}" if estimate else ""
