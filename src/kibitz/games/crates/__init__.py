"""Crates, a puzzle in plain Python whose levels are in a file."""
