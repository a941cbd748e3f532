"""A recorded game, and the file that holds one."""

import dataclasses
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from kibitz.rules.errors import InputError
from kibitz.rules.text import parse_json, read_text

FORMAT, VERSION = "kibitz-replay", 1


@dataclass(frozen=True)
class Step:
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


@dataclass(frozen=True)
class Script:
    """All that decides one game, given the rules."""

    seed: int
    max_actions: int
    steps: list[Step] = field(default_factory=list)
    deal: Any = None
    play_on: int | None = None
    """After the steps, seats play at random from this seed."""
    repeat: int = 0
    """After the steps, this many of the last ones are played again and again."""

    def to_json(self) -> dict[str, Any]:
        """The script as data, with defaults left out."""
        return _without_defaults(self) | {"steps": [_without_defaults(s) for s in self.steps]}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        """The script that `to_json` wrote."""
        return dataclasses.replace(cls(**data), steps=[Step(**step) for step in data["steps"]])


def _without_defaults(record: Step | Script) -> dict[str, Any]:
    values = ((f, getattr(record, f.name)) for f in dataclasses.fields(record))
    return {f.name: value for f, value in values if value != f.default}


@dataclass(frozen=True)
class Recording:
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
        script = self.script.to_json() | {"seed": str(self.script.seed)}
        data = {"format": FORMAT, "version": VERSION, **vars(self), "script": script}
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(data, indent=1) + "\n", encoding="utf-8")

    @classmethod
    def load(cls, path: Path) -> Self:
        """Read and validate a file."""
        return cls.parse(read_text(path), path)

    @classmethod
    def parse(cls, text: str, path: Path) -> Self:
        """Validate a file's text. `path` is only for messages."""
        data = parse_json(text, path)
        if not isinstance(data, dict) or data.get("format") != FORMAT:
            raise InputError(f"{path} is not a Kibitz replay. A playtest's findings name theirs.")
        if isinstance(data.get("version"), int) and data["version"] > VERSION:
            raise InputError(f"{path} was written by a newer Kibitz. Upgrade Kibitz to open it.")
        try:
            header = _checked(data, _HEADER, {})
            script = _checked(header["script"], _SCRIPT, _SCRIPT_OPTIONS)
            script["steps"] = [_checked(s, {"seat": int}, _STEP_OPTIONS) for s in script["steps"]]
            script["seed"] = int(script["seed"])
            _check_ranges(script, header["hang_seconds"])
        except ValueError as error:
            raise InputError(f"{path} is damaged: {error}. Run the playtest again.") from None
        header["script"] = Script.from_json(script)
        return cls(**header)


_HEADER: dict[str, Any] = {"game": str, "bundled": bool, "digest": str, "settings": dict}
_HEADER |= {"kind": str, "hang_seconds": int | float, "script": dict}
_SCRIPT = {"seed": str | int, "max_actions": int, "steps": list}
_SCRIPT_OPTIONS = {"deal": object, "play_on": int, "repeat": int}
_STEP_OPTIONS = {"text": str, "action": str, "joint": bool, "redeal": bool, "rng": list}


def _checked(data: Any, required: dict[str, Any], optional: dict[str, Any]) -> dict[str, Any]:
    if not isinstance(data, dict):
        raise ValueError("a step is not an object")
    present = {name: kind for name, kind in optional.items() if data.get(name) is not None}
    for name, kind in (required | present).items():
        if not isinstance(data.get(name), kind):
            raise ValueError(f"'{name}' is missing or of the wrong type")
    return {name: data[name] for name in required | present}


def _check_ranges(script: dict[str, Any], hang_seconds: float) -> None:
    if not 0 <= script.get("repeat", 0) <= len(script["steps"]):
        raise ValueError("'repeat' is more than the number of steps")
    if script["max_actions"] < 1 or not 0 < hang_seconds < float("inf"):
        raise ValueError("'max_actions' and 'hang_seconds' must be above 0")
    for words in (step["rng"] for step in script["steps"] if "rng" in step):
        valid = all(isinstance(word, int) and 0 <= word < 1 << 32 for word in words)
        if len(words) != 4 or not valid or not any(words):
            raise ValueError("'rng' must be four 32-bit numbers")
