"""Finds out whether a game takes its decks as rule numbers, and makes random ones for it."""

import contextlib
from collections import Counter
from collections.abc import Iterator
from typing import Any

from kibitz.game.data import Model, replace
from kibitz.game.rng import Rng
from kibitz.game.settings import rule_numbers
from kibitz.game.slots import Slots
from kibitz.simulate import loop
from kibitz.simulate.faults import FAILURES
from kibitz.simulate.lots.deck_fields import Cards, DeckFields, card_tables
from kibitz.simulate.spec import GameSpec, LoadedGame, load

_FEWEST_CARDS, _LARGEST_DECK, _TRIES = 4, 60, 10
_PRACTICE_GAMES = 400


class RandomDecks(Model, frozen=True):
    """Decks in which each card of a table is as likely as any other."""

    fields: DeckFields
    size: int
    """How many different cards a deck has."""
    copies: int

    def draw(self, dice: Rng) -> list[Cards]:
        """The different cards of each side's deck."""
        places = range(len(self.fields.cards))
        picks = [sorted(dice.sample(places, self.size)) for _ in range(self.fields.side_count)]
        return [tuple(self.fields.cards[place] for place in each) for each in picks]

    def settings(self, decks: list[Cards]) -> dict[str, Any]:
        """The rule numbers that give each side its deck."""
        settings: dict[str, Any] = {}
        for side, deck in enumerate(decks):
            copies = tuple(card for card in deck for _ in range(self.copies))
            settings |= self.fields.settings(side, copies, None)
        return settings


def is_legal(loaded: LoadedGame, settings: dict[str, Any]) -> bool:
    """Whether a game can start with these decks. The rules may refuse some."""
    with contextlib.suppress(*FAILURES):
        loop.first_state(Slots(loaded.variant(settings).game), Rng(), loaded.deals[0].deal)
        return True
    return False


def likely_decks(loaded: LoadedGame) -> Iterator[RandomDecks]:
    """Each kind of deck that the game accepts. A deck that the user has set is left alone."""
    numbers = rule_numbers(loaded.game)
    fields = [n for n, v in numbers.items() if "deck" in n.lower() and isinstance(v, str | list)]
    fields = [name for name in fields if "." not in name]
    if len(fields) != loaded.game.players or loaded.spec.settings.keys() & fields:
        return
    own, are_text = numbers[fields[0]], [isinstance(numbers[name], str) for name in fields]
    listed = Counter(str(card).strip() for card in (own.split("+") if are_text[0] else own))
    for table, cards in card_tables(loaded.game).items():
        if table in fields or len(cards) < _FEWEST_CARDS:
            continue
        known = DeckFields(fields, are_text, loaded.sides, cards)
        for size, copies in _shapes(listed, cards):
            decks, dice = RandomDecks(known, size, copies), Rng()
            tries = (is_legal(loaded, decks.settings(decks.draw(dice))) for _ in range(_TRIES))
            if (next(tries) or next(tries)) and sum(tries) >= _TRIES / 3:
                yield decks
                break


def _shapes(own: Counter[str], cards: list[str]) -> list[tuple[int, int]]:
    """The sizes and copies to try: the nearest to the game's own deck, if that lists cards."""
    if own and own.keys() <= {*cards}:
        shapes = [(own.total() // n, n) for n in range(1, own.total()) if own.total() % n == 0]
        return sorted((s for s in shapes if s[0] < len(cards)), key=lambda s: abs(s[0] - len(own)))
    sizes = range(2, min(len(cards), _LARGEST_DECK + 1))
    return [(size, 1) for size in sorted(sizes, key=lambda size: abs(size - len(cards) / 3))]


def with_random_decks(spec: GameSpec, decks: RandomDecks) -> GameSpec:
    """In a worker: the spec in which about half of the games have random decks."""
    loaded, dice = load(spec), Rng()
    count = len(loaded.deals) * -(-_PRACTICE_GAMES // len(loaded.deals))
    drawn = [decks.settings(decks.draw(dice)) if dice.randrange(2) else {} for _ in range(count)]
    with loaded.watching():
        return replace(spec, variants=[each if is_legal(loaded, each) else {} for each in drawn])
