"""Batches, worker processes and the store. Knows nothing of games."""
