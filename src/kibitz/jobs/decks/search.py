"""Policy-space response oracles: each round adds the best answer to the decks found so far."""

import time
from collections.abc import Callable

import numpy as np

from kibitz.game.rng import seed_for
from kibitz.jobs.decks.metagame import Matchups
from kibitz.jobs.decks.oracle import Oracle
from kibitz.jobs.decks.pairings import Pairing, Referee
from kibitz.simulate.lots.deck_fields import Cards, DeckFields

_PILOT_GAMES, _STEPS, _FINALISTS = 16, 3, 4
_OPENING, _ROUNDS, _FINAL = 0.22, 0.5, 0.28
"""Shares of the games. A quarter of each round goes on its new deck's matchups."""
_MOST_A_PHASE = 20_000
"""A phase's decks go to the workers with each batch, so they must not be too many."""


def random_pairings(
    fields: DeckFields, size: int, copies: int, count: int, seed: int
) -> list[Pairing]:
    """Games between decks in which every card is as likely as any other."""
    dice, sides = np.random.default_rng(seed % (1 << 63)), fields.side_count

    def deck() -> Cards:
        picks = np.sort(dice.choice(len(fields.cards) * copies, size, replace=False))
        return tuple(fields.cards[pick // copies] for pick in picks.tolist())

    return [Pairing(game % sides, deck(), deck() if sides > 1 else None) for game in range(count)]


class Search:
    """Its decks and matchups grow as it goes, so there is an answer after Ctrl-C too."""

    def __init__(self, referee: Referee, size: int, copies: int, seed: int) -> None:
        self.decks: list[Cards] = []
        self.matchups = Matchups(referee.fields.side_count)
        self.challenged: list[Cards] = []
        """The decks that had most of the metagame while a round looked for their counter."""
        self.is_confirmed = False
        self._referee, self._size, self._copies, self._seed = referee, size, copies, seed
        self._oracle = Oracle(referee.fields.cards, size, copies)
        self._dice = np.random.default_rng(seed_for(seed, "decks") % (1 << 63))

    def run(self, rounds: int, games: int | None, seconds_left: Callable[[], float]) -> None:
        """Search within so many games, or else within the time."""
        self._games, self._seconds_left, self._left = games, seconds_left, 1.0
        self._began = time.monotonic()
        self._try_random_decks(_PILOT_GAMES)  # which also tells how quick games are
        self._try_random_decks(self._count(_OPENING))
        self._add_favourite()
        for _ in range(rounds):
            self._answer(_ROUNDS / rounds)
        self._confirm()

    def _count(self, share: float) -> int:
        """The games for the next phase. What rests on timing is stored, for a resumed run."""
        referee, run = self._referee, self._referee.run

        def affordable() -> int:
            speed = referee.games / max(time.monotonic() - self._began, run.seconds, 1e-3)
            return round(speed * self._seconds_left() * share / self._left)

        count = round(self._games * share) if self._games else None
        count = run.decide(f"games {referee.phase}", affordable) if count is None else count
        referee.progress, self._left = 1 - self._left, self._left - share
        return min(max(count, 2), _MOST_A_PHASE)

    def _try_random_decks(self, count: int) -> None:
        seed, fields = seed_for(self._seed, self._referee.phase), self._referee.fields
        pairings = random_pairings(fields, self._size, self._copies, count, seed)
        self._oracle.learn(self._referee.play("Trying random decks", pairings), from_rivals=True)

    def _answer(self, share: float) -> None:
        """Find the best deck against the metagame, and play it against each known deck."""
        shares, sides = self.matchups.shares(self.decks), self.matchups.sides
        self.challenged += [d for d, part in zip(self.decks, shares, strict=True) if part > 0.5]
        self._oracle.doubt()
        for _ in range(_STEPS):
            trials = self._oracle.trials(self._count(0.75 * share / _STEPS), self._dice)
            rivals = self._dice.choice(len(self.decks), len(trials), p=shares).tolist()
            pairings = [
                Pairing(game % sides, deck, self.decks[rival] if sides > 1 else None)
                for game, (deck, rival) in enumerate(zip(trials, rivals, strict=True))
            ]
            self._oracle.learn(self._referee.play("Looking for a counter", pairings))
        count, new = self._count(0.25 * share), self._add_favourite()
        new = self.decks if len(self.decks) == 2 else new
        if pairings := [*self.matchups.pairings(new, self.decks, count)]:
            self.matchups.add(self._referee.play("Playing the matchups", pairings))

    def _add_favourite(self) -> list[Cards]:
        """The best deck that is not yet known, if there is any."""
        new = [deck for deck in self._oracle.favourites() if deck not in self.decks][:1]
        self.decks += new
        return new

    def _confirm(self) -> None:
        """Play the best decks on new seeds, since they were chosen partly for their luck."""
        shares = dict(zip(self.decks, self.matchups.shares(self.decks), strict=True))
        ranked = sorted(self.decks, key=shares.__getitem__)[::-1]  # of equals, the latest first
        finalists = ranked[: max(_FINALISTS, sum(map(bool, shares.values())))]
        fresh, everyone = Matchups(self.matchups.sides), [*finalists, None]
        pairings = [*fresh.pairings(everyone, everyone, self._count(_FINAL))]
        fresh.add(self._referee.play("Confirming the best decks", pairings))
        self.decks, self.matchups, self.is_confirmed = finalists, fresh, True
