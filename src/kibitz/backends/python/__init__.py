"""From a GAME argument to a game."""
