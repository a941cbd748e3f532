"""Solving deals, and shipping them in packs."""
