"""Finds what each tag is worth, by playing games again with the tag banned for one side."""
