"""Restricted play: what a side loses when it may not use a tag."""
