"""Solitaires from a rule file."""
