"""Gridiron: swap neighbouring pieces to make lines of three, and each piece that clears is a yard.

Pieces fall until they rest on another or on a gap, and new ones fill the room. Whatever clears by
falling is the next link of a chain, and counts double, then triple. In each series the defence
makes one swap, to spoil, and the offence has two to gain 15 yards. If it fails, it loses the ball.

Each team picks its own power or the shared one. It has a few charges, and may spend one a series.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Final

import kibitz
from kibitz.games.gridiron import grid
from kibitz.games.gridiron.grid import RIGHT, SIZE, STRIDE, UP

MARKS = "RGBYPO*"
COLOURS: Final = ("red", "green", "blue", "yellow", "purple", "orange", "black")
WILD_PIECES = 6
"""The last set of pieces, after those of each colour. A wild piece joins a line of any colour."""

# An action is its kind times 128, plus a cell, plus 64 if it swaps to the right and not upward.
SWAP, WILD, TRAIL, DOUBLE, SCRAMBLE, PICK = range(6)
POWERS = ("", "wild", "trail", "double", "scramble")
TEAMS = ("", "Foxes", "Snails", "Twins")
KIND, ACROSS = 128, 64


@dataclass
class Match:
    pieces: list[int] = kibitz.array(len(MARKS))
    floor: int = grid.ALL_CELLS
    cursor: int = 0
    trail: int = 0  # a piece that clears on it counts twice
    trailing: bool = False  # the cursor adds to the trail, until the ball changes hands
    teams: list[int] = kibitz.array(2)
    powers: list[int] = kibitz.array(2)
    charges: list[int] = kibitz.array(2)
    points: list[int] = kibitz.array(2)
    yards: list[int] = kibitz.array(2)  # in the whole game, to break a tie
    offence: int = 0
    ball: int = 0  # yards from the offence's own goal line
    gained: int = 0  # in this series
    downs: int = 0  # left in this series, or none while the defence is to move
    spent: bool = False
    series: int = 0


@dataclass(frozen=True)
class Gridiron(kibitz.FlatGame[Match]):
    colours: int = 6
    gaps: int = 3
    downs: int = 2
    first_down: int = 15
    field: int = 80
    kickoff: int = 25
    series: int = 14
    charges: int = 3

    players = 2
    hidden = False

    def __post_init__(self) -> None:
        if not (4 <= self.colours <= WILD_PIECES and 0 <= self.gaps <= 12 and self.downs > 0):
            raise kibitz.InputError("Gridiron takes 4 to 6 colours, up to 12 gaps, and some downs.")

    def reset(self, state: Match, rng: kibitz.Rng) -> None:
        state.floor = grid.floor_with_gaps(self.gaps, rng)
        state.cursor = grid.lowest(state.floor)
        self.refill(state, rng)
        self.settle(state, rng)
        state.teams[0] = rng.randint(WILD, DOUBLE)
        state.teams[1] = (state.teams[0] + rng.randrange(2)) % 3 + WILD
        state.charges[0] = state.charges[1] = self.charges
        state.offence, state.ball = rng.randrange(2), self.kickoff

    def actions(self, state: Match, player: int) -> Iterator[int]:
        if player != self.mover(state):
            return
        power = state.powers[player]
        if not power:
            yield PICK * KIND + state.teams[player]
            yield PICK * KIND + SCRAMBLE
            return
        yield from self.swaps(state, SWAP)
        if not state.downs or state.spent or not state.charges[player]:
            return
        if power == SCRAMBLE:
            yield SCRAMBLE * KIND
        elif power == WILD:
            yield from self.each_cell(state.floor & ~state.pieces[WILD_PIECES], WILD * KIND)
        elif power == DOUBLE or not state.trailing:
            yield from self.swaps(state, power)

    def apply(self, state: Match, player: int, action: int, rng: kibitz.Rng) -> Match:
        kind, cell = action // KIND, action % ACROSS
        if kind == PICK:
            state.powers[player] = cell
            return state
        if kind != SWAP:
            state.charges[player] -= 1
            state.spent = True
            state.trailing |= kind == TRAIL
        if kind == SCRAMBLE:
            self.lift(state, state.floor)
            self.refill(state, rng)
        elif kind == WILD:
            self.lift(state, 1 << cell)
            state.pieces[WILD_PIECES] |= 1 << cell
        else:
            self.swap(state, cell, RIGHT if action & ACROSS else UP)
        if kind == DOUBLE:  # the first half of a double move: nothing clears until the second
            return state
        yards = self.settle(state, rng)
        if state.downs:
            self.advance(state, yards, kind in (SWAP, TRAIL))
        else:
            state.downs = self.downs
        return state

    def outcome(self, state: Match) -> tuple[float, float] | None:
        if state.series < self.series:
            return None
        lead = state.points[0] - state.points[1] or state.yards[0] - state.yards[1]
        return (0.5, 0.5) if lead == 0 else (float(lead > 0), float(lead < 0))

    # The grid

    def swaps(self, state: Match, kind: int) -> Iterator[int]:
        """Each swap once, from its lower or left cell, unless it would change nothing."""
        upward, across = state.floor & state.floor >> UP, state.floor & state.floor >> RIGHT
        for cells in state.pieces:
            upward, across = upward & ~(cells & cells >> UP), across & ~(cells & cells >> RIGHT)
        yield from self.each_cell(upward, kind * KIND)
        yield from self.each_cell(across, kind * KIND + ACROSS)

    def each_cell(self, cells: int, offset: int) -> Iterator[int]:
        while cells:
            yield offset + grid.lowest(cells)
            cells &= cells - 1

    def swap(self, state: Match, cell: int, step: int) -> None:
        pair = 1 << cell | 1 << cell + step
        if state.trailing and state.downs:
            state.trail |= grid.walk(state.cursor, cell, state.floor) | pair
        state.cursor = cell
        for colour in range(len(MARKS)):
            state.pieces[colour] = grid.exchanged(state.pieces[colour], pair)

    def settle(self, state: Match, rng: kibitz.Rng) -> int:
        """Clear lines until there are none, and return the yards that they are worth."""
        yards, link = 0, 1
        while True:
            lines = 0
            for colour in range(self.colours):
                lines |= grid.in_lines(state.pieces[colour] | state.pieces[WILD_PIECES])
            if lines:
                yards += link * (lines.bit_count() + (lines & state.trail).bit_count())
                link += 1
                self.lift(state, lines)
                self.fall(state)
            elif self.holes(state):
                self.refill(state, rng)
                link = 1  # lines that are sheer luck start a chain of their own
            else:
                return yards

    def lift(self, state: Match, cells: int) -> None:
        for colour in range(len(MARKS)):
            state.pieces[colour] &= ~cells

    def holes(self, state: Match) -> int:
        return state.floor - sum(state.pieces)

    def fall(self, state: Match) -> None:
        while self.holes(state) << UP & sum(state.pieces):
            falling = self.holes(state) << UP & sum(state.pieces)
            for colour in range(len(MARKS)):
                moved = state.pieces[colour] & falling
                state.pieces[colour] ^= moved | moved >> UP

    def refill(self, state: Match, rng: kibitz.Rng) -> None:
        holes = self.holes(state)
        while holes:
            state.pieces[rng.randrange(self.colours)] |= holes & -holes
            holes &= holes - 1

    # The football

    def mover(self, state: Match) -> int:
        if not state.powers[1]:
            return 1 if state.powers[0] else 0
        return state.offence if state.downs else 1 - state.offence

    def advance(self, state: Match, yards: int, uses_down: bool) -> None:
        state.ball, state.gained = state.ball + yards, state.gained + yards
        state.yards[state.offence] += yards
        state.downs -= uses_down
        if state.ball >= self.field:
            state.points[state.offence] += 7
            self.turn_over(state, self.kickoff)
        elif state.gained < self.first_down and state.downs:
            return
        elif state.gained < self.first_down:
            self.turn_over(state, self.field - state.ball)
        state.series, state.gained, state.downs, state.spent = state.series + 1, 0, 0, False

    def turn_over(self, state: Match, ball: int) -> None:
        state.offence, state.ball = 1 - state.offence, ball
        state.trail, state.trailing = 0, False

    # What Kibitz can make use of

    def features(self, state: Match, player: int) -> dict[str, float]:
        """All are reckoned in yards, so that weights of 1 make a fair player."""
        attacks = player == state.offence
        return {
            "points": 10 * state.points[player],
            "field": state.ball if attacks else self.field - state.ball,
            "ball": 15 * attacks,
            "gained": attacks * (state.gained + 4 * (state.downs or self.downs)) / 2,
            "charges": 8 * state.charges[player],
            "trail": attacks * state.trail.bit_count(),
        }

    def progress(self, state: Match) -> float:
        return state.series / self.series

    def personalities(self) -> dict[str, Path]:
        return {"coach": Path(__file__).with_name("coach.toml")}

    def roles(self, state: Match) -> tuple[str, str]:
        return TEAMS[state.teams[0]], TEAMS[state.teams[1]]

    def tags(self, state: Match, player: int, action: int) -> Iterator[str]:
        if SWAP < action // KIND < PICK:
            yield f"power:{POWERS[action // KIND]}"

    def catalog(self) -> list[str]:
        return [f"power:{power}" for power in POWERS[1:]]

    def metrics(self, state: Match) -> dict[str, float | str]:
        return {"points": sum(state.points), "yards": sum(state.yards)}

    def describe(self, state: Match, player: int, action: int) -> str:
        kind, cell = action // KIND, action % ACROSS
        if kind in (PICK, SCRAMBLE):
            return f"pick {POWERS[cell]}" if kind == PICK else "scramble"
        other = cell + (RIGHT if action & ACROSS else UP)
        cells = [cell] if kind == WILD else [cell, other]
        return " ".join([POWERS[kind] or "swap", *map(grid.name_of, cells)])

    def depict(self, state: Match, player: int | None) -> Iterator[kibitz.Row]:
        rows = range(SIZE - 1, -1, -1)
        cells = [[piece(state, column * STRIDE + row) for column in range(SIZE)] for row in rows]
        yield kibitz.Row(
            f"Seat {state.offence} has the ball",
            [
                kibitz.Grid(cells, columns="abcdef", rows=[row + 1 for row in rows], round=True),
                kibitz.Counter("Ball", state.ball, most=self.field),
                kibitz.Counter("Gained", state.gained, most=self.first_down),
                kibitz.Counter("Downs", state.downs or self.downs),
                kibitz.Counter("Series", min(state.series + 1, self.series), most=self.series),
            ],
        )
        for seat in range(2):
            counters = [
                kibitz.Counter("Points", state.points[seat]),
                kibitz.Counter("Power", POWERS[state.powers[seat]] or "none yet"),
                kibitz.Counter("Charges", state.charges[seat], most=self.charges),
            ]
            yield kibitz.Row(f"Seat {seat}, {TEAMS[state.teams[seat]]}", counters)

    def show(self, state: Match, player: int) -> str:
        """A gap is #, the cursor is > and the trail is ~."""
        lines = []
        for row in reversed(range(SIZE)):
            cells = [column * STRIDE + row for column in range(SIZE)]
            lines.append(f"{row + 1} {''.join(mark(state, cell) for cell in cells)}".rstrip())
        lines.append("   " + "  ".join("abcdef"))
        for seat in range(2):
            team, power = TEAMS[state.teams[seat]], POWERS[state.powers[seat]] or "no power yet"
            score = f"{state.points[seat]} points, {state.charges[seat]} charges"
            lines.append(f"seat {seat}, {team} ({power}): {score}")
        to_go = f"{self.first_down - state.gained} yards to go, {state.downs or self.downs} downs"
        lines.append(
            f"series {min(state.series + 1, self.series)} of {self.series}: seat {state.offence} "
            f"has the ball at {state.ball} of {self.field}, {to_go}"
        )
        return "\n".join(lines)


def holder(state: Match, cell: int) -> int | None:
    """Which set of pieces has the cell. A gap has none."""
    return next((kind for kind, cells in enumerate(state.pieces) if cells >> cell & 1), None)


def piece(state: Match, cell: int) -> kibitz.Card | None:
    if (kind := holder(state, cell)) is None:
        return None
    note = "trail" if state.trail >> cell & 1 else ""
    return kibitz.Card(MARKS[kind], note=note, colour=COLOURS[kind], move=grid.name_of(cell))


def mark(state: Match, cell: int) -> str:
    kind = holder(state, cell)
    before = ">" if cell == state.cursor else " "
    after = "~" if state.trail >> cell & 1 else " "
    return before + ("#" if kind is None else MARKS[kind]) + after
