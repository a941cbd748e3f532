"""Cards as numbers, and sets of cards as the bits of one integer.

A card's number is four times its rank plus its slot, and 64 more in a second deck. Ranks count
from 0 at the foundations' first card. The slots are the suits, black ones first; with fewer suits,
several slots hold the same one. A card's *face* is its number in the first deck. *Twins* are the
two cards of one rank and colour. A card on a foundation is *founded*.
"""

import functools
import re
from collections.abc import Iterable
from itertools import pairwise

RANKS = "A23456789TJQK"
SLOTS = {4: "CSDH", 2: "SSHH", 1: "SSSS"}
SECOND_DECK, FACE = 64, 63
CARD_NUMBERS = 120

ACES = 0xF
ONE_SLOT = 0x1111111111111
EVEN_SLOTS = 0x5555555555555
BLACK = 0x3333333333333

_RANK_WORDS = dict(zip("ATJQK", ["ace", "10", "jack", "queen", "king"], strict=True))
_SUIT_WORDS = {"C": "clubs", "D": "diamonds", "H": "hearts", "S": "spades"}
SUIT_SIGNS = {"C": "♣", "D": "♦", "H": "♥", "S": "♠"}
_SYMBOLS = str.maketrans("♣♦♥♠♧♢♡♤", "CDHSCDHS", "\ufe0f ")


def rank_named(text: object) -> int | None:
    """The rank of "A", "7", "10", "T", "Q" or 12, counting from 0."""
    name = str(text).strip().upper()
    if re.fullmatch(r"0?[1-9]|1[0-3]", name):
        return int(name) - 1
    return RANKS.index(name) if len(name) == 1 and name in RANKS else None


@functools.lru_cache(maxsize=1024)
def card_named(text: str) -> str | None:
    """The usual name, such as "TH", of a card written as "10h", "th" or "10♥"."""
    name = text.translate(_SYMBOLS).upper()
    rank = rank_named(name[:-1])
    return RANKS[rank] + name[-1] if rank is not None and name[-1] in _SUIT_WORDS else None


def in_words(name: str) -> str:
    """Such as "the queen of hearts" for "QH"."""
    return f"the {_RANK_WORDS.get(name[0], name[0])} of {_SUIT_WORDS[name[1]]}"


def set_of(cards: Iterable[int]) -> int:
    """The set of these cards."""
    return sum(1 << card for card in cards)


def chain(cards: list[int], uncovers: list[int]) -> int:
    """Note the set that each of these cards, listed top first, uncovers. Returns the top one's."""
    for card, below in pairwise(cards):
        uncovers[card] = 1 << below
    return set_of(cards[:1])


def highest(cards: int) -> int:
    """The highest member of a set that is not empty."""
    return cards.bit_length() - 1


def lowest(cards: int) -> int:
    """The lowest member of a set that is not empty."""
    return (cards & -cards).bit_length() - 1


def other_colour(cards: int) -> int:
    """The set with red and black exchanged."""
    return (cards & BLACK) << 2 | cards >> 2 & BLACK


def count_twins(cards: int) -> int:
    """For each rank and colour, how many of the two are in the set, as a two-bit number."""
    return (cards & EVEN_SLOTS) + (cards >> 1 & EVEN_SLOTS)


def count_ranks(cards: int) -> int:
    """For each rank, how many of the four are in the set, as a four-bit number."""
    twins = count_twins(cards)
    return (twins & BLACK) + (twins >> 2 & BLACK)
