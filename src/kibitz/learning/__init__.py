"""A network that rates actions: its inputs, its sums and its update. See `docs/learning.md`."""
