"""Keeps: raze the other keep, or upgrade your own to the top.

A turn gives gold and three orders. Soldiers step, strike once a turn, and build beside themselves.
A mine on a vein adds income, and a wall blocks the way until it is broken. Fog hides the veins
that you have not found, and the soldiers who are more than two steps from anything of yours.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import kibitz
from kibitz.games.keeps import land
from kibitz.games.keeps.land import ALL_CELLS, COLUMNS, FAR, KEEPS, ROWS, STRIDE, around

# An action is its verb times 4096, plus the cell that acts times 64, plus the cell acted on.
END, UPGRADE, RECRUIT, MINE, WALL, STEP, STRIKE = range(7)
VERBS = ("end", "upgrade", "recruit", "mine", "wall", "step", "strike")
VERB, SOURCE = 4096, 64
HOMES = (1 << KEEPS[0], 1 << KEEPS[1])


@dataclass
class Side:
    soldiers: int = 0
    walls: int = 0
    mines: int = 0
    explored: int = 0
    gold: int = 0
    level: int = 0
    damage: int = 0  # to its keep


@dataclass
class War:
    first: Side = field(default_factory=Side)
    second: Side = field(default_factory=Side)
    rocks: int = 0
    veins: int = 0
    wounded: int = 0  # soldiers, walls and mines fall at the second blow
    tired: int = 0  # soldiers that have struck, or were recruited, in this turn
    turn: int = 0
    orders: int = 0

    def side(self, seat: int) -> Side:
        return self.second if seat else self.first

    def pieces(self, seat: int) -> int:
        side = self.side(seat)
        return side.soldiers | side.walls | side.mines | HOMES[seat]

    def empty(self) -> int:
        return ALL_CELLS & ~(self.rocks | self.pieces(0) | self.pieces(1))

    def sight(self, seat: int) -> int:
        return around(around(self.pieces(seat)))


@dataclass(frozen=True)
class Keeps(kibitz.FlatGame[War]):
    orders: int = 3
    turns: int = 60  # of both seats together. Then the higher keep wins, and then the less damaged
    keep_health: int = 4
    top_level: int = 4
    gold: int = 4
    income: int = 3
    mine_income: int = 1
    soldier_cost: int = 4
    wall_cost: int = 3
    mine_cost: int = 4
    upgrade_cost: int = 20

    players = 2

    def reset(self, state: War, rng: kibitz.Rng) -> None:
        wilds = ALL_CELLS & ~around(HOMES[0] | HOMES[1])
        for _ in range(2):
            rock = land.lowest(land.any_of(wilds, rng))
            rocks = state.rocks | 1 << rock | 1 << land.opposite(rock)
            if land.distance(HOMES[0], HOMES[1], ALL_CELLS & ~rocks) < FAR:
                state.rocks = rocks
        state.veins = land.scatter(5, wilds & ~state.rocks, rng)
        state.first.explored, state.second.explored = state.sight(0), state.sight(1)
        state.first.gold, state.second.gold = self.gold + self.income, self.gold
        state.orders = self.orders

    def actions(self, state: War, player: int) -> Iterator[int]:
        if player != state.turn % 2:
            return
        own, empty = state.side(player), state.empty()
        yield END
        if own.gold >= self.upgrade_cost:
            yield UPGRADE * VERB
        if own.gold >= self.soldier_cost:
            yield from self.each_cell(around(HOMES[player]) & empty, RECRUIT * VERB)
        sites = around(own.soldiers | HOMES[player]) & empty
        if own.gold >= self.mine_cost:
            yield from self.each_cell(sites & state.veins, MINE * VERB)
        if own.gold >= self.wall_cost:
            yield from self.each_cell(sites, WALL * VERB)
        soldiers = own.soldiers & ~state.tired
        while soldiers:
            cell = land.lowest(soldiers)
            soldiers &= soldiers - 1
            near = around(1 << cell)
            yield from self.each_cell(
                near & state.pieces(1 - player), STRIKE * VERB + cell * SOURCE
            )
            yield from self.each_cell(near & empty, STEP * VERB + cell * SOURCE)

    def apply(self, state: War, player: int, action: int, rng: kibitz.Rng) -> War:
        own, verb = state.side(player), action // VERB
        source, target = 1 << action % VERB // SOURCE, 1 << action % SOURCE
        if verb == UPGRADE:
            own.gold, own.level = own.gold - self.upgrade_cost, own.level + 1
        elif verb == RECRUIT:
            own.gold, own.soldiers = own.gold - self.soldier_cost, own.soldiers | target
            state.tired |= target
        elif verb == MINE:
            own.gold, own.mines = own.gold - self.mine_cost, own.mines | target
        elif verb == WALL:
            own.gold, own.walls = own.gold - self.wall_cost, own.walls | target
        elif verb == STEP:
            own.soldiers ^= source | target
            state.wounded ^= source | target if state.wounded & source else 0
        elif verb == STRIKE:
            state.tired |= source
            self.strike(state, 1 - player, target)
        own.explored |= state.sight(player)
        state.orders -= 1
        if verb == END or not state.orders:
            state.turn, state.orders, state.tired = state.turn + 1, self.orders, 0
            other = state.side(1 - player)
            other.gold += self.income + self.mine_income * other.mines.bit_count()
        return state

    def outcome(self, state: War) -> tuple[float, float] | None:
        first, second = state.first, state.second
        if first.level == self.top_level or second.damage == self.keep_health:
            return 1.0, 0.0
        if second.level == self.top_level or first.damage == self.keep_health:
            return 0.0, 1.0
        if state.turn < self.turns:
            return None
        lead = first.level - second.level or second.damage - first.damage
        return (0.5, 0.5) if lead == 0 else (float(lead > 0), float(lead < 0))

    def each_cell(self, cells: int, offset: int) -> Iterator[int]:
        while cells:
            yield offset + land.lowest(cells)
            cells &= cells - 1

    def strike(self, state: War, seat: int, target: int) -> None:
        side = state.side(seat)
        if target == HOMES[seat]:
            side.damage += 1
            return
        if state.wounded & target:
            side.soldiers, side.walls = side.soldiers & ~target, side.walls & ~target
            side.mines &= ~target
        state.wounded ^= target

    # What Kibitz can make use of

    def redeal(self, state: War, player: int, rng: kibitz.Rng) -> War:
        """Buildings can be seen from afar, so only soldiers and unworked veins are drawn afresh."""
        own, other = state.side(player), state.side(1 - player)
        unseen = other.soldiers & ~state.sight(player)
        wounded, tired = (unseen & state.wounded).bit_count(), (unseen & state.tired).bit_count()
        drawn = land.scatter(unseen.bit_count(), unseen | state.empty() & ~state.sight(player), rng)
        other.soldiers ^= unseen ^ drawn
        state.wounded = state.wounded & ~unseen | land.scatter(wounded, drawn, rng)
        state.tired = state.tired & ~unseen | land.scatter(tired, drawn, rng)
        unknown = ALL_CELLS & ~(
            own.explored | other.mines | state.rocks | around(HOMES[1 - player])
        )
        unfound = (state.veins & unknown).bit_count()
        state.veins = state.veins & ~unknown | land.scatter(unfound, unknown, rng)
        other.explored = state.sight(1 - player)
        return state

    def features(self, state: War, player: int) -> dict[str, float]:
        own, other, goal = state.side(player), state.side(1 - player), HOMES[1 - player]
        passable = ALL_CELLS & ~(state.rocks | own.walls | other.walls | own.mines | other.mines)
        advance, near = 0, goal
        for _ in range(COLUMNS):  # a soldier counts once for each ring round the goal that holds it
            near = around(near) & (passable | goal)
            advance += (near & own.soldiers).bit_count()
        yard = around(around(HOMES[player]))
        return {
            "gold": own.gold,
            "level": own.level,
            "mines": own.mines.bit_count(),
            "soldiers": own.soldiers.bit_count() - (own.soldiers & state.wounded).bit_count() / 2,
            "walls": (own.walls & yard).bit_count()
            - (own.walls & yard & state.wounded).bit_count() / 2,
            "explore": own.explored.bit_count(),
            "advance": advance,
            "guard": (own.soldiers & yard).bit_count(),
            "damage": other.damage,
            "walled out": land.distance(own.soldiers | HOMES[player], goal, passable) == FAR,
        }

    def progress(self, state: War) -> float:
        return state.turn / self.turns

    def personalities(self) -> dict[str, Path]:
        names = ("captain", "raider", "mason")
        return {name: Path(__file__).with_name(f"{name}.toml") for name in names}

    def tags(self, state: War, player: int, action: int) -> Iterator[str]:
        yield f"order:{VERBS[action // VERB]}"

    def catalog(self) -> list[str]:
        return [f"order:{verb}" for verb in VERBS]

    def metrics(self, state: War) -> dict[str, float | str]:
        razed = self.keep_health in (state.first.damage, state.second.damage)
        built = self.top_level in (state.first.level, state.second.level)
        return {"won by": "razing" if razed else "upgrading" if built else "time"}

    def describe(self, state: War, player: int, action: int) -> str:
        verb, cells = action // VERB, [action % VERB // SOURCE, action % SOURCE]
        named = cells if verb >= STEP else cells[1:] if verb >= RECRUIT else []
        return " ".join([VERBS[verb], *map(land.name_of, named)])

    def announce(self, state: War, player: int, action: int, onlooker: int) -> str:
        verb, cells = action // VERB, 1 << action % SOURCE | 1 << action % VERB // SOURCE
        watched = cells if verb == STEP else 1 << action % SOURCE if verb == RECRUIT else 0
        unseen = watched & ~state.sight(onlooker)
        return f"{VERBS[verb]} in the fog" if unseen else self.describe(state, player, action)

    def depict(self, state: War, player: int | None) -> Iterator[kibitz.Row]:
        sight = ALL_CELLS if player is None else state.sight(player)
        veins = state.veins & (ALL_CELLS if player is None else state.side(player).explored)

        def square(cell: int) -> kibitz.Card:
            here, move = 1 << cell, land.name_of(cell)
            for seat in range(2):
                side = state.side(seat)
                kinds = {"Keep": HOMES[seat], "Wall": side.walls, "Mine": side.mines}
                for kind, cells in (kinds | {"Soldier": side.soldiers & sight}).items():
                    if cells & here:
                        note = "hurt" if state.wounded & sight & here else ""
                        return kibitz.Card(
                            kind, note=note, colour="red" if seat else "blue", move=move
                        )
            if state.rocks & here:
                return kibitz.Card("Rock", colour="black")
            if veins & here:
                return kibitz.Card("Vein", colour="yellow", move=move)
            return kibitz.Card(colour=None if sight & here else "grey", move=move)

        rows = range(ROWS - 1, -1, -1)
        cells = [[square(row * STRIDE + column) for column in range(COLUMNS)] for row in rows]
        board = kibitz.Grid(cells, columns="abcdefg", rows=[row + 1 for row in rows])
        turn = kibitz.Counter("Turn", state.turn + 1, most=self.turns)
        yield kibitz.Row(
            "", [board, turn, kibitz.Counter("Orders", state.orders, most=self.orders)]
        )
        for seat, colour in enumerate(("blue", "red")):
            side = state.side(seat)
            counters = [
                kibitz.Counter("Gold", side.gold),
                kibitz.Counter("Level", side.level, most=self.top_level),
                kibitz.Counter("Health", self.keep_health - side.damage, most=self.keep_health),
            ]
            yield kibitz.Row(f"Seat {seat}, {colour}", counters)

    def show(self, state: War, player: int) -> str:
        """Your pieces are capitals: Keep, Soldier, Wall, Mine. A vein is $, and a wound is '."""
        own, other, sight = state.side(player), state.side(1 - player), state.sight(player)
        marks = {"K": HOMES[player], "S": own.soldiers, "W": own.walls, "M": own.mines}
        marks |= {"k": HOMES[1 - player], "s": other.soldiers & sight, "w": other.walls}
        marks |= {"m": other.mines, "^": state.rocks, "$": state.veins & own.explored}
        marks |= {".": sight, "?": ALL_CELLS}

        def mark(cell: int) -> str:
            letter = next(letter for letter, cells in marks.items() if cells >> cell & 1)
            return letter + ("'" if (state.wounded & sight) >> cell & 1 else " ")

        rows = [
            f"{r + 1} " + "".join(mark(r * STRIDE + c) for c in range(COLUMNS)) for r in range(ROWS)
        ]
        lines = [*map(str.rstrip, reversed(rows)), "  " + " ".join("abcdefg")]
        for seat in range(2):
            side = state.side(seat)
            lines.append(
                f"seat {seat}: {side.gold} gold, keep at level {side.level} of {self.top_level} "
                f"with {self.keep_health - side.damage} health"
            )
        return "\n".join(
            [*lines, f"turn {state.turn + 1}: seat {state.turn % 2} has {state.orders} orders"]
        )
