"""The game loop, and the replaying of what went wrong in it."""
