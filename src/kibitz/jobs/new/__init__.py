"""A game to start from."""
