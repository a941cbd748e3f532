"""The commands for deals."""

from typing import Annotated

import typer

import kibitz
from kibitz.cli.options import (
    FOUND,
    INTERRUPTED,
    Cluster,
    Confidence,
    Db,
    Failing,
    FailOn,
    Game,
    Interpreted,
    Json,
    Name,
    NamedGame,
    Resume,
    Settings,
    Workers,
    exit_by,
    option,
    pairs,
)

app = typer.Typer()

Deals = Annotated[str | None, option("Take the deals from this file or pack.", metavar="FILE")]
Seed = Annotated[int, option("The same seed gives the same deals. Default: 0.", metavar="N")]
Seeds = Annotated[
    str | None, option("Another program's seeds: 1..1000, 7,9 or a file.", metavar="SEEDS")
]
Shuffle = Annotated[
    str | None,
    option("Whose seeds they are: microsoft, dotnet, dotnet-shuffle or godot.", metavar="NAME"),
]
Seconds = Annotated[float | None, option("Give a deal up after this long.", metavar="S")]
Nodes = Annotated[int | None, option("Give a deal up after this many positions.", metavar="N")]
Memory = Annotated[int | None, option("Megabytes for each worker. Default: 1000.", metavar="MB")]
Vary = Annotated[
    list[str] | None,
    option("Draw a rule number afresh for each deal, as in cells=1..3.", metavar="NAME=VALUES"),
]
Id = Annotated[str | None, option("Which deal. Default: the first.", "--id", metavar="ID")]


def _count(help_text: str) -> object:
    return option(help_text, metavar="N")


@app.command()
def solve(
    game: Game,
    deals: Deals = None,
    seeds: Seeds = None,
    shuffle: Shuffle = None,
    count: Annotated[int | None, _count("How many deals. Default: all given, or else 1.")] = None,
    seconds: Seconds = None,
    nodes: Nodes = None,
    memory: Memory = None,
    seed: Seed = 0,
    settings: Settings = None,
    workers: Workers = None,
    db: Db = None,
    cluster: Cluster = None,
    name: Name = None,
    resume: Resume = False,
    interpreted: Interpreted = False,
    json: Annotated[bool, option("Print a line of JSON for each deal.", "--json")] = False,
) -> None:
    """Prove each deal of a solo game solvable or not.

    With no limit given, a deal gets 10 seconds.
    """
    from kibitz.cli import deal_output, output

    with output.progress_bar("deals", resumes=True) as on_progress:
        solutions = kibitz.solve(
            game,
            deals=deals,
            seeds=seeds,
            shuffle=shuffle,
            count=count,
            seconds=seconds,
            nodes=nodes,
            memory=memory,
            seed=seed,
            settings=pairs(settings),
            workers=workers,
            db=db,
            cluster=cluster,
            name=name,
            resume=resume,
            interpreted=interpreted,
            on_progress=on_progress,
            on_result=lambda each: (
                output.print_json(each.to_json()) if json else deal_output.print_solution(each)
            ),
        )
    if not json:
        deal_output.print_solved(solutions)


@app.command()
def winnability(
    game: Game,
    count: Annotated[int | None, _count("How many deals. Default: all given, or 1000.")] = None,
    width: Annotated[
        float | None, option("Stop when the interval is this narrow, as in 0.05.", metavar="W")
    ] = None,
    confidence: Confidence = 0.95,
    vary: Vary = None,
    deals: Deals = None,
    seeds: Seeds = None,
    shuffle: Shuffle = None,
    seconds: Seconds = None,
    nodes: Nodes = None,
    memory: Memory = None,
    seed: Seed = 0,
    settings: Settings = None,
    workers: Workers = None,
    db: Db = None,
    cluster: Cluster = None,
    name: Name = None,
    resume: Resume = False,
    interpreted: Interpreted = False,
    json: Json = False,
) -> None:
    """Measure the share of deals that can be won.

    With no limit given, a deal gets 2 seconds.
    """
    from kibitz.cli import deal_output, output

    with output.progress_bar("deals") as on_progress:
        result = kibitz.winnability(
            game,
            count=count,
            width=width,
            confidence=confidence,
            vary=pairs(vary, "--vary"),
            deals=deals,
            seeds=seeds,
            shuffle=shuffle,
            seconds=seconds,
            nodes=nodes,
            memory=memory,
            seed=seed,
            settings=pairs(settings),
            workers=workers,
            db=db,
            cluster=cluster,
            name=name,
            resume=resume,
            interpreted=interpreted,
            on_progress=on_progress,
        )
    output.print_json(result.to_json()) if json else deal_output.print_winnability(result)
    if result.status == "interrupted":
        raise typer.Exit(INTERRUPTED)


@app.command()
def pack(
    game: Game,
    out: Annotated[str, option("Where to write the pack.", metavar="FILE")],
    count: Annotated[int | None, _count("How many to keep. Default: all given, or 100.")] = None,
    for_all: Annotated[
        list[str] | None,
        option("Prove each deal for all these values, as in target=2,Q.", metavar="NAME=VALUES"),
    ] = None,
    vary: Vary = None,
    difficulty: Annotated[
        str | None, option("Keep only easy, medium or hard deals.", metavar="LEVEL")
    ] = None,
    even: Annotated[
        list[str] | None,
        option("Keep as many of each difficulty, or of each value that varies.", metavar="NAME"),
    ] = None,
    deals: Deals = None,
    seeds: Seeds = None,
    shuffle: Shuffle = None,
    seconds: Seconds = None,
    nodes: Nodes = None,
    memory: Memory = None,
    seed: Seed = 0,
    settings: Settings = None,
    workers: Workers = None,
    db: Db = None,
    cluster: Cluster = None,
    name: Name = None,
    resume: Resume = False,
    interpreted: Interpreted = False,
    json: Json = False,
) -> None:
    """Write a file of deals that are proved solvable, for your game to ship.

    With no limit given, a deal gets 200,000 nodes, which gives the same pack on every machine.
    """
    from kibitz.cli import deal_output, output

    with output.progress_bar("kept") as on_progress:
        result = kibitz.pack(
            game,
            out=out,
            count=count,
            for_all=pairs(for_all, "--for-all"),
            vary=pairs(vary, "--vary"),
            difficulty=difficulty,
            even=even or (),
            deals=deals,
            seeds=seeds,
            shuffle=shuffle,
            seconds=seconds,
            nodes=nodes,
            memory=memory,
            seed=seed,
            settings=pairs(settings),
            workers=workers,
            db=db,
            cluster=cluster,
            name=name,
            resume=resume,
            interpreted=interpreted,
            on_progress=on_progress,
        )
    output.print_json(result.to_json()) if json else deal_output.print_pack(result, game)
    raise typer.Exit({"done": 0, "short": FOUND, "interrupted": INTERRUPTED}[result.status])


@app.command()
def verify(
    file: Annotated[str, typer.Argument(metavar="FILE", help="A pack.")],
    game: NamedGame = None,
    workers: Workers = None,
    fail_on: Failing = FailOn.ERROR,
    json: Json = False,
) -> None:
    """Play every proof in a pack again, with no search."""
    from kibitz.cli import deal_output, output

    with output.progress_bar("deals") as on_progress:
        result = kibitz.verify(file, game=game, workers=workers, on_progress=on_progress)
    output.print_json(result.to_json()) if json else deal_output.print_verification(result)
    exit_by(result.findings, fail_on)


@app.command()
def hint(
    game: Game,
    deals: Deals = None,
    id: Id = None,
    moves: Annotated[
        list[str] | None,
        option("A move already made. Give them in order.", "--move", metavar="TEXT"),
    ] = None,
    seconds: Seconds = None,
    nodes: Nodes = None,
    memory: Memory = None,
    seed: Seed = 0,
    settings: Settings = None,
    interpreted: Interpreted = False,
    json: Json = False,
) -> None:
    """Give a move that keeps a game winnable, or say that it is lost."""
    from kibitz.cli import deal_output, output

    result = kibitz.hint(
        game,
        deals=deals,
        id=id,
        moves=moves or (),
        seconds=seconds,
        nodes=nodes,
        memory=memory,
        seed=seed,
        settings=pairs(settings),
        interpreted=interpreted,
    )
    output.print_json(result.to_json()) if json else deal_output.print_hint(result)


@app.command()
def tutorial(
    game: Game,
    deals: Deals = None,
    id: Id = None,
    seconds: Seconds = None,
    nodes: Nodes = None,
    memory: Memory = None,
    seed: Seed = 0,
    settings: Settings = None,
    interpreted: Interpreted = False,
    json: Annotated[bool, option("Print the steps as data too.", "--json")] = False,
) -> None:
    """Print one deal's solution as numbered steps."""
    from kibitz.cli import deal_output, output

    result = kibitz.tutorial(
        game,
        deals=deals,
        id=id,
        seconds=seconds,
        nodes=nodes,
        memory=memory,
        seed=seed,
        settings=pairs(settings),
        interpreted=interpreted,
    )
    output.print_json(result.to_json()) if json else deal_output.print_tutorial(result)


@app.command()
def shortcuts(
    game: Game,
    count: Annotated[int | None, _count("How many deals. Default: all given, or 200.")] = None,
    confidence: Confidence = 0.95,
    deals: Deals = None,
    seconds: Seconds = None,
    nodes: Nodes = None,
    memory: Memory = None,
    seed: Seed = 0,
    settings: Settings = None,
    workers: Workers = None,
    db: Db = None,
    cluster: Cluster = None,
    name: Name = None,
    resume: Resume = False,
    interpreted: Interpreted = False,
    json: Json = False,
) -> None:
    """Measure how often each of a game's unsound shortcuts is wrong.

    With no limit given, a search gets 2 seconds.
    """
    from kibitz.cli import deal_output, output

    with output.progress_bar("deals", resumes=True) as on_progress:
        records = kibitz.shortcuts(
            game,
            count=count,
            confidence=confidence,
            deals=deals,
            seconds=seconds,
            nodes=nodes,
            memory=memory,
            seed=seed,
            settings=pairs(settings),
            workers=workers,
            db=db,
            cluster=cluster,
            name=name,
            resume=resume,
            interpreted=interpreted,
            on_progress=on_progress,
        )
    if json:
        output.print_json({"shortcuts": [record.to_json() for record in records]})
    else:
        deal_output.print_shortcuts(records)
