"""The best decks of a game, and their counters."""
