"""Self-play that improves a personality, or gives it levels."""
