"""The game loop, as kernels."""

from dataclasses import dataclass
from typing import Any, Protocol, Self, TypeAlias

from kibitz.backends.kernels import SLICE
from kibitz.game.contract import WAIT, Game
from kibitz.game.copying import deep_copy
from kibitz.game.rng import CHANCE, FIRST_BOT, SEAT_ORDER, Rng
from kibitz.game.slots import BEFORE, Slots, require_scores, require_state
from kibitz.search.ticks import OVER, STUCK, Chooser, RandomSeats, Tick, open_tick, poll
from kibitz.simulate.scoresheet import Scoresheet

FINISHED, SOFTLOCK, ENDLESS = range(3)

History: TypeAlias = list[tuple[int, Any, bool]]
"""Each action so far: the seat, the action, and whether it was chosen along with the last."""


class Spectator(Protocol):
    """Python code that follows an interpreted game."""

    def saw_tick(self, state: Any) -> None:
        """The seats are about to be asked."""

    def saw_action(self, seat: int, action: Any, after: Any) -> None:
        """An action has been applied."""


@dataclass
class Episode:
    """One game in progress."""

    tick: Tick
    chance: Rng
    max_actions: int
    length: int = 0
    last_state: Any = 0

    @classmethod
    def of(cls, players: int, max_actions: int) -> Self:
        """An episode that is ready to `begin`."""
        return cls(Tick.of(players), Rng(), max_actions)

    def begin(self, seed: int, players: int, seats: RandomSeats) -> None:
        """Seed every stream for a new game."""
        self.length = 0
        self.chance._seed(seed, CHANCE)
        self.tick.order._seed_beside(self.chance, SEAT_ORDER)
        for seat in range(players):
            seats.streams[seat]._seed_beside(self.chance, FIRST_BOT + seat)


def examine(rules: Slots, tick: Tick, scoresheet: Scoresheet, state: Any) -> int:
    """Check a state and note what it offers. Returns what `open_tick` does."""
    if rules.has_check:
        rules.check(state)
    count = open_tick(rules, tick, state)
    if rules.has_tags and count > 0:
        for seat in range(rules.players):
            scoresheet.decisions += 1
            for action in tick.offers[seat]:
                if action != WAIT:
                    tags = rules.tags(state, seat, action)
                    scoresheet.offered.note(tags, scoresheet.game, scoresheet.decisions)
    return count


def act(
    rules: Slots,
    episode: Episode,
    scoresheet: Scoresheet,
    state: Any,
    acting: int,
    history: History | None,
    spectator: Spectator | None,
) -> Any:
    """Apply the tick's picks, and return the state after the last."""
    seats, picks = episode.tick.seats, episode.tick.picks
    for index in range(acting):
        if history is not None:
            history.append((seats[index], picks[index], index > 0))
        if rules.has_tags:
            scoresheet.used.note(rules.tags(state, seats[index], picks[index]), scoresheet.game, 0)
    for index in range(acting):
        seat, action = seats[index], picks[index]
        before = rules.copy(state, BEFORE) if rules.has_events else state
        state = rules.apply(state, seat, action, episode.chance)
        require_state(state, "apply")
        if rules.has_events:
            scoresheet.happened.note(
                rules.event_tags(before, seat, action, state), scoresheet.game, 0
            )
        if spectator is not None:
            spectator.saw_action(seat, action, state)
    episode.length += acting
    return state


def settle(
    rules: Slots, episode: Episode, scoresheet: Scoresheet, state: Any, count: int, weight: float
) -> int:
    """Write the row of a game that has stopped, unless it has no outcome. Returns its ending."""
    episode.last_state = state
    scores = rules.outcome(state) if count == OVER else rules.stalled(state)
    if scores is None:
        return SOFTLOCK if count == STUCK else ENDLESS
    players, row = rules.players, scoresheet.rows
    require_scores(scores, players)
    scoresheet.roots[row], scoresheet.weights[row], scoresheet.lengths[row] = (
        scoresheet.game,
        weight,
        episode.length,
    )
    for seat in range(players):
        scoresheet.scores[row * players + seat] = scores[seat]
    if rules.has_roles:
        roles = rules.roles(state)
        for seat in range(players):
            scoresheet.roles[row * players + seat] = roles[seat]
    if rules.has_metrics:
        rules.read_metrics(state, row)
    scoresheet.rows = row + 1
    return FINISHED


def play_game(
    rules: Slots,
    episode: Episode,
    scoresheet: Scoresheet,
    chooser: Chooser,
    state: Any,
    history: History | None,
    spectator: Spectator | None,
) -> int:
    """Play from `state` to the end, and return how it ended."""
    tick, chance = episode.tick, episode.chance
    unwatched = spectator is None and not (rules.has_tags or rules.has_events or rules.has_check)
    while True:
        count = (
            open_tick(rules, tick, state) if unwatched else examine(rules, tick, scoresheet, state)
        )
        if count <= 0 or episode.length >= episode.max_actions:
            return settle(rules, episode, scoresheet, state, count, 1.0)
        if unwatched and count == 1:  # the usual tick, without the general machinery
            seat = tick.seats[0]
            action = chooser.pick(state, seat, tick.offers[seat])
            if history is not None:
                history.append((seat, action, False))
            state = rules.apply(state, seat, action, chance)
            if state is None:
                require_state(state, "apply")
            episode.length += 1
        else:
            if spectator is not None:
                spectator.saw_tick(state)
            acting = poll(tick, count, state, chooser)
            state = act(rules, episode, scoresheet, state, acting, history, spectator)


def play_random_games(
    rules: Slots,
    episode: Episode,
    scoresheet: Scoresheet,
    seats: RandomSeats,
    first_seed: int,
    stop: int,
) -> int:
    """Play a slice of games from `scoresheet.game` on. It stops at one that does not finish."""
    actions = 0
    while scoresheet.game < stop and actions < SLICE:
        episode.begin(first_seed + scoresheet.game, rules.players, seats)
        ending = play_game(
            rules, episode, scoresheet, seats, rules.setup(episode.chance), None, None
        )
        if ending != FINISHED:
            return ending
        actions += episode.length + 1
        scoresheet.game += 1
    return FINISHED


def first_state(rules: Slots, chance: Rng, deal: Any) -> Any:
    """An interpreted game's first state, from the deal if there is one."""
    state = rules.setup(chance) if deal is None else rules.game.start(deep_copy(deal), chance)
    require_state(state, "setup" if deal is None else "start")
    return state


def switch_game(rules: Slots, game: Game[Any, Any]) -> None:
    """Interpreted only: go on with a game that differs from the last only in its rule numbers."""
    if game is not rules.game:
        fresh, old = vars(Slots(game)), vars(Slots(rules.game))
        vars(rules).update({n: new for n, new in fresh.items() if callable(old[n])}, game=game)
