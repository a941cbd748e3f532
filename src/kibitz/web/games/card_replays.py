"""A replay in which one card decides the game. It is searched for when somebody asks."""

from collections.abc import Container
from typing import Any

from kibitz.backends.python.helpers import is_built_in
from kibitz.bots.builtin import BOTS
from kibitz.formats.replays import Recording
from kibitz.game.data import replace
from kibitz.jobs.playtest.player import stored_bot
from kibitz.jobs.playtest.tags.effects import Effect
from kibitz.jobs.reports.run_reader import NotFoundError, RunReader
from kibitz.runs.sources import unpickled
from kibitz.runs.workers import started
from kibitz.simulate.deciding_game import DecidingGame, find_deciding_game
from kibitz.simulate.learning import cache
from kibitz.simulate.length_limit import limit_under_bans
from kibitz.simulate.spec import info_of
from kibitz.web.games.game_list import GameList
from kibitz.web.games.replay_viewer import frames_of
from kibitz.web.views.cards import card_at
from kibitz.web.workers import call_in


def card_replay(
    run: RunReader, number: int, games: GameList, named_bots: Container[str], seconds: float
) -> Any:
    """What the viewer loads, for the card at this place in the tier list."""
    study, card = card_at(run.require_playtest(), number)
    spec, (bot, who) = games.spec_of(run, "watch a game"), _player(run, study.bot, named_bots)
    helps, always = card.effect.mean >= 0, card.way == "picked"
    with started(1) as (worker,):
        info = info_of(worker, spec)
        lengths = run.require_playtest().stages[0].lengths
        limited = replace(spec, max_actions=limit_under_bans(spec, lengths))
        found = call_in(worker, find_deciding_game, limited, bot, card.tag, helps, always, seconds)
    if not found:
        raise NotFoundError(
            f"In {seconds:g} seconds of {who} play, no game was {'won' if helps else 'lost'} by "
            f"{card.tag}. It may be rare, or in none of the game's own decks."
        )
    settings, script = (
        (found.script.settings or {}) | spec.settings,
        replace(found.script, settings=None),
    )
    recording = Recording(
        info.name, False, info.digest, settings, "card", spec.hang_seconds, script
    )
    frames = frames_of(recording, unpickled(spec.game), "", was_error=False)
    edited = ["The rules have changed since this run."] * (info.digest != run.digest)
    notes = [_story(found, card, who, info.players), *edited, *frames["notes"]]
    return frames | {"notes": notes, "start": found.first_use}


def _player(run: RunReader, name: str, named_bots: Container[str]) -> tuple[str, str]:
    """The bot that weighed the card, and its name. A stored run may name no code of the user's."""
    if name == cache.LEARNED and (learned := stored_bot(run.store, run.id)):
        return learned.for_measuring(cache.file_of(learned.bot), samples=1), name
    return (name, name) if name in named_bots or is_built_in(name, BOTS) else ("random", "random")


def _story(game: DecidingGame, card: Effect, who: str, players: int) -> str:
    player = f"seat {game.seat}" if players > 1 else "the bot"
    with_it, without = (
        {0.0: "loses", 1.0: "wins"}.get(score, f"scores {score:.0%}")
        for score in (game.score, game.score_without)
    )
    return (
        f"In this game of {who} play, {player} first uses {card.tag} at move {game.first_use}, and "
        f"{with_it}. From the same start, but without it, {player} {without}. One game is only an "
        "example: the worth comes from many."
    )
