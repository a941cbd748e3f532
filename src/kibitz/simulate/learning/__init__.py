"""Trains a bot by self-play, for any job that wants one. `kibitz/learning/` has the network."""
