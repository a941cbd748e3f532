"""The commands for deals."""

from typing import Annotated, Any

import typer

import kibitz
from kibitz.cli.options import (
    CONFIDENCE,
    FOUND,
    HANG_SECONDS,
    INTERRUPTED,
    RULES,
    STORED,
    Failing,
    FailOn,
    Game,
    Json,
    NamedGame,
    Unused,
    Workers,
    exit_by,
    number,
    option,
    text,
    texts,
    whole,
)
from kibitz.cli.passing import passing

app = typer.Typer()

_SEARCH = {
    "seconds": number("Give a deal up after this long.", "S"),
    "nodes": whole("Give a deal up after this many positions."),
    "memory": whole("Megabytes for each worker. Default: 1000.", "MB"),
    **RULES,
    "seed": whole("The same seed gives the same deals. Default: 0."),
    "deals": text("Take the deals from this file or pack.", "--deals", "FILE"),
}
_MANY = {
    **_SEARCH,
    "seeds": text("Another program's seeds: 1..1000, 7,9 or a file.", "--seeds", "SEEDS"),
    "shuffle": text(
        "Whose seeds they are: microsoft, dotnet, dotnet-shuffle or godot.", "--shuffle", "NAME"
    ),
    "hang_seconds": HANG_SECONDS,
    **STORED,
}
_VARY = texts("Draw a rule number afresh for each deal, as in cells=1..3.", "--vary", "NAME=VALUES")
_ID = text("Which deal. Default: the first.", "--id", "ID")


@app.command()
@passing(count=whole("How many deals. Default: all given, or else 1."), **_MANY)
def solve(game: Game, *, json: Json = False, **given: Any) -> None:
    """Prove each deal of a solo game solvable or not.

    With no limit given, a deal gets 10 seconds. --json prints a line a deal.
    """
    from kibitz.cli import deal_output, output

    def show(solution: "kibitz.Solution") -> None:
        output.print_json(solution.to_json()) if json else deal_output.print_solution(solution)

    with output.progress_bar("deals", resumes=True) as on_progress:
        solutions = kibitz.solve(game, on_progress=on_progress, on_result=show, **given)
    if not json:
        deal_output.print_solved(solutions)


@app.command()
@passing(
    count=whole("How many deals. Default: all given, or 1000."),
    width=number("Stop when the interval is this narrow, as in 0.05.", "W"),
    confidence=CONFIDENCE,
    vary=_VARY,
    **_MANY,
)
def winnability(game: Game, *, json: Json = False, **given: Any) -> None:
    """Measure the share of deals that can be won.

    With no limit given, a deal gets 2 seconds.
    """
    from kibitz.cli import deal_output, output

    with output.progress_bar("deals") as on_progress:
        result = kibitz.winnability(game, on_progress=on_progress, **given)
    output.print_json(result.to_json()) if json else deal_output.print_winnability(result)
    if result.status == "interrupted":
        raise typer.Exit(INTERRUPTED)


@app.command()
@passing(
    count=whole("How many to keep. Default: all given, or 100."),
    for_all=texts(
        "Prove each deal for all these values, as in target=2,Q.", "--for-all", "NAME=VALUES"
    ),
    vary=_VARY,
    difficulty=text("Keep only easy, medium or hard deals.", "--difficulty", "LEVEL"),
    even=texts("Keep as many of each difficulty, or of each value that varies.", "--even", "NAME"),
    **_MANY,
)
def pack(
    game: Game,
    out: Annotated[str, option("Where to write the pack.", metavar="FILE")],
    *,
    json: Json = False,
    **given: Any,
) -> None:
    """Write a file of deals proved solvable, to ship.

    With no limit given, a deal gets 200,000 nodes, which gives the same pack on every machine.
    """
    from kibitz.cli import deal_output, output

    with output.progress_bar("kept") as on_progress:
        result = kibitz.pack(game, out=out, on_progress=on_progress, **given)
    output.print_json(result.to_json()) if json else deal_output.print_pack(result, game)
    raise typer.Exit({"done": 0, "short": FOUND, "interrupted": INTERRUPTED}[result.status])


@app.command()
@passing(hang_seconds=HANG_SECONDS)
def verify(
    file: Annotated[str, typer.Argument(metavar="FILE", help="A pack.")],
    *,
    game: NamedGame = None,
    workers: Workers = None,
    fail_on: Failing = FailOn.ERROR,
    json: Json = False,
    db: Unused = None,
    **given: Any,
) -> None:
    """Play every proof in a pack again, with no search."""
    from kibitz.cli import deal_output, output

    with output.progress_bar("deals") as on_progress:
        result = kibitz.verify(file, game=game, workers=workers, on_progress=on_progress, **given)
    output.print_json(result.to_json()) if json else deal_output.print_verification(result)
    exit_by(result.findings, fail_on)


@app.command()
@passing(
    id=_ID, moves=texts("A move already made. Give them in order.", "--move", "TEXT"), **_SEARCH
)
def hint(
    game: Game, *, json: Json = False, workers: Unused = None, db: Unused = None, **given: Any
) -> None:
    """Give a move that keeps a game winnable, if there is one."""
    from kibitz.cli import deal_output, output
    from kibitz.search.solver import cap_process

    cap_process(given.get("memory"), flat=True)
    result = kibitz.hint(game, **given)
    output.print_json(result.to_json()) if json else deal_output.print_hint(result)


@app.command()
@passing(id=_ID, **_SEARCH)
def tutorial(
    game: Game, *, json: Json = False, workers: Unused = None, db: Unused = None, **given: Any
) -> None:
    """Print one deal's solution as numbered steps."""
    from kibitz.cli import deal_output, output
    from kibitz.search.solver import cap_process

    cap_process(given.get("memory"), flat=True)
    result = kibitz.tutorial(game, **given)
    output.print_json(result.to_json()) if json else deal_output.print_tutorial(result)


@app.command()
@passing(
    count=whole("How many deals. Default: all given, or 200."),
    confidence=CONFIDENCE,
    **_SEARCH,
    hang_seconds=HANG_SECONDS,
    **STORED,
)
def shortcuts(game: Game, *, json: Json = False, **given: Any) -> None:
    """Measure how often a game's solver shortcuts are wrong.

    With no limit given, a search gets 2 seconds.
    """
    from kibitz.cli import deal_output, output

    with output.progress_bar("deals", resumes=True) as on_progress:
        records = kibitz.shortcuts(game, on_progress=on_progress, **given)
    if json:
        output.print_json({"shortcuts": [record.to_json() for record in records]})
    else:
        deal_output.print_shortcuts(records)
