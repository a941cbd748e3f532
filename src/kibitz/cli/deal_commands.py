"""The commands for deals."""

from typing import Annotated, Any

import typer

import kibitz
from kibitz.cli.command import command
from kibitz.cli.options import (
    CONFIDENCE,
    FOUND,
    IGNORED,
    SHARED,
    WORKERS,
    Failing,
    FailOn,
    Game,
    NamedGame,
    argument,
    exit_by,
    exit_if_interrupted,
    number,
    option,
    text,
    texts,
    whole,
)
from kibitz.cli.progress import with_progress
from kibitz.simulate.options import RuleOptions, RunOptions

app = typer.Typer()

_SEARCH: dict[str, Any] = {
    "seconds": number("Give a deal up after this long.", "S"),
    "nodes": whole("Give a deal up after this many positions."),
    "memory": whole("Megabytes for each worker. Default: 1000.", metavar="MB"),
    "seed": whole("The same seed gives the same deals. Default: 0."),
    "deals": text("Take the deals from this file or pack.", "FILE"),
}
_ONE: dict[str, Any] = {
    **_SEARCH,
    "id": text("Which deal. Default: the first.", "ID"),
    "workers": IGNORED,
    "db": IGNORED,
}
_MANY: dict[str, Any] = {
    **_SEARCH,
    "seeds": text("Another program's seeds: 1..1000, 7,9 or a file.", "SEEDS"),
    "shuffle": text("Whose seeds they are: microsoft, dotnet, dotnet-shuffle or godot.", "NAME"),
    "hang_seconds": SHARED["hang_seconds"],
}
_VARY = texts("Draw a rule number afresh for each deal, as in cells=1..3.", "NAME=VALUES")


@command(
    app,
    RuleOptions,
    RunOptions,
    count=whole("How many deals. Default: all given, or else 1."),
    **_MANY,
)
def solve(game: Game, **given: Any) -> None:
    """Prove each deal of a solo game solvable or not.

    With no limit given, a deal gets 10 seconds. --json prints a line a deal.
    """
    from kibitz.cli import deal_output, output

    solutions = with_progress(kibitz.solve, "deals")(
        game, on_result=lambda solution: output.show(solution, deal_output.print_solution), **given
    )
    if not output.wants_json():
        deal_output.print_solved(solutions)


@command(
    app,
    RuleOptions,
    RunOptions,
    count=whole("How many deals. Default: all given, or 1000."),
    width=number("Stop when the interval is this narrow, as in 0.05.", "W"),
    confidence=CONFIDENCE,
    vary=_VARY,
    **_MANY,
)
def winnability(game: Game, **given: Any) -> None:
    """Measure the share of deals that can be won.

    With no limit given, a deal gets 2 seconds.
    """
    from kibitz.cli import deal_output, output

    result = with_progress(kibitz.winnability, "deals")(game, **given)
    output.show(result, deal_output.print_winnability)
    exit_if_interrupted(result.status)


@command(
    app,
    RuleOptions,
    RunOptions,
    count=whole("How many to keep. Default: all given, or 100."),
    for_all=texts("Prove each deal for all these values, as in target=2,Q.", "NAME=VALUES"),
    vary=_VARY,
    difficulty=text("Keep only easy, medium or hard deals.", "LEVEL"),
    even=texts("Keep as many of each difficulty, or of each value that varies.", "NAME"),
    **_MANY,
)
def pack(
    game: Game,
    out: Annotated[str, option("Where to write the pack.", metavar="FILE")],
    **given: Any,
) -> None:
    """Write a file of deals proved solvable, to ship.

    With no limit given, a deal gets 200,000 nodes, which gives the same pack on every machine.
    """
    from kibitz.cli import deal_output, output

    result = with_progress(kibitz.pack, "kept")(game, out=out, **given)
    output.show(result, deal_output.print_pack, game)
    exit_if_interrupted(result.status)
    if result.status == "short":
        raise typer.Exit(FOUND)


@command(app, hang_seconds=SHARED["hang_seconds"], workers=WORKERS, db=IGNORED)
def verify(
    file: Annotated[str, argument("FILE", "A pack.")],
    game: NamedGame = None,
    fail_on: Failing = FailOn.ERROR,
    **given: Any,
) -> None:
    """Play every proof in a pack again, with no search."""
    from kibitz.cli import deal_output, output

    result = with_progress(kibitz.verify, "deals")(file, game=game, **given)
    output.show(result, deal_output.print_verification)
    exit_by(result.findings, fail_on)


@command(
    app,
    RuleOptions,
    moves=texts("A move already made. Give them in order.", "TEXT", "--move"),
    **_ONE,
)
def hint(game: Game, **given: Any) -> None:
    """Give a move that keeps a game winnable, if there is one."""
    from kibitz.cli import deal_output, output
    from kibitz.search.solver import cap_process

    cap_process(given.get("memory"), flat=True)
    output.show(kibitz.hint(game, **given), deal_output.print_hint)


@command(app, RuleOptions, **_ONE)
def tutorial(game: Game, **given: Any) -> None:
    """Print one deal's solution as numbered steps."""
    from kibitz.cli import deal_output, output
    from kibitz.search.solver import cap_process

    cap_process(given.get("memory"), flat=True)
    output.show(kibitz.tutorial(game, **given), deal_output.print_tutorial)


@command(
    app,
    RuleOptions,
    RunOptions,
    count=whole("How many deals. Default: all given, or 200."),
    confidence=CONFIDENCE,
    hang_seconds=SHARED["hang_seconds"],
    **_SEARCH,
)
def shortcuts(game: Game, **given: Any) -> None:
    """Measure how often a game's solver shortcuts are wrong.

    With no limit given, a search gets 2 seconds.
    """
    from kibitz.cli import deal_output, output

    records = with_progress(kibitz.shortcuts, "deals")(game, **given)
    data = {"shortcuts": [record.to_json() for record in records]}
    output.show(data, lambda _: deal_output.print_shortcuts(records))
