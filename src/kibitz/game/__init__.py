"""The game contract, and the data that every other part shares."""
