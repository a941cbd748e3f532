"""Cuts a Numba error of sixty lines down to the user's line and what is wrong with it."""

import linecache
import re
import traceback
from pathlib import Path
from typing import Any

from kibitz.game.errors import InputError
from kibitz.game.tracebacks import is_kibitz, is_library, place

_PLACE = re.compile(r'File "(.+?)", line (\d+)| at (\S.*?\.py) \((\d+)\)')

# The first of these that Numba's message matches gives the reason.
_REASONS = [
    (r"Untyped global name '(\w+)'", "'{}' is not a number, a list of numbers or a plain function"),
    (r"Unknown attribute '(\w+)' of type (?:nested|array)", "a fixed-size array has no '{}'"),
    (r"(?:Unknown attribute|Field) '(\w+)'", "'{}' is missing there, or is not flat data"),
    (
        r"(?:Unsupported|unsupported) (?:op-?code|bytecode)",
        "this kind of statement is not supported",
    ),
    (r"Cannot unify (.+?) and (.+?) for '([A-Za-z]\w*)", "'{2}' is both {0} and {1}"),
    (r"Can't unify return type", "the function returns values of different types"),
    (r"Cannot infer the type of variable|imprecise type", "an empty list or dict has no type"),
    (r"recurs", "a function cannot call itself: use a loop and a list"),
    (r">>> rshift\(.*Literal\[int\]\(0\)\)", "a flat game's actions must be integers"),
    (r">>> (?:eq|ne)\(\w*array.*list", "an array cannot be compared with a list: use list(array)"),
    (r"Cannot cast list\S* to nestedarray", "to fill an array from a list, assign to array[:]"),
    (r"unexpected keyword argument '(\w+)'", "'{}=' is not supported there"),
    # The last call that Numba names, unless it is of the user's own code, whose types are tagged.
    (r"(?s).*>>> (?![^\n]*_[0-9a-f]{20})(\w+\(.*?\))\n", "there is no compiled form of {}"),
    (r"(Cannot cast \S+ to [^:\s]+)", "{}"),
]


def comes_from_numba(error: Exception) -> bool:
    """Whether Numba was at work. It raises errors of many kinds, so their class does not tell."""
    frames = traceback.walk_tb(error.__traceback__)
    modules = (frame.f_globals.get("__name__", "") for frame, _ in frames)
    return not isinstance(error, OSError) and any(name.startswith("numba.") for name in modules)


def compile_error(error: Exception, method: Any) -> InputError:
    """The error to show when `method`, or something that it calls, does not compile."""
    text = re.sub(r"\x1b\[\d+m", "", str(error))
    file, line = _user_place(text) or (method.__code__.co_filename, method.__code__.co_firstlineno)
    reason = "this line uses Python that Numba does not support"
    for pattern, template in _REASONS:
        if found := re.search(pattern, text):
            reason = template.format(*found.groups())
            break
    reason = re.sub(r"_[0-9a-f]{20}\w*", "", reason)
    return InputError(
        f"{place(file, line)}: cannot compile {method.__name__}(): {reason[:160]}.\n"
        f"    {linecache.getline(file, line).strip()}\n"
        "Rewrite that line (docs/flat-games.md lists what compiles), or run with --interpreted."
    )


def _user_place(text: str) -> tuple[str, int] | None:
    """Numba names the innermost place first."""
    for found in _PLACE.finditer(text):
        file = str(Path(found[1] or found[3]).resolve())
        generated = Path(file).name.startswith("kibitz_")
        if Path(file).is_file() and not (is_kibitz(file) or is_library(file) or generated):
            return file, int(found[2] or found[4])
    return None
