"""A stored run of self-play between versions of one personality."""

import contextlib
import math
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from kibitz.bots.personality import Personality
from kibitz.bots.personality_files import require_room_for
from kibitz.game.errors import require_positive
from kibitz.game.rng import seed_for
from kibitz.jobs.training import matches
from kibitz.jobs.training.match import notes_on, play_blocks
from kibitz.jobs.training.matches import Brief, tables
from kibitz.jobs.training.ratings import Standings
from kibitz.runs.sources import pack
from kibitz.simulate.bot_loading import BotSource
from kibitz.simulate.run import Row, Run, Venue, opened
from kibitz.simulate.spec import HANG_SECONDS, GameSpec


@dataclass
class Trials:
    """Each call of `play` is the next stage, on seeds of its own.

    A caller that decides only by the standings makes the same calls again when it is resumed.
    """

    run: Run
    brief: Brief
    """What every stage has in common."""
    seed: int
    stage: int = 0
    games: int = 0

    def caveats(self, final: Standings) -> list[str]:
        """The notes for a report that rests on these standings."""
        return self.run.notes + notes_on(final)

    @property
    def personality(self) -> Personality:
        """The one that was given."""
        return Personality.from_json(self.run.prepared["personality"])

    def blocks(self, games: int) -> int:
        """How many blocks a pair needs for this many games."""
        return math.ceil(games / len(tables(self.run.prepared["sides"], 2)))

    def play(
        self,
        doing: str,
        bots: Sequence[Row],
        pairs: Sequence[Sequence[int]],
        games: int,
        shares: tuple[float, float],
        *,
        sharing: int | None = None,
        standings: Standings | None = None,
    ) -> Standings:
        """So many games for each pair. `shares` is the progress before and after."""
        first_seed, groups = seed_for(self.seed, f"trial {self.stage}"), [*map(list, pairs)]
        sharing = sharing or len(pairs)
        brief = replace(
            self.brief, bots=[*bots], groups=groups, first_seed=first_seed, sharing=sharing
        )
        table = standings or Standings(len(bots), brief.sharing)
        blocks, before, played = self.blocks(games) * len(pairs), table.blocks, table.games

        def show() -> None:
            share = shares[0] + (shares[1] - shares[0]) * (table.blocks - before) / blocks
            self.run.venue.show(doing, self.games + table.games - played, share)

        play_blocks(self.run, brief, blocks, table, show, self.stage)
        self.stage, self.games = self.stage + 1, self.games + table.games - played
        return table


@contextlib.contextmanager
def trials_of(
    kind: str,
    ticket: GameSpec,
    bot: BotSource,
    deals: str | os.PathLike[str] | None,
    out: str | os.PathLike[str] | None,
    options: Row,
    venue: Venue,
    hang_seconds: float | None,
) -> Iterator[Trials]:
    """Open a run. `options` holds the seed, the opening, and all else that bears on the games."""
    if out is not None:
        require_room_for(Path(out))
    require_positive(hang_seconds=hang_seconds, max_actions=options["max_actions"])
    file = os.fspath(deals) if deals else None
    brief = Brief(vars(ticket), [pack(bot)], [], 0, 1, 0, file, hang_seconds or HANG_SECONDS)
    brief = replace(brief, max_actions=options["max_actions"] or brief.max_actions)
    prepare = f"{matches.__name__}:prepare_tuning"
    with opened(kind, ticket, venue) as run:
        run.begin(options | run.prepare(prepare, brief=vars(brief))["options"])
        opening = run.prepared["opening"] if options["opening"] is None else options["opening"]
        yield Trials(run, replace(brief, opening=opening), options["seed"])
