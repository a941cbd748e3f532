"""Reads stored runs: queries, comparison and export."""
