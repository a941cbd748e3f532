"""The commands for databases and clusters."""

from typing import TYPE_CHECKING, Annotated

import typer

from kibitz.cli.options import Db, Json, Run, Workers, option

if TYPE_CHECKING:
    from kibitz.runs.store import RunInfo

app = typer.Typer()
runs = typer.Typer(help="List, copy and delete stored runs.", no_args_is_help=True)
app.add_typer(runs, name="runs")

Certificate = Annotated[
    str | None,
    option("Default: KIBITZ_CERTIFICATE, or cluster.pem in Kibitz's settings.", metavar="FILE"),
]


@app.command()
def scheduler(
    host: Annotated[
        str,
        option("This computer's address on the network. Default: 127.0.0.1.", metavar="ADDRESS"),
    ] = "127.0.0.1",
    port: Annotated[int, option("Default: 8786.", metavar="N")] = 8786,
    certificate: Certificate = None,
) -> None:
    """Start a cluster, and make its certificate."""
    from kibitz.cli import output
    from kibitz.runs.cluster.serving import schedule

    schedule(host, port, certificate, output.verbatim)


@app.command()
def worker(
    address: Annotated[str, typer.Argument(metavar="ADDRESS", help="The scheduler's.")],
    workers: Workers = None,
    host: Annotated[
        str | None, option("Where the scheduler can call back. Default: found.", metavar="ADDRESS")
    ] = None,
    port: Annotated[int, option("The port for that. Default: any.", metavar="N")] = 0,
    certificate: Certificate = None,
) -> None:
    """Lend this computer to a cluster."""
    from kibitz.cli import output
    from kibitz.runs.cluster.serving import work

    work(address, workers, host, port, certificate, output.verbatim)


@runs.command("list")
def list_runs(db: Db = None, json: Json = False) -> None:
    """List the stored runs, newest first."""
    from kibitz.cli import output
    from kibitz.runs import managing

    found = managing.list_runs(db=db)
    if json:
        output.print_json({"runs": [run.to_json() for run in found]})
    elif found:
        headings = ["run", "name", "command", "game", "status", "stored", "started"]
        output.print_table(headings, [*map(_cells, found)])
    else:
        output.line("There are no runs.")


def _cells(run: "RunInfo") -> list[str]:
    started = f"{run.created.astimezone():%Y-%m-%d %H:%M}"
    return [
        str(run.id),
        run.name or "",
        run.kind,
        run.game,
        run.status,
        f"{run.stored:,}",
        started,
    ]


@runs.command("copy")
def copy_run(
    run: Run,
    to: Annotated[str, option("The database to copy it to.", metavar="DB")],
    name: Annotated[
        str | None, option("Another name for the copy.", "--name", metavar="NAME")
    ] = None,
    db: Db = None,
    json: Json = False,
) -> None:
    """Copy a run to another database."""
    from kibitz.cli import output
    from kibitz.runs import managing

    copy = managing.copy_run(run, to=to, db=db, name=name)
    output.print_json(copy.to_json()) if json else output.line(f"The copy is run {copy.id} there.")


@runs.command("delete")
def delete_run(
    run: Run,
    force: Annotated[bool, option("Even if it is running.", "--force")] = False,
    db: Db = None,
    json: Json = False,
) -> None:
    """Delete a run for good."""
    from kibitz.cli import output
    from kibitz.runs import managing

    gone = managing.delete_run(run, db=db, force=force)
    words = f"Deleted run {gone.id}, `kibitz {gone.kind}` on {gone.game}."
    output.print_json(gone.to_json()) if json else output.line(words)
