"""The flags and exit statuses that commands share."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated, Any

import typer

import kibitz
from kibitz.game.errors import InputError

FOUND, BAD_INPUT, INTERRUPTED = 1, 2, 130


@dataclass(frozen=True)
class Flag:
    """How the command line takes one keyword of a Python function."""

    kind: Any
    help: str | None
    metavar: str = ""
    """What stands for the value in the help. With NAME=..., the function gets a dict."""
    flag: str | None = None
    """Its spelling, if that is not the keyword's: --bot for `bots`."""
    callback: Callable[..., Any] | None = None

    def spelling(self, keyword: str) -> str:
        """Such as --max-actions."""
        return self.flag or f"--{keyword.replace('_', '-')}"

    def annotation(self, keyword: str) -> Any:
        """The flag as Typer reads it. One with no help is hidden."""
        declared = typer.Option(
            self.spelling(keyword),
            help=self.help,
            metavar=self.metavar or None,
            hidden=not self.help,
            callback=self.callback,
            show_default=False,
        )
        return Annotated[self.kind | None, declared]


whole = functools.partial(Flag, int, metavar="N")
number = functools.partial(Flag, float)
text = functools.partial(Flag, str)
texts = functools.partial(Flag, list[str])  # may be repeated
switch = functools.partial(Flag, bool)


def option(help_text: str, *names: str, metavar: str | None = None) -> Any:
    """A flag in a command's own signature, for a value that the command itself uses."""
    return typer.Option(*names, help=help_text, metavar=metavar, show_default=False)


def argument(metavar: str, help_text: str) -> Any:
    """A value that is given by its position."""
    return typer.Argument(metavar=metavar, help=help_text)


def _keep_stdout(context: typer.Context, wanted: bool | None) -> bool | None:
    if wanted:
        from kibitz.cli.output import json_alone

        context.with_resource(json_alone())
    return wanted


class FailOn(StrEnum):
    """The mildest finding that gives exit status 1."""

    ERROR = "error"
    WARNING = "warning"
    NEVER = "never"


GAME_HELP = "A bundled name, file.py, file.py:Class, module:Class or file.toml."
Game = Annotated[str, argument("GAME", GAME_HELP)]
Run = Annotated[str, argument("RUN", "A run's number or name, or last.")]
NamedGame = Annotated[
    str | None, option(f"{GAME_HELP} Needed unless it is bundled.", "--game", metavar="GAME")
]
Failing = Annotated[FailOn, option("Which findings give exit status 1. Default: error.")]

JSON = switch("Print JSON and nothing else.", callback=_keep_stdout)
IGNORED = text(None)
"""For --workers and --db where they have no effect, so that a script may give them to all."""
SEED = whole("The same seed gives the same games. Default: 0.")
CONFIDENCE = number("How sure an interval or a verdict must be. Default: 0.95.", "P")
SETTINGS = texts(
    "Change a rule number, as in goal=50 or cards.Jab.damage=3.", "NAME=VALUE", "--set"
)
WORKERS = whole("Processes to use. Default: one a core.")
DB = text("An SQLite file or a postgresql:// URL. Default: .kibitz/kibitz.db.", "DB")

SHARED = {
    "settings": SETTINGS,
    "interpreted": switch("Do not compile a flat game."),
    "deals": text("Start games from these deals, in turn.", "FILE"),
    "max_actions": whole("Cut a game off at this length. Default: 10000."),
    "hang_seconds": number("A rule that runs this long is a hang. Default: 5.", "S"),
    "workers": WORKERS,
    "db": DB,
    "cluster": text("Play on this scheduler's workers.", "ADDRESS"),
    "name": text("Name the run. Commands that give one name share it.", "NAME"),
    "resume": switch("Finish this game's last unfinished run."),
}
"""The flag for each keyword in `simulate/options.py`."""


def pairs(
    entries: list[str] | None, flag: str = "--set", game: str | None = None, bare: bool = False
) -> dict[str, str]:
    """The values of a NAME=VALUE option, by name. With `bare`, a name may come without one.

    A name may hold "=" too, and then the game's own names tell where it ends.
    """
    values: dict[str, str] = {}
    for entry in entries or ():
        name, equals, value = entry.partition("=")
        if game and ("=" in value or (bare and equals and "." in name)):
            name, found = _split_by_name(entry, game)
            equals, value = "" if found is None else "=", found or ""
        if not equals and not bare:
            raise InputError(f"{flag} takes NAME=VALUE, as in {flag} goal=50, not '{entry}'.")
        joins = flag != "--set" and name.strip() in values  # a repeated name adds to its values
        values[name.strip()] = f"{values[name.strip()]},{value}" if joins else value
    return values


def _split_by_name(entry: str, game: str) -> tuple[str, str | None]:
    from kibitz.game.settings import split_setting

    return split_setting(entry, _rule_names(game))


@functools.cache
def _rule_names(game: str) -> list[str]:
    from kibitz.runs.workers import started
    from kibitz.simulate.spec import GameSpec, info_of

    with started(1) as (worker,):
        return [*info_of(worker, GameSpec(game)).numbers]


def exit_by(findings: list["kibitz.Finding"], fail_on: FailOn) -> None:
    """End with status 1 if any finding is severe enough."""
    failing = {FailOn.ERROR: ["error"], FailOn.WARNING: ["error", "warning"], FailOn.NEVER: []}
    if any(finding.severity in failing[fail_on] for finding in findings):
        raise typer.Exit(FOUND)


def exit_if_interrupted(status: str) -> None:
    """End with status 130 if Ctrl-C cut the work short."""
    if status == "interrupted":
        raise typer.Exit(INTERRUPTED)
