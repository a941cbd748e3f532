"""The bots that come with Kibitz."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from kibitz.bots.bot import Action, Bot
from kibitz.bots.lookahead_bots import AlphaBetaBot, BeamBot, GreedyBot
from kibitz.bots.mcts_bot import MctsBot
from kibitz.game.contract import Game
from kibitz.game.rng import Rng


@dataclass
class RandomBot(Bot):
    """Picks any action, each as likely as the next."""

    def choose(
        self, game: Game[Any, Action], state: Any, player: int, actions: Sequence[Action], rng: Rng
    ) -> Action:
        return rng.choice(actions)


BOTS: dict[str, type[Bot]] = {
    "random": RandomBot,
    "greedy": GreedyBot,
    "beam": BeamBot,
    "alphabeta": AlphaBetaBot,
    "mcts": MctsBot,
}
