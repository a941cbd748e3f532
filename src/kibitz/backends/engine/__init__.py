"""Games that live in another process, or in a loop of their own."""
