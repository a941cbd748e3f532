"""How a call in a worker ended."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from traceback import FrameSummary
from typing import Any, Self

from kibitz.game.data import Model
from kibitz.game.errors import InputError
from kibitz.game.tracebacks import is_kibitz, is_library, place
from kibitz.runs.last_stack import frames_in
from kibitz.runs.memory import exceeded


@dataclass
class WorkerLostError(Exception):
    """The worker's process ended in the middle of a call."""

    exit_code: int | None
    """None if a whole worker of a cluster died."""
    working_on: list[int]
    """The first item that it was working on or -1, and how many."""
    journal: list[Any]
    stderr: str
    hung: bool = False
    """Whether it was ended for a call that did not return."""
    memory: int = 0
    """If it was ended for its memory, the limit in megabytes."""

    @property
    def frames(self) -> list[FrameSummary]:
        """Where it was in the user's code, outermost first."""
        frames = [frame for frame in frames_in(self.stderr) if not is_kibitz(frame.filename)]
        own = [depth for depth, frame in enumerate(frames) if not is_library(frame.filename)]
        return frames[own[0] : own[-1] + 1] if own else []

    @property
    def explanation(self) -> str:
        """What happened and where, for the user."""
        frames = self.frames
        where = f"{place(frames[-1].filename, frames[-1].lineno)}: " if frames else ""
        if self.memory:
            return where + exceeded("The rules", self.memory)
        if self.hung:
            return f"{where}A call of the rules never returned."
        if self.exit_code is None:
            return self.stderr
        died = f"The game's process died, with exit code {self.exit_code}."
        return where + died if where else f"{died}\n{self.stderr[-1000:]}".strip()


class Reply(Model, frozen=True, omit_defaults=True):
    """A call's result as JSON data, or else the error that it raised."""

    result: Any = None
    refused: str | None = None
    """The message of an `InputError`."""
    lost: dict[str, Any] | None = None
    """The fields of a `WorkerLostError`."""
    failed: str | None = None
    """The traceback of a fault in Kibitz."""

    @classmethod
    def of(cls, work: Callable[[], Any]) -> Self:
        """Do the work, and say how it ended."""
        try:
            return cls(work())
        except InputError as error:
            return cls(refused=str(error))
        except WorkerLostError as loss:
            return cls(lost=asdict(loss))

    def unwrap(self) -> Any:
        """Return the result, or raise the error in this process."""
        if self.refused is not None:
            raise InputError(self.refused)
        if self.lost:
            raise WorkerLostError(**self.lost)
        if self.failed:
            raise RuntimeError(f"Kibitz failed inside a worker:\n{self.failed}")
        return self.result
