"""A stored run of matches between versions of one personality."""

import contextlib
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kibitz.bots.personality import Personality
from kibitz.bots.personality_files import require_room_for
from kibitz.game.data import Model, replace
from kibitz.game.rng import seed_for, words_of
from kibitz.jobs.training.matches import FAILED, Blocks, Ready, rotations
from kibitz.jobs.training.ratings import Standings
from kibitz.runs.sources import Source, source_of, unpickled
from kibitz.search.ticks import RandomSeats
from kibitz.simulate import loop
from kibitz.simulate.bot_loading import BotSource, feature_names, personality_of
from kibitz.simulate.ledger import Ledger
from kibitz.simulate.lineup import Entrant, Lineup
from kibitz.simulate.options import File, Options
from kibitz.simulate.rule_errors import reporting_errors
from kibitz.simulate.run import Run, open_run
from kibitz.simulate.spec import GameSpec, load

_SAMPLED_ACTIONS = 200


class Start(Model, frozen=True):
    """The personality that self-play starts from, and what a worker found out with it."""

    personality: Personality
    features: list[str]
    has_chance: bool
    """If not, good bots would play the same game over and over."""
    ready: Ready


class _Request(Model, frozen=True):
    spec: GameSpec
    bot: Source

    def prepare(self) -> Start:
        """In a worker: read the personality, and load and compile its search."""
        loaded = load(self.spec)
        with reporting_errors(loaded.game, "Setting up"), loaded.watching():
            personality = personality_of(unpickled(self.bot), loaded.game)
        blocks = Blocks(self.spec, _lineup([Entrant(personality)]))
        ready, simulator = blocks.prepare(), blocks.simulator
        rules, players = simulator.bare_rules(), simulator.game.players
        episode, seats = loop.Episode.of(players, _SAMPLED_ACTIONS), RandomSeats.of(players)
        episode.begin(0, players, seats)
        before = words_of(episode.chance)
        with reporting_errors(loaded.game, FAILED), loaded.watching():
            state = simulator.first_state(0, rules, episode.chance)
            loop.play_game(rules, episode, Ledger.of(1, players), seats, state, None, None)
            features = feature_names(rules.game, simulator.deals[0].deal)
        return Start(personality, features, words_of(episode.chance) != before, ready)


@dataclass
class SelfPlay:
    """Each call of `play` is the next phase, on seeds of its own.

    A caller that decides only by the standings makes the same calls again when it is resumed.
    """

    run: Run
    start: Start
    seed: int
    opening: int
    phase: int = 0
    games: int = 0

    def play(
        self,
        doing: str,
        bots: Sequence[Entrant],
        pairs: Sequence[Sequence[int]],
        games: int,
        shares: tuple[float, float],
        *,
        sharing: int | None = None,
        standings: Standings | None = None,
    ) -> Standings:
        """So many games for each pair. `shares` is the progress before and after."""
        first_seed, sides = seed_for(self.seed, f"trial {self.phase}"), self.start.ready.sides
        job = Blocks(self.run.spec, _lineup(bots), first_seed, self.opening, sides, pairs)
        job = replace(job, sharing=sharing or len(pairs))
        table = standings or Standings(len(bots), job.sharing)
        blocks = math.ceil(games / len(rotations(sides, 2))) * len(pairs)
        blocks_before, games_before = table.blocks, table.games

        def show() -> None:
            share = shares[0] + (shares[1] - shares[0]) * (table.blocks - blocks_before) / blocks
            self.run.show(doing, self.games + table.games - games_before, share)

        self.run.play_rows(self.phase, job, blocks, table.add, show)
        self.phase, self.games = self.phase + 1, self.games + table.games - games_before
        return table


@contextlib.contextmanager
def open_self_play(
    kind: str,
    spec: GameSpec,
    bot: BotSource | None,
    out: File | None,
    options: dict[str, Any],
    shared: Options,
) -> Iterator[SelfPlay]:
    """Open a run. `options` holds the seed, the opening, and all else that bears on the games."""
    if out is not None:
        require_room_for(Path(out))
    with open_run(kind, spec, shared) as run:
        start = run.prepare(_Request(spec, source_of(bot or "")).prepare)
        run.begin(options | {"max_actions": shared.get("max_actions")} | start.ready.options)
        usual = 0 if start.has_chance else run.info.players + 1
        opening = usual if options["opening"] is None else options["opening"]
        yield SelfPlay(run, start, options["seed"], opening)


def _lineup(bots: Sequence[Entrant]) -> Lineup:
    return Lineup([*bots], [bot.personality.name for bot in bots])
