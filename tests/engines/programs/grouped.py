"""Joust with two cards to a tag, so that a tag can have several actions. Each SDK has its twin."""

from pathlib import Path

import kibitz

Joust = type(kibitz.load_game(str(Path(__file__).parents[3] / "sdk/python/joust.py")))


class Grouped(Joust):
    def tags(self, state, player, action):
        return [] if action == "rest" else ["card:long" if len(action) > 5 else "card:short"]
