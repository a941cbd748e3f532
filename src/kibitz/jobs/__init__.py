"""One folder for each job of the user's, with its options, its result and its wording."""
