"""The commands for looking at results."""

import typer

app = typer.Typer()
