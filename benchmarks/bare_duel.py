"""A card game with only the methods that a bare loop calls, and its roles."""

import kibitz
from kibitz.games.duel.rules import Duel


class BareDuel(Duel):
    """Duel without the work that a bare loop skips: its tracker, tags, invariants and metrics."""

    observers, tags, catalog = kibitz.Game.observers, kibitz.Game.tags, kibitz.Game.catalog
    check, metrics = kibitz.Game.check, kibitz.Game.metrics
