"""Games without `redeal` that do not set `hidden`: some have secrets, and some have none."""

from dataclasses import dataclass, field

import kibitz


@dataclass
class Table:
    turn: int = 0
    face_up: int = 0
    face_down: int = 0
    pile: list[int] = field(default_factory=lambda: [1, 2, 3, 4])
    guess: int | None = None


class Open(kibitz.Game):
    """Seat 0 rolls in the open, and seat 1 names what lies face down."""

    def setup(self, rng):
        return Table()

    def actions(self, state, player):
        return [1, 2, 3] if player == state.turn else []

    def apply(self, state, player, action, rng):
        if player == 0:
            self.prepare(state, action, rng)
        else:
            state.guess = action
        state.turn += 1
        return state

    def prepare(self, state, action, rng):
        state.face_up = rng.randint(1, 6) + action

    def outcome(self, state):
        right = float(state.guess == state.face_down)
        return None if state.guess is None else [1 - right, right]

    def features(self, state, player):
        return {"up": state.face_up}

    def show(self, state, player):
        return f"You are seat {player}. {state.face_up} is face up."


class OpenWithoutShow(Open):
    show = kibitz.Game.show


class DrawsOneOfEach(Open):
    """No two draws look alike, so only a look at each part finds the secret."""

    def prepare(self, state, action, rng):
        state.face_up, state.face_down = rng.randrange(10**9), rng.randint(1, 3)


class Chooses(Open):
    def prepare(self, state, action, rng):
        state.face_down = action


class ShufflesLate(OpenWithoutShow):
    def prepare(self, state, action, rng):
        rng.shuffle(state.pile)
        state.face_down = state.pile[0]


class Dealt(OpenWithoutShow):
    def setup(self, rng):
        return Table(face_down=rng.randint(1, 3))


class SaysSo(Open):
    hidden = True


class Redeals(DrawsOneOfEach):
    def redeal(self, state, player, rng):
        state.face_down = rng.randint(1, 3)
        return state


class RedealsInOneWay(DrawsOneOfEach):
    def redeal(self, state, player, rng):  # fixed redeal
        state.face_down = state.face_down % 3 + 1
        return state


class RedealsTheWrongThing(Chooses):
    def redeal(self, state, player, rng):
        rng.shuffle(state.pile)
        return state


class KeepsALoneSecret(Open):
    setup = Dealt.setup
    redeal = RedealsTheWrongThing.redeal
