"""A game whose every name could be taken for markup or a formula, with faults to switch on."""

import os
from dataclasses import dataclass, field

import kibitz

SCRIPT = "</script><script>window.ran=1</script>"
IMAGE = "<img src=x onerror=window.ran=1>"
LINK = '<a href="/x">&amp;</a>'
CARDS = {"<script>": 1, "=1+1": 2, LINK: 3}
ROLES = ["<b>Bold</b>", "@SUM(A1)"]


@dataclass
class Hands:
    secrets: list[int]
    points: list[int] = field(default_factory=lambda: [0, 0])
    played: list[str] = field(default_factory=list)


class Plays(kibitz.Observer):
    def on_action(self, game, before, player, action, after, log):
        log.emit(IMAGE, card=action, points=CARDS[action], at={"seat": player}, first=not player)


class Turns(kibitz.Observer):
    def on_action(self, game, before, player, action, after, log):
        log.emit("turn", **[{"side": "red", "drew": 1}, {"side": "blue", "paid": 2}][player])


@dataclass(frozen=True)
class Awkward(kibitz.Game):
    lead: int = 0
    fault: str = ""

    def setup(self, rng):
        return Hands([rng.randrange(10**5, 10**6) for _ in range(2)], [self.lead, 0])

    def actions(self, state, player):
        return [*CARDS] if len(state.played) % 2 == player else []

    def apply(self, state, player, action, rng):
        state.played.append(action)
        state.points[player] += CARDS[action]
        if state.played[-3:] == ["=1+1"] * 3:
            if self.fault == "crash":
                raise ValueError(SCRIPT)
            if self.fault == "exit":
                os._exit(7)
            while self.fault == "hang":
                pass
        return state

    def outcome(self, state):
        first, second = state.points
        if len(state.played) < 4:
            return None
        return [0.5, 0.5] if first == second else [float(first > second), float(second > first)]

    def redeal(self, state, player, rng):
        state.secrets[1 - player] = rng.randrange(10**5, 10**6)
        return state

    def roles(self, state):
        return ROLES[:: 1 if state.secrets[0] % 2 else -1]

    def tags(self, state, player, action):
        return [f"card:{action}"]

    def metrics(self, state):
        return {"=total": sum(state.points), SCRIPT: state.played[-1]}

    def observers(self):
        return [Plays()]


@dataclass(frozen=True)
class Fatal(Awkward):
    fault: str = "exit"


@dataclass(frozen=True)
class Showdown(kibitz.Game):
    """Each seat's deck is one card. The better card mostly wins."""

    first: tuple[str, ...] = ("<script>",)
    second: tuple[str, ...] = ("=1+1",)
    cards = CARDS
    hidden = False

    def setup(self, rng):
        return [CARDS[deck[0]] + 3 * rng.random() for deck in (self.first, self.second)]

    def actions(self, state, player):
        return ["show"] * (player == 0)

    def apply(self, state, player, action, rng):
        return [*state, action]

    def outcome(self, state):
        return [float(state[0] > state[1]), float(state[0] < state[1])] if state[2:] else None
