"""One folder for each kind of rules."""
