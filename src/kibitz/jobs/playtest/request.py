"""What the caller of a playtest asked for."""

import dataclasses
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

from kibitz.formats.deals import DealLine, deals_digest, read_deals
from kibitz.game.errors import InputError
from kibitz.jobs.playtest.plan import Brief, Stage, first_stage
from kibitz.runs.sources import Source, name_of, pack
from kibitz.simulate.spec import GameSpec

_BRIEFED = ("ticks", "frontier", "max_actions", "hang_seconds")


@dataclass(frozen=True)
class Request:
    """The options that were given, and the code and deals behind their names."""

    ticket: GameSpec
    given: dict[str, Any]
    """In the form in which a run stores them."""
    code: dict[str, list[Source]]
    """The bots, testers and observers."""
    deals_file: str | None
    deals: list[DealLine]
    lanes: int = 0
    observed: bool = True

    @classmethod
    def of(
        cls,
        ticket: GameSpec,
        limits: Mapping[str, Any],
        seed: int | None,
        code: Mapping[str, Any],
        deals_file: str | os.PathLike[str] | None,
    ) -> Self:
        """The request for these arguments of `playtest`."""
        things = {name: listed(code.get(name, ())) for name in ("bots", "testers", "observers")}
        if things["bots"] and things["testers"]:
            raise InputError("Bots play whole games and testers branch. Give only one kind.")
        given: dict[str, Any] = {**limits, "seed": seed}
        given |= {name: [*map(name_of, own)] or None for name, own in things.items()}
        deals = read_deals(deals_file)
        if deals_file:
            given["deals"] = deals_digest(deals)
        given = {name: value for name, value in given.items() if value is not None}
        parcels = {name: [*map(pack, own)] for name, own in things.items()}
        return cls(ticket, given, parcels, os.fspath(deals_file) if deals_file else None, deals)

    def completed(self, options: dict[str, Any]) -> Self:
        """The request with all that was left out taken from a run's options."""
        ticket = self.ticket
        if not ticket.settings:
            ticket = dataclasses.replace(ticket, settings=options["settings"])
        code = {name: parcels or options[name] for name, parcels in self.code.items()}
        return dataclasses.replace(self, ticket=ticket, given=options, code=code)

    def first_stage(self) -> Stage:
        """That of a completed request."""
        return first_stage(self.given, self.code["bots"], self.code["testers"])

    def brief(self, digest: str, stage: Stage) -> Brief:
        """What a worker needs for a stage."""
        return Brief(
            ticket=vars(self.ticket),
            digest=digest,
            players=stage.players,
            explores=stage.explores,
            first_seed=stage.first_seed(self.given["seed"]),
            observers=self.code["observers"],
            deals=self.deals_file,
            lanes=self.lanes,
            observed=self.observed,
            sides=stage.sides,
            **{name: self.given[name] for name in _BRIEFED},
        )


def listed(things: Any) -> list[Any]:
    """One thing or several, as a list. A bare name would otherwise be taken letter by letter."""
    several = isinstance(things, Iterable) and not isinstance(things, str)
    return list(things) if several else [things]
