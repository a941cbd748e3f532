"""Finding the rule numbers that meet a game's goals, and restricted play."""
