"""The options and exit statuses that commands share."""

import functools
from enum import StrEnum
from typing import Annotated, Any

import typer

import kibitz
from kibitz.game.errors import InputError

FOUND, BAD_INPUT, INTERRUPTED = 1, 2, 130


class FailOn(StrEnum):
    """The mildest finding that gives exit status 1."""

    ERROR = "error"
    WARNING = "warning"
    NEVER = "never"


def option(help_text: str, *names: str, metavar: str | None = None) -> Any:
    """An option whose help states its default."""
    return typer.Option(*names, help=help_text, metavar=metavar, show_default=False)


def whole(help_text: str, metavar: str = "N") -> Any:
    """The annotation of an option that takes a whole number."""
    return Annotated[int | None, option(help_text, metavar=metavar)]


def number(help_text: str, metavar: str) -> Any:
    """The annotation of an option that takes any number."""
    return Annotated[float | None, option(help_text, metavar=metavar)]


def text(help_text: str, flag: str, metavar: str) -> Any:
    """The annotation of an option that takes text."""
    return Annotated[str | None, option(help_text, flag, metavar=metavar)]


def texts(help_text: str, flag: str, metavar: str) -> Any:
    """The annotation of an option that takes text, and may be repeated."""
    return Annotated[list[str] | None, option(help_text, flag, metavar=metavar)]


def switch(help_text: str, flag: str) -> Any:
    """The annotation of an option that takes no value."""
    return Annotated[bool | None, option(help_text, flag)]


def _keep_stdout(context: typer.Context, wanted: bool) -> bool:
    if wanted:
        from kibitz.cli.output import json_alone

        context.with_resource(json_alone())
    return wanted


GAME_HELP = "A bundled name, file.py, file.py:Class, module:Class or file.toml."
Game = Annotated[str, typer.Argument(metavar="GAME", help=GAME_HELP)]
Run = Annotated[str, typer.Argument(metavar="RUN", help="A run's number or name, or last.")]
NamedGame = Annotated[
    str | None, option(f"{GAME_HELP} Needed unless it is bundled.", "--game", metavar="GAME")
]
Settings = Annotated[
    list[str] | None,
    option(
        "Change a rule number, as in goal=50 or cards.Jab.damage=3.", "--set", metavar="NAME=VALUE"
    ),
]
Workers = Annotated[int | None, option("Processes to use. Default: one a core.", metavar="N")]
Db = Annotated[
    str | None,
    option("An SQLite file or a postgresql:// URL. Default: .kibitz/kibitz.db.", metavar="DB"),
]
Json = Annotated[
    bool, typer.Option("--json", help="Print JSON and nothing else.", callback=_keep_stdout)
]
Failing = Annotated[FailOn, option("Which findings give exit status 1. Default: error.")]
Unused = Annotated[str | None, typer.Option(hidden=True)]
"""For --workers and --db where they have no effect, so that a script may give them to all."""

CONFIDENCE = number("Of intervals and verdicts. Default: 0.95.", "P")
HANG_SECONDS = number("A rule that runs this long is a hang. Default: 5.", "S")
MAX_ACTIONS = whole("Cut a game off at this length. Default: 10000.")
CLUSTER = text("Play on this scheduler's workers.", "--cluster", "ADDRESS")

RULES = {
    "seed": whole("The same seed gives the same games. Default: 0."),
    "settings": Settings,
    "deals": text("Start games from these deals, in turn.", "--deals", "FILE"),
    "interpreted": switch("Do not compile a flat game.", "--interpreted"),
}
"""The options of every command that plays games."""

STORED = {
    "workers": Workers,
    "db": Db,
    "cluster": CLUSTER,
    "name": text("Name the run. Commands that give one name share it.", "--name", "NAME"),
    "resume": switch("Finish this game's last unfinished run.", "--resume"),
}
"""The options of every command that stores a run."""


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
