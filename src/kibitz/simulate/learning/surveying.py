"""In a worker: plays a few random games, to settle how a bot will read this game."""

import contextlib
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from kibitz.bots.secrets import WAYS_OUT, sign_of_secrets
from kibitz.formats.bot_files import Layout
from kibitz.game.contract import Game, defines
from kibitz.game.data import Model, replace
from kibitz.game.errors import InputError
from kibitz.game.rng import Rng, words_of
from kibitz.learning.inputs import PAIR, Reader, Vocabulary, path_of
from kibitz.learning.observation import Sight
from kibitz.learning.survey import Survey
from kibitz.search.question import sides_of
from kibitz.simulate import loop
from kibitz.simulate.faults import FAILURES
from kibitz.simulate.lineup import RANDOM
from kibitz.simulate.rule_errors import reporting_errors
from kibitz.simulate.scoresheet import Scoresheet
from kibitz.simulate.seats import view_of
from kibitz.simulate.simulator import Simulator
from kibitz.simulate.spec import GameSpec

Look = Callable[[Game[Any, Any], Any, int, int], int]
"""Takes the game, a state, the seat that must choose, and the game's number. Returns its work."""

_GAMES, _FEWEST_GAMES, _ENOUGH_ACTIONS, _LONGEST_GAME = 24, 3, 5000, 3000
_SHORTEST_LIMIT, _REDEALS, _FEWEST_LOOKS = 1000, 2, 8
_ENOUGH_WORK, _REPLAY_WORK = 300_000, 100
"""In values looked at. An action that has to be played again counts as the second."""


class Surveyed(Model, frozen=True):
    """What learning needs to know of a game."""

    layout: Layout
    sides: list[int]
    """Each seat's side in the first game."""
    max_actions: int
    """Practice games are cut off here, so that a bot that dawdles wastes little time."""
    has_progress: bool
    opening: int
    """In a game with rivals and no chance, practice games begin with up to so many random actions.
    Otherwise the bot would know only the few lines that it plays itself."""


def survey_game(spec: GameSpec) -> Surveyed:
    """Refuses a game in which a bot cannot be kept from the secrets."""
    limited = replace(spec, max_actions=min(spec.max_actions, _LONGEST_GAME))
    simulator = Simulator(limited, RANDOM, 0, None)
    game, backend = simulator.game, simulator.loaded.backend
    simulator.loaded.check_deals()
    with reporting_errors(game, "Setting up"), simulator.watching():
        sign = sign_of_secrets(game)
        first = simulator.first_state(0, simulator.bare_rules(), Rng())
        sides, is_readable = sides_of(game, first), backend.observe(first, 0) is not None
    if sign and not defines(game, "show"):
        raise InputError(f"A learning bot could see this game's secrets: {sign}. {WAYS_OUT}")
    layout = Layout("state", backend.can_branch) if is_readable and not sign else Layout("show")
    # With previews it reads secret piles as they are redealt. Without, it cannot read them at all.
    layout = replace(layout, pools=backend.shows_states and not layout.previews)
    survey, sight = Survey(game.players), Sight(game, layout)

    def look(rules: Game[Any, Any], state: Any, seat: int, number: int) -> int:
        before = survey.work
        survey.add(sight.of(rules, state, seat), number)
        return survey.work - before

    longest, has_chance = _sample(simulator, look)
    kinds, turns = survey.kinds(), survey.can_face_a_seat()
    is_even, apart = turns and defines(game, "simultaneous"), game.players > 1 and not turns
    layout = replace(
        layout, tells_seat=not is_even, apart=apart, kinds=kinds, scales=survey.scales()
    )
    if defines(game, "redeal") and layout.sees == "state":
        layout = _with_secrets(simulator, layout)
    limit = min(spec.max_actions, max(_SHORTEST_LIMIT, 4 * longest))
    opening = 0 if has_chance or spec.deals or max(sides) == 0 else max(longest // 3, 1)
    has_progress = defines(game, "progress") and layout.sees == "state"
    return Surveyed(layout, sides, limit, has_progress, opening)


def _with_secrets(simulator: Simulator, layout: Layout) -> Layout:
    """Adds the parts of a seat's sight that `redeal` changes."""
    sight, names, rng = Sight(simulator.game, layout), Vocabulary([], True), Rng()
    seats, found, looks = range(simulator.game.players), Counter[tuple[str, int]](), Counter[int]()
    tops = [Reader(layout, names, seat, len(seats)).top for seat in seats]

    def inputs(game: Game[Any, Any], state: Any, seat: int) -> Counter[tuple[int, float]]:
        tops[seat].walk_fields(sight.of(game, state, seat), out := list[bytes]())
        return Counter(PAIR.iter_unpack(b"".join(out)))

    def look(game: Game[Any, Any], state: Any, seat: int, number: int) -> int:
        true = inputs(game, state, seat)
        for _ in range(_REDEALS):
            redealt = inputs(game, view_of(game, state, seat, rng), seat)
            changed = (true - redealt) + (redealt - true)
            found.update({(path_of(names.names[n]), seat) for n, _ in changed})
            looks[seat] += 1
        return true.total() + (0 if layout.previews else _REPLAY_WORK * simulator.episode.length)

    _sample(simulator, look)
    # A part such as `red_hand` is often a secret from one seat, and never from another.
    often = {
        path for (path, seat), times in found.items() if times > max(looks[seat] / 5, _FEWEST_LOOKS)
    }
    if not layout.apart and any(not found[path, seat] for path in often for seat in looks):
        return _with_secrets(simulator, replace(layout, apart=True, tells_seat=True))
    return replace(layout, secrets=sorted({path for path, _ in found}))


def _sample(simulator: Simulator, look: Look) -> tuple[int, bool]:
    """Look at some decisions, ever fewer as a game goes on.

    Returns the length of the longest game that ended, and whether any drew chance.
    """
    rules, episode = simulator.bare_rules(), simulator.episode
    longest, actions, work, has_chance = 0, 0, 0, False

    class Looker:
        def __init__(self, number: int) -> None:
            self.number, self.rarity, self.dice = number, 1.0, Rng(number)

        def pick(self, state: Any, seat: int, options: Sequence[Any]) -> Any:
            nonlocal work
            if self.dice.random() * self.rarity < 1:
                work += (cost := look(rules.game, state, seat, self.number))
                self.rarity += 0.25 + cost / 1000
            return self.dice.choice(options)

    for number in range(_GAMES):
        episode.begin(number, rules.players, simulator.streams)
        unused = words_of(episode.chance)
        with contextlib.suppress(*FAILURES), simulator.watching():  # practice will report it
            state = simulator.first_state(number, rules, episode.chance)
            sheet = Scoresheet.of(1, rules.players)
            loop.play_game(rules, episode, sheet, Looker(number), state, None, None)
            longest = max(longest, episode.length * (episode.length < episode.max_actions))
        actions += episode.length
        has_chance |= words_of(episode.chance) != unused
        if (actions > _ENOUGH_ACTIONS or work > _ENOUGH_WORK) and number + 1 >= _FEWEST_GAMES:
            break
    return longest, has_chance
