"""The game that a rule file describes."""

from dataclasses import dataclass, fields
from typing import Any

from kibitz.backends.solitaire import dealing, depiction, wording
from kibitz.backends.solitaire.cards import FACE
from kibitz.backends.solitaire.layout import Layout
from kibitz.backends.solitaire.modelling import model_for
from kibitz.backends.solitaire.plan import STOCK, plan_of
from kibitz.backends.solitaire.rules import Rules
from kibitz.backends.solitaire.tactics import Tactics
from kibitz.game.contract import FromRuleFile
from kibitz.game.drawing import Row
from kibitz.game.models import Model, Modelled
from kibitz.game.rng import Rng

_NEARNESS_WEIGHT = 5


@dataclass(frozen=True, kw_only=True)
class Solitaire(Rules, Tactics, Modelled, FromRuleFile):
    """Any solitaire. Its rules are its rule numbers."""

    def __post_init__(self) -> None:
        self.validate()
        object.__setattr__(self, "plan", plan_of(self))

    def title(self) -> str:
        return self.name

    def essence(self) -> str:
        """Keys at their defaults are left out, so that a key added later changes nothing."""
        keys = [key for key in fields(Rules) if key.name not in ("name", "spaces_win")]
        given = {key.name: getattr(self, key.name) for key in keys}
        return repr(sorted((k.name, given[k.name]) for k in keys if given[k.name] != k.default))

    def deal(self, rng: Rng) -> dict[str, Any]:
        return dealing.shuffled_deal(self, rng)

    def start(self, deal: Any, rng: Rng) -> Layout:
        return dealing.lay_out(self, self, deal)

    def model(self, state: Layout) -> Model | None:
        return model_for(self, self, state)

    def features(self, state: Layout, player: int) -> dict[str, float]:
        """What shapes a layout, whether the player can see it or not.

        The last is far the largest, so that a bot which weighs them all alike heads for a win.
        """
        aces, kings = self.cards_on(state, 0), self.cards_on(state, self.ranks - 1)
        moves, nearness = 0, -_NEARNESS_WEIGHT * self.solver_distance(state)
        for _ in self.actions(state, player):
            moves += 1
        if not self.stock:
            return {
                "cards on aces": aces,
                "cards on kings": kings,
                "moves on offer": moves,
                "nearness to a win": nearness,
            }
        undealt = 0
        for card in state.cards_of(STOCK):
            undealt += card & FACE < 4
        return {
            "cards on aces": aces,
            "cards on kings": kings,
            "moves on offer": moves,
            "aces in the stock": undealt,
            "nearness to a win": nearness,
        }

    def cards_on(self, state: Layout, rank: int) -> int:
        """How many cards lie on those of this rank in the piles."""
        total = 0
        for pile in range(self.plan.pile_count):
            card, depth = state.top[pile], 0
            while card >= 0:
                total += depth * ((card & FACE) >> 2 == rank)
                card, depth = state.under[card], depth + 1
        return total

    def progress(self, state: Layout) -> float:
        return 1 - state.left / self.card_count()

    def show(self, state: Layout, player: int) -> str:
        return wording.show(self.plan, state)

    def depict(self, state: Layout, player: int | None) -> list[Row]:
        return depiction.depict(self.plan, state, x_ray=player is None)

    def describe(self, state: Layout, player: int, action: int) -> str:
        return wording.describe(self.plan, state, action)
