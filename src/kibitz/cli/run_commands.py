"""The commands for databases and clusters."""

import typer

app = typer.Typer()
