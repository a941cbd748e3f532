"""The options and exit statuses that commands share."""

from enum import StrEnum
from typing import Annotated, Any

import typer

import kibitz
from kibitz.rules.errors import InputError

FOUND, BAD_INPUT, INTERRUPTED = 1, 2, 130


class FailOn(StrEnum):
    """The mildest finding that gives exit status 1."""

    ERROR = "error"
    WARNING = "warning"
    NEVER = "never"


def option(help_text: str, *names: str, metavar: str | None = None) -> Any:
    """An option whose help states its default."""
    return typer.Option(*names, help=help_text, metavar=metavar, show_default=False)


GAME_HELP = "A bundled name, file.py, file.py:Class, module:Class or file.toml."
Game = Annotated[str, typer.Argument(metavar="GAME", help=GAME_HELP)]
Seed = Annotated[int | None, option("The same seed gives the same games. Default: 0.", metavar="N")]
Settings = Annotated[
    list[str] | None,
    option(
        "Change a rule number, as in goal=50 or cards.Jab.damage=3.", "--set", metavar="NAME=VALUE"
    ),
]
Deals = Annotated[str | None, option("Start games from these deals, in turn.", metavar="FILE")]
Json = Annotated[bool, option("Print JSON and nothing else.", "--json")]
Failing = Annotated[FailOn, option("Which findings give exit status 1. Default: error.")]
Interpreted = Annotated[bool, option("Do not compile a flat game.", "--interpreted")]
HangSeconds = Annotated[
    float | None, option("A rule that runs this long is a hang. Default: 5.", metavar="S")
]
Confidence = Annotated[float, option("Of intervals and verdicts. Default: 0.95.", metavar="P")]
Workers = Annotated[int | None, option("Processes to use. Default: one a core.", metavar="N")]
Db = Annotated[
    str | None,
    option("An SQLite file or a postgresql:// URL. Default: .kibitz/kibitz.db.", metavar="DB"),
]
Cluster = Annotated[str | None, option("Play on this scheduler's workers.", metavar="ADDRESS")]
Name = Annotated[
    str | None,
    option("Name the run. Commands that give one name share it.", "--name", metavar="NAME"),
]
Resume = Annotated[bool, option("Finish this game's last unfinished run.", "--resume")]
NamedGame = Annotated[
    str | None, option(f"{GAME_HELP} Needed unless it is bundled.", "--game", metavar="GAME")
]


def pairs(entries: list[str] | None, flag: str = "--set") -> dict[str, str]:
    """The values of a NAME=VALUE option, by name."""
    values: dict[str, str] = {}
    for entry in entries or ():
        name, equals, value = entry.partition("=")
        if not equals:
            raise InputError(f"{flag} takes NAME=VALUE, as in {flag} goal=50, not '{entry}'.")
        joins = flag != "--set" and name.strip() in values  # a repeated name adds to its values
        values[name.strip()] = f"{values[name.strip()]},{value}" if joins else value
    return values


def exit_by(findings: list["kibitz.Finding"], fail_on: FailOn) -> None:
    """End with status 1 if any finding is severe enough."""
    failing = {FailOn.ERROR: ["error"], FailOn.WARNING: ["error", "warning"], FailOn.NEVER: []}
    if any(finding.severity in failing[fail_on] for finding in findings):
        raise typer.Exit(FOUND)
