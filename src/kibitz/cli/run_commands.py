"""The commands for databases and clusters."""

from typing import Annotated, Any

import typer

import kibitz
from kibitz.cli.command import command
from kibitz.cli.options import DB, WORKERS, Run, argument, option, switch, text, whole

app = typer.Typer()
runs = typer.Typer(help="List, copy and delete stored runs.", no_args_is_help=True)
app.add_typer(runs, name="runs")

_CERTIFICATE = text("Default: KIBITZ_CERTIFICATE, or cluster.pem in Kibitz's settings.", "FILE")


@command(
    app,
    host=text("This computer's address on the network. Default: 127.0.0.1.", "ADDRESS"),
    port=whole("Default: 8786."),
    certificate=_CERTIFICATE,
    json=None,
)
def scheduler(**given: Any) -> None:
    """Start a cluster, and make its certificate."""
    from kibitz.cli import output
    from kibitz.runs.cluster.serving import schedule

    schedule(output.verbatim, **given)


@command(
    app,
    workers=WORKERS,
    host=text("Where the scheduler can call back. Default: found.", "ADDRESS"),
    port=whole("The port for that. Default: any."),
    certificate=_CERTIFICATE,
    json=None,
)
def worker(address: Annotated[str, argument("ADDRESS", "The scheduler's.")], **given: Any) -> None:
    """Lend this computer to a cluster."""
    from kibitz.cli import output
    from kibitz.runs.cluster.serving import work

    work(address, output.verbatim, **given)


@command(runs, called="list", db=DB)
def list_runs(**given: Any) -> None:
    """List the stored runs, newest first."""
    from kibitz.cli import output

    found = kibitz.list_runs(**given)
    if output.wants_json() or not found:
        output.show({"runs": [run.to_json() for run in found]}, "There are no runs.")
    else:
        headings = ["run", "name", "command", "game", "status", "stored", "started"]
        output.print_table(headings, [*map(_cells, found)])


def _cells(run: "kibitz.RunInfo") -> list[str]:
    stored, started = f"{run.stored:,}", f"{run.created.astimezone():%Y-%m-%d %H:%M}"
    return [str(run.id), run.name or "", run.kind, run.game, run.status, stored, started]


@command(runs, called="copy", name=text("Another name for the copy.", "NAME"), db=DB)
def copy_run(
    run: Run, to: Annotated[str, option("The database to copy it to.", metavar="DB")], **given: Any
) -> None:
    """Copy a run to another database."""
    from kibitz.cli import output

    copy = kibitz.copy_run(run, to=to, **given)
    output.show(copy, f"The copy is run {copy.id} there.")


@command(runs, called="delete", force=switch("Even if it is running."), db=DB)
def delete_run(run: Run, **given: Any) -> None:
    """Delete a run for good."""
    from kibitz.cli import output

    gone = kibitz.delete_run(run, **given)
    output.show(gone, f"Deleted run {gone.id}, `kibitz {gone.kind}` on {gone.game}.")
