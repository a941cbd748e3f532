"""Games that are written as a blocking loop."""
