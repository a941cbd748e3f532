"""Keeps, a small war in fog."""
