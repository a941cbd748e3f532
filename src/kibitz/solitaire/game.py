"""The game that a rule file describes."""

from dataclasses import dataclass, fields
from typing import Any

from kibitz.rules.drawing import Row
from kibitz.rules.game import FromRuleFile
from kibitz.rules.models import Model, Modelled
from kibitz.rules.rng import Rng
from kibitz.solitaire import dealing, depiction, wording
from kibitz.solitaire.cards import FACE
from kibitz.solitaire.layout import Layout
from kibitz.solitaire.modelling import model_for
from kibitz.solitaire.plan import STOCK, plan_of
from kibitz.solitaire.rules import Rules
from kibitz.solitaire.tactics import Tactics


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
        """What shapes a layout, whether the player can see it or not."""
        piles = [state.cards_of(pile) for pile in range(self.plan.pile_count)]

        def cards_on(rank: int) -> int:
            return sum(
                depth
                for cards in piles
                for depth, card in enumerate(cards)
                if (card & FACE) >> 2 == rank
            )

        features = {"cards on aces": cards_on(0), "cards on kings": cards_on(self.ranks - 1)}
        features["moves on offer"] = sum(1 for _ in self.actions(state, player))
        if self.stock:
            features["aces in the stock"] = sum(card & FACE < 4 for card in state.cards_of(STOCK))
        return {name: float(value) for name, value in features.items()}

    def progress(self, state: Layout) -> float:
        return 1 - state.left / self.card_count()

    def show(self, state: Layout, player: int) -> str:
        return wording.show(self.plan, state)

    def depict(self, state: Layout, player: int | None) -> list[Row]:
        return depiction.depict(self.plan, state, x_ray=player is None)

    def describe(self, state: Layout, player: int, action: int) -> str:
        return wording.describe(self.plan, state, action)
