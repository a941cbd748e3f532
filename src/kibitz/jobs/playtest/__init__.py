"""Testers, observers, statistics and verdicts."""
