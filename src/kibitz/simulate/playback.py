"""Plays a script again, inside a worker."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from kibitz.formats.replays import Script, Step
from kibitz.game.contract import WAIT, Game, defines
from kibitz.game.data import from_data, replace, to_data
from kibitz.game.rng import FIRST_BOT, from_words, stream, words_of
from kibitz.game.slots import Slots, require_state
from kibitz.game.snapshots import as_text
from kibitz.runs.worker_status import WORKER_STATUS
from kibitz.runs.workers import Worker, WorkerLostError
from kibitz.search.ticks import RandomSeats, poll
from kibitz.simulate import faults, loop
from kibitz.simulate.faults import FAILURES, UNENDED, Fault
from kibitz.simulate.scoresheet import Scoresheet
from kibitz.simulate.spec import GameSpec, LoadedGame, load


@dataclass
class Playback:
    """What happened when a script was followed."""

    steps: list[Step] = field(default_factory=list)
    """The script's steps that were played, with their texts."""
    later: list[Step] = field(default_factory=list)
    """The steps played after those, unless the game turned out endless."""
    views: dict[int, str] = field(default_factory=dict)
    """If asked for: what `show` gave, by the number of steps played."""
    outcome: list[float] | None = None
    fault: Fault | None = None
    refused: bool = False
    """The rules did not allow one of the steps."""
    chance: list[int] | None = None
    """The state of the game's generator before the last step."""


View = Callable[[Game[Any, Any], Any, int, int], str]
"""Gives the text for a state, from the game, the seat that last acted and the steps left."""
Following = Callable[[GameSpec, Script, bool, bool], Playback]


class Follower:
    """Follows one script, calling every rule that a playtest would.

    A `lenient` one skips steps that are not allowed, or gives them to the seat that can take them.
    A `hasty` one calls any game endless that reaches the limit on actions.
    """

    def __init__(
        self, loaded: LoadedGame, script: Script, *, lenient: bool = False, hasty: bool = True
    ) -> None:
        self.playback = Playback()
        self.episode = loop.Episode.of(loaded.game.players, script.max_actions)
        self.on_step: Callable[[Step], None] = lambda step: None
        """Called before each of the script's steps is applied."""
        self._loaded, self._game, self._script = loaded, loaded.game, script
        self._queue, self._later = deque(script.steps), list[Any]()
        self._lenient, self._hasty, self._repeating = lenient, hasty, False

    def run(self, on_state: Callable[[Any], Any] = lambda state: None) -> Playback:
        """Play until the script, the game or the rules give out.

        `on_state` gets each state between ticks, before the rules are asked about it.
        """
        try:
            self._play(on_state)
        except FAILURES as error:
            self.playback.fault = faults.of_error(error, self._loaded)
        if not self.playback.fault or self.playback.fault.kind not in UNENDED:
            self.playback.later = faults.steps_of(self._later)
        return self.playback

    def as_played(self) -> Script:
        """A script that spells out the game so far, and stops there."""
        steps = self.playback.steps + faults.steps_of(self._later)
        return replace(self._script, steps=steps, play_on=None, repeat=0, chance=None)

    def _play(self, on_state: Callable[[Any], Any]) -> None:
        game, script, episode, queue = self._game, self._script, self.episode, self._queue
        rules, scoresheet, seats = (
            Slots(game),
            Scoresheet.of(1, game.players),
            RandomSeats.of(game.players),
        )
        episode.begin(script.seed, game.players, seats)
        if script.play_on is not None:
            seats.streams = [stream(script.play_on, FIRST_BOT + s) for s in range(game.players)]
        state = loop.first_state(rules, episode.chance, script.deal)
        while True:
            while queue and queue[0].redeal:
                self._begin_step(step := queue.popleft())
                state = game.redeal(state, step.seat, episode.chance)
                require_state(state, "redeal")
            on_state(state)
            count = loop.examine(rules, episode.tick, scoresheet, state)
            if count <= 0 or episode.length >= episode.max_actions:
                break
            if defines(game, "copy"):
                require_state(game.copy(state), "copy")
            if acting := self._take_steps(state):
                state = loop.act(rules, episode, scoresheet, state, acting, None, None)
            elif queue:  # a redeal comes next
                continue
            elif script.play_on is not None and not self.playback.refused:
                acting = poll(episode.tick, count, state, seats)
                state = loop.act(rules, episode, scoresheet, state, acting, self._later, None)
            else:
                if any(step.imagined for step in script.steps):
                    rules.stalled(state)  # a search would, at its horizon
                return
        if (ending := loop.settle(rules, episode, scoresheet, state, count, 1.0)) == loop.FINISHED:
            rules.teams(state)  # a search would
            self.playback.outcome = [float(score) for score in scoresheet.scores]
        else:
            self.playback.fault = faults.of_ending(ending, episode, None if self._hasty else game)

    def _take_steps(self, state: Any) -> int:
        """Make the script's next steps the tick's picks. Returns how many, which may be none."""
        tick, queue, acting = self.episode.tick, self._queue, 0
        if not queue and self._script.repeat:
            queue.extend(self._script.steps[-self._script.repeat :])
            self._repeating = True
        together = sum(map(bool, tick.offers)) > 1 and self._game.simultaneous(state)
        while queue and not queue[0].redeal and (not acting or (together and queue[0].joint)):
            step = queue.popleft()
            if move := self._match(state, step, tick.seats[:acting]):
                tick.seats[acting], tick.picks[acting] = seat, action = move
                text = describe(self._game, state, seat, action)
                self._begin_step(Step(seat, text, as_text(action), acting > 0, rng=step.rng))
                acting += 1
            elif self._repeating or not self._lenient:
                self.playback.refused = not self._repeating
                queue.clear()
                return 0
        must_act = {s for s, options in enumerate(tick.offers) if options and WAIT not in options}
        if acting and together and not must_act <= set(tick.seats[:acting]):
            self.playback.refused = True
            queue.clear()
            return 0
        return acting

    def _match(self, state: Any, step: Step, taken: list[int]) -> tuple[int, Any] | None:
        """The seat and action that a step means: by value and text, else by text, else by value."""
        offers = self.episode.tick.offers
        for seat in [step.seat, *(range(len(offers)) if self._lenient else ())]:
            if max(taken, default=-1) < seat < len(offers):
                options = [action for action in offers[seat] if action != WAIT]
                by_value = [action for action in options if as_text(action) == step.action][:1]
                for action in [*by_value, *options] if step.text else []:
                    if describe(self._game, state, seat, action) == step.text:
                        return seat, action
                if by_value:
                    return seat, by_value[0]
        return None

    def _begin_step(self, step: Step) -> None:
        if step.rng:
            self.episode.chance = from_words(step.rng)
        if not self._repeating:
            self.playback.steps.append(step)
            self.playback.chance = words_of(self.episode.chance)
            self.on_step(step)


def describe(game: Game[Any, Any], state: Any, seat: int, action: Any) -> str:
    """An action's text. A broken `describe` must not hide the error that is being shown."""
    try:
        return str(game.describe(state, seat, action))
    except Exception:
        return str(action)


def _show(game: Game[Any, Any], state: Any, seat: int, left: int) -> str:
    try:
        return str(game.show(state, seat))
    except Exception as error:
        return f"(show() failed: {error!r})"


def follow_here(
    spec: GameSpec, script: Script, lenient: bool, hasty: bool, view: View | None = None
) -> Playback:
    """In a worker: follow a script, with a journal of each step in case the process dies."""
    loaded = load(spec).variant(script.settings)
    follower = Follower(loaded, script, lenient=lenient, hasty=hasty)
    playback = follower.playback

    def note_view(state: Any) -> None:
        if view and (played := len(playback.steps)) not in playback.views:
            seat = playback.steps[-1].seat if played else 0
            playback.views[played] = view(loaded.game, state, seat, len(script.steps) - played)
            WORKER_STATUS.write_journal([played, playback.views[played]])

    follower.on_step = lambda step: WORKER_STATUS.write_journal(to_data(step))
    with loaded.watching(hasty=hasty):
        return follower.run(note_view)


def follow_showing(spec: GameSpec, script: Script, lenient: bool, hasty: bool) -> Playback:
    """In a worker: `follow_here`, with what `show` gives after each step."""
    return follow_here(spec, script, lenient, hasty, _show)


def follow(
    worker: Worker,
    spec: GameSpec,
    script: Script,
    how: Following = follow_here,
    *,
    lenient: bool = False,
    hasty: bool = False,
) -> Playback:
    """Have a worker follow a script. A fault comes with the script as it was played."""
    try:
        playback = worker.call(how, spec, script, lenient, hasty)
    except WorkerLostError as loss:
        steps = [from_data(entry, Step) for entry in loss.journal if isinstance(entry, dict)]
        shown = {entry[0]: entry[1] for entry in loss.journal if isinstance(entry, list)}
        playback = Playback(steps, views=shown, fault=faults.of_death(loss))
    if playback.fault:
        played = replace(script, steps=playback.steps + playback.later, chance=playback.chance)
        played = replace(played, play_on=None, chance=None) if playback.later else played
        playback.fault = playback.fault.shown_by(played)
    return playback
