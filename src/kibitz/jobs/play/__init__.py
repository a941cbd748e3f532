"""Bots at work outside a run: one decision, in the background, or against a person."""
