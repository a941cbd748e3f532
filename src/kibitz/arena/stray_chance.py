"""Notices, and locates, a draw from the global generators of `random` and NumPy."""

import random
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

from kibitz.rules.pauses import PAUSES
from kibitz.rules.tracebacks import is_kibitz, is_library, place


def global_chance() -> Any:
    """A value that changes whenever either global generator is used."""
    numpy = sys.modules.get("numpy.random")
    _, words, position, *_ = numpy.get_state() if numpy else (None, [0], 0)
    return random.getstate(), words[0], position


def find_stray_chance(work: Callable[[], Any]) -> str | None:
    """The first line of the user's code that draws global chance while `work` runs."""
    before, last_line, found = global_chance(), None, list[str]()
    pauses = PAUSES.count

    def on_line(frame: FrameType, event: str, _: Any) -> Any:
        nonlocal last_line
        file = frame.f_code.co_filename
        if found or is_kibitz(file) or is_library(file):
            return None
        if last_line and global_chance() != before:
            found.append(last_line)
        last_line = place(file, frame.f_lineno)
        return on_line

    previous = sys.gettrace()
    sys.settrace(on_line)
    try:
        work()
    finally:
        sys.settrace(previous)
    return found[0] if found and PAUSES.count == pauses else None  # a loop may draw so
