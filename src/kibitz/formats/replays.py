"""A recorded game, and the file that holds one."""

import contextlib
import json
from pathlib import Path
from typing import Annotated, Any, Self

from msgspec import Meta

from kibitz.formats.output_files import OutputFile, first_free, record_of
from kibitz.formats.sharing import shareable
from kibitz.formats.text_files import parse_json, read_text, validated
from kibitz.game.data import Model, replace, to_data
from kibitz.game.errors import InputError

FORMAT, VERSION = "kibitz-replay", 1

MOST_MEGABYTES = 100
_ADVICE = "Run the playtest again."

_Count = Annotated[int, Meta(ge=0)]
_RngState = Annotated[
    list[Annotated[int, Meta(ge=0, lt=1 << 32)]], Meta(min_length=4, max_length=4)
]


class Step(Model, frozen=True, omit_defaults=True):
    """One action, or the moment at which a bot's look-ahead left the real game."""

    seat: _Count
    text: str = ""
    """What `describe` called the action."""
    action: str = ""
    """The action's value, which finds it again if its text has changed."""
    joint: bool = False
    """It was chosen from the same state as the step before, in simultaneous play."""
    redeal: bool = False
    """No action: the secrets that `seat` cannot see are drawn afresh."""
    rng: _RngState | None = None
    """From here on, chance comes from a generator in this state."""

    @property
    def imagined(self) -> bool:
        """Whether the step belongs to a look-ahead and not to the real game."""
        return self.redeal or self.rng is not None


class Script(Model, frozen=True, omit_defaults=True):
    """All that decides one game, given the rules."""

    seed: int
    max_actions: Annotated[int, Meta(gt=0, lt=1 << 62)]
    steps: list[Step]
    deal: Any = None
    play_on: int | None = None
    """After the steps, seats play at random from this seed."""
    repeat: _Count = 0
    """After the steps, this many of the last ones are played again and again."""
    settings: dict[str, Any] | None = None
    """Rule numbers that came with the deal. A file holds them in `Recording.settings`."""
    chance: _RngState | None = None
    """The generator's state before the last step, which shows if the dice fall as they did."""


class Recording(Model, frozen=True):
    """The contents of a replay file."""

    game: str
    """A bundled game's name. For any other it is only a label, and is never loaded."""
    bundled: bool
    digest: str
    settings: dict[str, Any]
    """The rule numbers that differ from the game's defaults."""
    kind: Annotated[str, Meta(pattern=r"\A[a-z-]+\Z")]
    """The kind of finding that it was recorded for, which decides what is tested again."""
    hang_seconds: Annotated[float, Meta(gt=0, le=1_000_000)]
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
        if data.get("version") != VERSION:
            raise InputError(f"{path} is damaged: 'version' must be {VERSION}. {_ADVICE}")
        recording = validated(_with_paths(data), cls, str(path), _ADVICE)
        script = recording.script
        if script.repeat > len(script.steps):
            raise InputError(f"{path} is damaged: 'repeat' is more than the steps. {_ADVICE}")
        if [0, 0, 0, 0] in [script.chance, *(step.rng for step in script.steps)]:
            raise InputError(f"{path} is damaged: a generator's state is all 0. {_ADVICE}")
        return replace(recording, script=replace(script, settings=None))


def free_replay_path(path: Path) -> Path:
    """This path or, if a file of the user's is there, one beside it."""
    return first_free(path, _output)


def _output(path: Path) -> OutputFile:
    advice = "Keep the run in another folder with --db"
    return OutputFile(path, "playtest", lambda file: bool(Recording.load(file)), advice)


def _without_paths(data: dict[str, Any]) -> Any:
    """The replay without this computer's paths. The cache keeps the original for `_with_paths`."""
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
