"""A recorded game, and the file that holds one."""

import contextlib
import itertools
import json
import os
import re
from pathlib import Path
from typing import Any, Self

from kibitz.formats.output_files import OutputFile, record_of
from kibitz.formats.sharing import shareable
from kibitz.formats.text_files import parse_json, read_text
from kibitz.game.data import Model, from_data, to_data
from kibitz.game.errors import InputError

FORMAT, VERSION = "kibitz-replay", 1

MOST_MEGABYTES = 100
_LONGEST_HANG = 1_000_000


class Step(Model, frozen=True, omit_defaults=True):
    """One action, or the moment at which a bot's look-ahead left the real game."""

    seat: int
    text: str = ""
    """What `describe` called the action."""
    action: str = ""
    """The action's value, which finds it again if its text has changed."""
    joint: bool = False
    """It was chosen from the same state as the step before, in simultaneous play."""
    redeal: bool = False
    """No action: the secrets that `seat` cannot see are drawn afresh."""
    rng: list[int] | None = None
    """From here on, chance comes from a generator in this state."""

    @property
    def imagined(self) -> bool:
        """Whether the step belongs to a look-ahead and not to the real game."""
        return self.redeal or self.rng is not None


class Script(Model, frozen=True, omit_defaults=True):
    """All that decides one game, given the rules."""

    seed: int
    max_actions: int
    steps: list[Step]
    deal: Any = None
    play_on: int | None = None
    """After the steps, seats play at random from this seed."""
    repeat: int = 0
    """After the steps, this many of the last ones are played again and again."""
    settings: dict[str, Any] | None = None
    """Rule numbers that came with the deal. A file holds them in `Recording.settings`."""
    chance: list[int] | None = None
    """The generator's state before the last step, which shows if the dice fall as they did."""


class Recording(Model, frozen=True):
    """The contents of a replay file."""

    game: str
    """A bundled game's name. For any other it is only a label, and is never loaded."""
    bundled: bool
    digest: str
    settings: dict[str, Any]
    """The rule numbers that differ from the game's defaults."""
    kind: str
    """The kind of finding that it was recorded for."""
    hang_seconds: float
    script: Script

    def save(self, path: Path) -> None:
        """Write the file. The seed is text, because many JSON readers round large numbers."""
        data = {"format": FORMAT, "version": VERSION, **to_data(self)}
        data["script"]["seed"] = str(self.script.seed)
        text = json.dumps(_without_paths(data), indent=1) + "\n"
        _output(path).write([text.encode()])

    @classmethod
    def load(cls, path: Path) -> Self:
        """Read and validate a file."""
        return cls.parse(read_text(path, MOST_MEGABYTES), path)

    @classmethod
    def parse(cls, text: str, path: Path) -> Self:
        """Validate a file's text. `path` is only for messages."""
        data = parse_json(text, path)
        if not isinstance(data, dict) or data.get("format") != FORMAT:
            raise InputError(f"{path} is not a Kibitz replay. A playtest's findings name theirs.")
        if isinstance(data.get("version"), int) and data["version"] > VERSION:
            raise InputError(f"{path} was written by a newer Kibitz. Upgrade Kibitz to open it.")
        data = _with_paths(data)
        try:
            if data.get("version") != VERSION:
                raise ValueError(f"'version' must be the number {VERSION}")
            header = _checked(data, _HEADER, {})
            if not re.fullmatch("[a-z-]+", header["kind"]):  # it decides what is tested again
                raise ValueError("'kind' is not one word in lower case")
            script = _checked(header["script"], _SCRIPT, _SCRIPT_OPTIONS)
            script["steps"] = [_step(*each) for each in enumerate(script["steps"], start=1)]
            if not re.fullmatch(r"-?[0-9]{1,100}", str(script["seed"])):
                raise ValueError("'seed' is not a whole number")
            script["seed"] = int(script["seed"])
            if "chance" in script:
                script["chance"] = _generator_state(script["chance"], "chance")
            _check_ranges(script, header["hang_seconds"])
        except ValueError as error:
            where = _place(text, path, str(error))
            raise InputError(f"{where} is damaged: {error}. Run the playtest again.") from None
        return from_data(header | {"script": script}, cls)


def free_replay_path(path: Path) -> Path:
    """This path or, if a file of the user's is there, one beside it."""
    others = (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(2))
    return next(filter(_is_free, itertools.chain([path], others)))


def _is_free(path: Path) -> bool:
    with contextlib.suppress(InputError):
        return not os.path.lexists(path) or bool(_output(path))
    return False


def _output(path: Path) -> OutputFile:
    advice = "Keep the run in another folder with --db"
    return OutputFile(path, "playtest", lambda file: bool(Recording.load(file)), advice)


def _without_paths(data: dict[str, Any]) -> Any:
    """A rule number, deal or action may be a path. Only this computer keeps the whole of it."""
    shared = shareable(data := json.loads(json.dumps(data)))
    if shared != data:
        with contextlib.suppress(OSError):
            _original_of(shared).parent.mkdir(parents=True, exist_ok=True)
            _original_of(shared).write_text(json.dumps(data), encoding="utf-8")
    return shared


def _with_paths(shared: dict[str, Any]) -> Any:
    with contextlib.suppress(OSError, ValueError):
        return json.loads(_original_of(shared).read_bytes())
    return shared


def _original_of(shared: dict[str, Any]) -> Path:
    return record_of(json.dumps(shared, sort_keys=True).encode())


_HEADER: dict[str, Any] = {"game": str, "bundled": bool, "digest": str, "settings": dict}
_HEADER |= {"kind": str, "hang_seconds": int | float, "script": dict}
_SCRIPT = {"seed": str | int, "max_actions": int, "steps": list}
_SCRIPT_OPTIONS = {"deal": object, "play_on": int, "repeat": int, "chance": list}
_STEP_OPTIONS = {"text": str, "action": str, "joint": bool, "redeal": bool, "rng": list}


def _place(text: str, path: Path, problem: str) -> str:
    """The file, and the line of the key that a problem quotes if only one line has that key."""
    key = problem.partition("'")[2].partition("'")[0]
    lines = [n for n, line in enumerate(text.split("\n"), start=1) if f'"{key}":' in line]
    return f"{path}, line {lines[0]}," if len(lines) == 1 and "step " not in problem else str(path)


def _checked(data: Any, required: dict[str, Any], optional: dict[str, Any]) -> dict[str, Any]:
    if not isinstance(data, dict):
        raise ValueError("it is not an object")
    present = {name: kind for name, kind in optional.items() if data.get(name) is not None}
    checked = {}
    for name, kind in (required | present).items():
        value = data.get(name)
        if kind is int and isinstance(value, float):
            value = _whole(value)
        if not isinstance(value, kind) or (type(value) is bool and kind not in (bool, object)):
            raise ValueError(f"'{name}' is missing or of the wrong type")
        checked[name] = value
    return checked


def _whole(number: Any) -> Any:
    """Godot saves 3 as 3.0. A larger float may have been rounded, so it stays one."""
    exact = isinstance(number, float) and number.is_integer() and abs(number) < 1 << 53
    return int(number) if exact else number


def _step(number: int, data: Any) -> dict[str, Any]:
    try:
        step = _checked(data, {"seat": int}, _STEP_OPTIONS)
        if step["seat"] < 0:
            raise ValueError("'seat' is below 0")
        if "rng" in step:
            step["rng"] = _generator_state(step["rng"], "rng")
    except ValueError as error:
        raise ValueError(f"{error}, in step {number}") from None
    return step


def _generator_state(numbers: list[Any], name: str) -> list[int]:
    words = [*map(_whole, numbers)]
    valid = all(isinstance(word, int) and 0 <= word < 1 << 32 for word in words)
    if len(words) != 4 or not valid or not any(words):
        raise ValueError(f"'{name}' must be four 32-bit numbers")
    return words


def _check_ranges(script: dict[str, Any], hang_seconds: float) -> None:
    if not 0 <= script.get("repeat", 0) <= len(script["steps"]):
        raise ValueError("'repeat' is more than the number of steps")
    if not (0 < script["max_actions"] < 1 << 62 and 0 < hang_seconds <= _LONGEST_HANG):
        raise ValueError("'max_actions' or 'hang_seconds' is out of range")
