"""Small games whose best play is known, each with one thing that a learner must cope with."""

import random
from dataclasses import dataclass, field

import kibitz


@dataclass
class Lamp:
    colour: int
    answer: int | None = None


@dataclass(frozen=True)
class NameTheColour(kibitz.Game):
    """Say the lamp's colour plus `shift`. Random play scores a third."""

    shift: int = 0
    players = 1
    hidden = False

    def setup(self, rng):
        return Lamp(rng.randrange(3))

    def actions(self, state, player):
        return [0, 1, 2]

    def apply(self, state, player, action, rng):
        state.answer = action
        return state

    def outcome(self, state):
        if state.answer is not None:
            return [float(state.answer == (state.colour + self.shift) % 3)]
        return None


class Unsaid(NameTheColour):
    """It does not say whether the lamp can be seen."""

    hidden = None


class Covered(Unsaid):
    def redeal(self, state, player, rng):
        state.colour = rng.randrange(3)
        return state

    def features(self, state, player):
        return {"colour": state.colour}

    def tags(self, state, player, action):
        return ["right"] * (action == state.colour)


class RarelyCovered(Unsaid):
    """No survey of a few games meets the secret, which is there with the rule number `shift`."""

    def redeal(self, state, player, rng):
        state.colour = rng.randrange(3) if self.shift == 3 else state.colour
        return state


class NotShown(Unsaid):
    features, tags = Covered.features, Covered.tags

    def show(self, state, player):
        return "A lamp, under a cloth."

    def progress(self, state):
        return state.colour / 3


class Shown(Unsaid):
    def show(self, state, player):
        return f"The lamp is {('red', 'green', 'blue')[state.colour]}."


class OpenLoop(kibitz.LoopGame):
    players = 1
    hidden = False

    def play(self, ask):
        lamp = ask.about(Lamp(random.randrange(3)))
        return [float(ask(0, [0, 1, 2]) == lamp.colour)]


class CoveredLoop(OpenLoop):
    hidden = True

    def redeal(self, state, player, rng):
        state.live.colour = rng.randrange(3)
        return state


class ManyActions(NameTheColour):
    """Only the last word of each of 1,200 actions matters."""

    def actions(self, state, player):
        return [(number, colour) for number in range(400) for colour in "rgb"]

    def apply(self, state, player, action, rng):
        return super().apply(state, player, state.colour if action[1] == "g" else -1, rng)


@dataclass
class Stairs:
    step: int = 0
    fell: bool = False


class Climb(kibitz.Game):
    """One of four ways leads up from each of eight steps, so random play never gets to the top."""

    players = 1

    def setup(self, rng):
        return Stairs()

    def actions(self, state, player):
        return ["north", "east", "south", "west"]

    def apply(self, state, player, action, rng):
        state.fell = action != self.actions(state, 0)[state.step * 3 % 7 % 4]
        state.step += not state.fell
        return state

    def outcome(self, state):
        return [0.0] if state.fell else [1.0] if state.step == 8 else None

    def copy(self, state):
        return Stairs(state.step, state.fell)


class BlindClimb(Climb):
    """Trying a step ahead is not possible, and there is no `progress`."""

    copyable = False


class BreaksAtTheTop(Climb):
    def apply(self, state, player, action, rng):
        assert state.step < 7 or action != "west", "the top step gives way"
        return super().apply(state, player, action, rng)

    def progress(self, state):
        return state.step / 8


class AlwaysBreaks(Climb):
    def apply(self, state, player, action, rng):
        return 1 / 0


@dataclass
class Hands:
    shown: list = field(default_factory=lambda: [None, None])


class RockPaperScissors(kibitz.Game):
    def setup(self, rng):
        return Hands()

    def simultaneous(self, state):
        return True

    def actions(self, state, player):
        return [0, 1, 2]

    def apply(self, state, player, action, rng):
        state.shown[player] = action
        return state

    def outcome(self, state):
        if None in state.shown:
            return None
        first = [0.5, 1.0, 0.0][(state.shown[0] - state.shown[1]) % 3]
        return [first, 1 - first]


@dataclass
class Table:
    points: list
    turn: int = 0


class Partners(kibitz.Game):
    """Four seats each keep 1 point, or give 3 to the seat on their left or to their partner."""

    players = 4

    def setup(self, rng):
        return Table([0] * 4)

    def teams(self, state):
        return [0, 1, 0, 1]

    def actions(self, state, player):
        return ["keep", "left", "across"] * (player == state.turn)

    def apply(self, state, player, action, rng):
        seat = (player + ["keep", "left", "across"].index(action)) % 4
        state.points[seat] += rng.randint(1, 2) if seat == player else rng.randint(2, 6)
        state.turn += 1
        return state

    def outcome(self, state):
        lead = state.points[0] + state.points[2] - state.points[1] - state.points[3]
        first = 0.5 if lead == 0 else float(lead > 0)
        return [first, 1 - first] * 2 if state.turn == 4 else None
