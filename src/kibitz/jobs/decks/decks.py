"""`kibitz.decks`: the best decks, their counters, and how often each would be played."""

import contextlib
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Unpack

from kibitz.backends.loading import GameSource
from kibitz.game.data import from_data, to_data
from kibitz.game.errors import InputError, require_confidence, require_positive
from kibitz.game.findings import Finding
from kibitz.game.wording import counted
from kibitz.jobs.decks.pairings import DeckGames, Referee, with_decks
from kibitz.jobs.decks.search import Search, random_pairings
from kibitz.simulate.bot_loading import BotSource
from kibitz.simulate.learning import cache
from kibitz.simulate.learning.cache import LEARNED
from kibitz.simulate.learning.curve import Learned
from kibitz.simulate.learning.learner import Budget, Learner
from kibitz.simulate.lineup import Lineup
from kibitz.simulate.lots.deck_fields import DeckFields, read_fields
from kibitz.simulate.options import Options, with_options
from kibitz.simulate.run import Run, RunResult, open_run
from kibitz.simulate.spec import GameSpec
from kibitz.stats import Estimate

MINUTES, ROUNDS = 5.0, 4

_PRACTICE_SHARE, _PRACTICE_PAIRINGS, _MOST_CHOICES = 0.3, 300, 3000


@dataclass(frozen=True)
class Deck:
    """One of the best decks."""

    cards: list[str]
    share: float
    """How often it is played when all choose their decks as well as they can."""
    against: list[Estimate | None]
    """Its score against each deck of the list. It is empty in a game of one side."""
    score: Estimate | None
    """Its score against the game's own decks or, in a game of one side, by itself."""


@dataclass(frozen=True)
class Metagame(RunResult):
    """The best decks that a search found, the most played first."""

    status: str
    """It is "done", or "interrupted" after Ctrl-C."""
    bot: str
    games: int
    confidence: float
    decks: list[Deck]
    own_score: Estimate | None
    """In a game of one side, the score of the game's own deck."""
    in_every_deck: list[str]
    """Of the decks that have a share, as is `in_no_deck`."""
    in_no_deck: list[str]
    findings: list[Finding]
    notes: list[str]


@with_options
def decks(
    game: GameSource,
    *,
    fields: Sequence[str] = (),
    table: str = "",
    size: int = 0,
    copies: int = 1,
    bot: BotSource = LEARNED,
    rounds: int = ROUNDS,
    minutes: float | None = None,
    games: int | None = None,
    confidence: float = 0.95,
    seed: int = 0,
    **shared: Unpack[Options],
) -> Metagame:
    """Search for decks of `size` cards from `table`. See `docs/decks.md`.

    `fields` are the rule numbers that hold each seat's deck. It takes five minutes by default.
    """
    fields, began = [fields] if isinstance(fields, str) else [*fields], time.monotonic()
    if not (fields and table and size):
        raise InputError("Say what a deck is: --deck deck0 --deck deck1 --from cards --size 10")
    require_positive(size=size, copies=copies, rounds=rounds, minutes=minutes, games=games)
    require_confidence(confidence)
    if minutes and games:
        raise InputError("Give either --minutes or --games.")
    spec, lineup, copies = GameSpec.of(game, shared), Lineup.of([bot]), min(copies, size)
    with open_run("decks", spec, shared) as run:
        known = run.worker.call(read_fields, spec, fields, table)
        _require_a_choice(known, size, copies)
        options: dict[str, Any] = {"fields": fields, "table": table, "size": size, "copies": copies}
        options |= {"bot": lineup.who, "rounds": rounds, "minutes": minutes, "games": games}
        options |= {"seed": seed, "max_actions": spec.max_actions}
        options["deals"] = spec.digest_of_deals()
        if not (learns := bot == LEARNED and LEARNED not in run.info.personalities):
            lineup = Lineup(cache.with_learned(run, spec, lineup.players), lineup.names)
            options["contents of the bot"] = run.prepare(DeckGames(spec, lineup, 0).prepare)
        run.begin(options)
        seconds, practised = 60 * (minutes or MINUTES), 0.0
        if learns:
            pairings = random_pairings(known, size, copies, _PRACTICE_PAIRINGS, seed)
            budget = Budget(games) if games else Budget(None, _PRACTICE_SHARE * seconds, True)
            learned = _practise(run, with_decks(spec, known, pairings), seed, budget)
            lineup = Lineup([learned.for_measuring(cache.file_of(learned.bot), 1)], [LEARNED])
            practised = learned.seconds
        referee = Referee(run, known, lineup, seed)
        search = Search(referee, size, copies, seed)
        with contextlib.suppress(KeyboardInterrupt):
            search.run(
                rounds,
                games,
                lambda: seconds - max(time.monotonic() - began, practised + run.seconds),
            )
        if not search.decks:
            raise KeyboardInterrupt
        if referee.unfinished > referee.games / 2:
            raise InputError("Most games got stuck or never ended. `kibitz playtest` shows how.")
        run.status = "done" if search.is_confirmed else "interrupted"
        return run.finish(_report(run, referee, search, lineup.who, confidence))


def _require_a_choice(fields: DeckFields, size: int, copies: int) -> None:
    choices = len(fields.cards) * copies
    cards = f"{counted(len(fields.cards), 'card')} with --copies {copies}"
    if choices <= size:
        raise InputError(f"{cards} leave no choice for a deck of {size}. Check both numbers.")
    if choices > _MOST_CHOICES:
        raise InputError(f"{cards} are too many to search. The most is {_MOST_CHOICES:,} in all.")


def _practise(run: Run, spec: GameSpec, seed: int, budget: Budget) -> Learned:
    """A bot that has played every card. With a time, it starts from the last bot for this game."""

    def practise() -> object:
        start = None if budget.games else cache.last_bot(run, run.spec)
        learner = Learner(run, spec, seed, start)
        return to_data(learner.learn(budget, lambda doing, games, _: run.show(doing, games, 0)))

    return from_data(run.decide("bot", practise), Learned)


def _report(run: Run, referee: Referee, search: Search, bot: str, confidence: float) -> Metagame:
    table, has_rivals = search.matchups, search.matchups.sides > 1
    shares = dict(zip(search.decks, table.shares(search.decks), strict=True))
    ranked = sorted(shares, key=lambda deck: -shares[deck])
    found = [
        Deck(
            [*deck],
            shares[deck],
            [table.score(deck, rival, confidence) for rival in ranked if has_rivals],
            table.score(deck, None, confidence),
        )
        for deck in ranked
    ]
    played, cards = [deck for deck in ranked if shares[deck]], referee.fields.cards
    notes = [*run.info.notes, *run.notes]
    if unfinished := referee.unfinished:
        notes.append(f"{counted(unfinished, 'game')} got stuck or never ended, and are left out.")
    return Metagame(
        *run.header,
        run.status,
        bot,
        referee.games,
        confidence,
        found,
        None if has_rivals else table.score(None, None, confidence),
        [card for card in cards if all(card in deck for deck in played)],
        [card for card in cards if not any(card in deck for deck in played)],
        [*_dominant(search, ranked, bot, confidence)] if has_rivals else [],
        notes,
    )


def _dominant(
    search: Search, ranked: Sequence[tuple[str, ...]], bot: str, confidence: float
) -> Iterator[Finding]:
    """A deck that surely beats all the others, although a round looked for its counter."""
    best, *others = ranked
    strict = 1 - (1 - confidence) / len(ranked)
    beats_all = others and all(search.matchups.surely_beats(best, each, strict) for each in others)
    if search.is_confirmed and best in search.challenged and beats_all:
        message = (
            f"One deck beats every other that Kibitz found, in {bot} play: {listed(best)}. It "
            "did so again in new games, so that is unlikely to be luck, and a search for a counter "
            "failed. Weaken its best cards, or add a card that answers them."
        )
        yield Finding(kind="dominant-deck", severity="warning", message=message)


def headline(result: Metagame) -> str:
    """The result in one sentence."""
    played, (best, *_) = sum(deck.share > 0 for deck in result.decks), result.decks
    if not best.score:
        return "The search was stopped before its decks were confirmed."
    score = f"{best.score.mean:.0%} (likely {best.score.low:.0%} to {best.score.high:.0%})"
    if own := result.own_score:
        return f"The best deck scores {score}, where the game's own scores {own.mean:.0%}."
    field = "One deck is" if played == 1 else f"{played} decks are"
    return f"{field} worth playing. Deck 1 scores {score} against the game's own decks."


def listed(cards: Sequence[str]) -> str:
    """Such as "2 Jab, Hook"."""
    return ", ".join(f"{n} {card}" if n > 1 else card for card, n in Counter(cards).items())
