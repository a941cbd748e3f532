"""A stored run of matches: between any bots, or between versions of one personality."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from kibitz.bots.personality import Personality
from kibitz.game.data import Model
from kibitz.game.rng import seed_for, words_of
from kibitz.jobs.training.blocks import FAILED, Blocks, Ready
from kibitz.jobs.training.ratings import Block, Standings
from kibitz.runs.sources import Source, source_of, unpickled
from kibitz.search.ticks import RandomSeats
from kibitz.simulate import loop
from kibitz.simulate.bot_loading import BotSource, feature_names, personality_of
from kibitz.simulate.ledger import Ledger
from kibitz.simulate.lineup import Entrant, Lineup
from kibitz.simulate.options import Options
from kibitz.simulate.rule_errors import reporting_errors
from kibitz.simulate.run import Run
from kibitz.simulate.spec import GameSpec, load

_SAMPLED_ACTIONS = 200


class Tournament:
    """Begins a run, in which each match is the next phase.

    A caller that decides only by the standings asks for the same matches when it is resumed.
    """

    def __init__(self, run: Run, ready: Ready, options: dict[str, Any], shared: Options) -> None:
        """`options` are the command's own that bear on the games."""
        digest = {"contents of the bots and deals": ready.digest}
        run.begin(options | {"max_actions": shared.get("max_actions")} | digest)
        self.run, self.games, self._phase, self._progress = run, 0, 0, 0.0

    def play_rounds(
        self,
        title: str,
        progress: float,
        job: Blocks,
        rounds: int,
        standings: Standings,
        stops: Callable[[], bool] = lambda: False,
    ) -> None:
        """Add games to the standings, while the progress bar moves on to `progress`."""
        blocks = rounds * len(job.groups)
        step = (progress - self._progress) / blocks

        def take(block: Block) -> bool:
            standings.add(block)
            self.games += len(block.games)
            self._progress = min(self._progress + step, progress)
            return not stops()

        self.run.play_rows(
            self._phase, job, blocks, take, lambda: self.run.show(title, self.games, self._progress)
        )
        self._phase += 1


class _Start(Model, frozen=True):
    """The personality that self-play starts from, and what a worker found out with it."""

    personality: Personality
    features: list[str]
    has_chance: bool
    ready: Ready


class _StartFinder(Model, frozen=True):
    spec: GameSpec
    bot: Source

    def find(self) -> _Start:
        """In a worker: read the personality, compile its search, and play a short random game."""
        loaded = load(self.spec)
        with reporting_errors(loaded.game, "Setting up"), loaded.watching():
            personality = personality_of(unpickled(self.bot), loaded.game)
        blocks = Blocks(self.spec, Lineup([Entrant(personality)], [personality.name]))
        ready, simulator = blocks.prepare(), blocks.simulator
        rules, players = simulator.bare_rules(), simulator.game.players
        episode, seats = loop.Episode.of(players, _SAMPLED_ACTIONS), RandomSeats.of(players)
        episode.begin(0, players, seats)
        before = words_of(episode.chance)
        with reporting_errors(loaded.game, FAILED), loaded.watching():
            state = simulator.first_state(0, rules, episode.chance)
            loop.play_game(rules, episode, Ledger.of(1, players), seats, state, None, None)
            features = feature_names(rules.game, simulator.deals[0].deal)
        return _Start(personality, features, words_of(episode.chance) != before, ready)


class SelfPlay(Tournament):
    """Matches between versions of the personality `start`, each on seeds of its own."""

    def __init__(
        self, run: Run, bot: BotSource | None, options: dict[str, Any], shared: Options
    ) -> None:
        """`options` must hold the seed and the opening."""
        found = run.prepare(_StartFinder(run.spec, source_of(bot or "")).find)
        super().__init__(run, found.ready, options, shared)
        self.start, self.features, self.seed = found.personality, found.features, options["seed"]
        self._sides, self._opening = found.ready.sides, options["opening"]
        if self._opening is None:  # without chance, good bots would play one game over and over
            self._opening = 0 if found.has_chance else run.info.players + 1

    def play(
        self,
        title: str,
        progress: float,
        bots: list[Entrant],
        pairs: Sequence[Sequence[int]],
        games: int,
        standings: Standings | None = None,
        sharing: int | None = None,
    ) -> Standings:
        """Play so many games for each pair of the bots, and add them to new or given standings.

        `sharing` pairs in a row play one seed. By default they all do.
        """
        sharing = sharing or len(pairs)
        standings = standings or Standings(len(bots), sharing)
        lineup = Lineup([*bots], [bot.personality.name for bot in bots])
        seed = seed_for(self.seed, f"trial {self._phase}")
        job = Blocks(self.run.spec, lineup, seed, self._opening, self._sides, pairs, sharing)
        rounds = math.ceil(games * len(pairs) / job.games_a_round)
        self.play_rounds(title, progress, job, rounds, standings)
        return standings
