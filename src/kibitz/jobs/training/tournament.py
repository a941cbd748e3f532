"""A stored run of matches: between any bots, or between versions of one personality."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from kibitz.bots.personality import Personality
from kibitz.game.data import replace
from kibitz.game.rng import seed_for, words_of
from kibitz.jobs.training.blocks import FAILED, Blocks, Ready
from kibitz.jobs.training.ratings import Block, Standings
from kibitz.runs.sources import Source, source_of, unpickled
from kibitz.simulate import loop
from kibitz.simulate.bot_loading import BotSource, feature_names, personality_of
from kibitz.simulate.learning.cache import with_learned
from kibitz.simulate.lineup import RANDOM, Entrant, Lineup
from kibitz.simulate.options import Options
from kibitz.simulate.rule_errors import reporting_errors
from kibitz.simulate.run import Run
from kibitz.simulate.scoresheet import Scoresheet
from kibitz.simulate.simulator import simulator_of
from kibitz.simulate.spec import GameSpec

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


class SelfPlay(Tournament):
    """Matches between versions of the personality `start`, each on seeds of its own."""

    def __init__(
        self, run: Run, bot: BotSource | None, options: dict[str, Any], shared: Options
    ) -> None:
        """`options` must hold the seed and the opening."""
        (source,) = with_learned(run, run.spec, [source_of(bot or "")])
        self.start, self.features, has_chance = run.worker.call(_survey, run.spec, source)
        ready = run.prepare(Blocks(run.spec, Lineup([Entrant(self.start)], [""])).prepare)
        super().__init__(run, ready, options, shared)
        self.seed, self._sides, self._opening = options["seed"], ready.sides, options["opening"]
        if self._opening is None:  # without chance, good bots would play one game over and over
            self._opening = 0 if has_chance else run.info.players + 1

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


def _survey(spec: GameSpec, bot: Source) -> tuple[Personality, list[str], bool]:
    """In a worker: the bot's personality, the game's features, and whether it draws chance."""
    simulator = simulator_of(replace(spec, max_actions=_SAMPLED_ACTIONS), RANDOM, 0)
    game, episode, seats = simulator.game, simulator.episode, simulator.streams
    with reporting_errors(game, "Setting up"), simulator.watching():
        personality = personality_of(unpickled(bot), game)
    simulator.loaded.check_deals()
    episode.begin(0, game.players, seats)
    before, rules = words_of(episode.chance), simulator.bare_rules()
    with reporting_errors(game, FAILED), simulator.watching():
        state = simulator.first_state(0, rules, episode.chance)
        loop.play_game(rules, episode, Scoresheet.of(1, game.players), seats, state, None, None)
        features = feature_names(rules.game, simulator.deals[0].deal)
    return personality, features, words_of(episode.chance) != before
