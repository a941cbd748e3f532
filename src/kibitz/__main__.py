"""`python -m kibitz`."""

from kibitz.cli.main import main

main()
