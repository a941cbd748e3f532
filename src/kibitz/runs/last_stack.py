"""Lets a parent end its worker and learn where that was, whatever the worker is doing.

A worker inside one long C call runs no Python, and Windows has no signal to ask it with. But
`faulthandler` has a thread that needs no interpreter: it writes a heading, then the stacks, and
then ends the process. The worker sets it off at once, into a pipe that it has filled. The thread
stays blocked on the heading until the parent reads the pipe, or dies.
"""

import contextlib
import faulthandler
import os
import re
import sys
from traceback import FrameSummary

_FRAME = re.compile(r'File "(.+)", line (\d+) in (\S+)')
_THREAD = re.compile(r"(?im)^(?:current )?thread 0x")
_ESCAPE = re.compile(r"\\(?:x[89a-f][0-9a-f]|u[0-9a-f]{4}|U00(?:0[0-9a-f]|10)[0-9a-f]{4})")


def arm(pipe: int) -> None:
    """In the worker: fill the pipe, which nobody may read until the end, and start the thread."""
    _set_blocking(pipe, False)
    for size in (4096, 64, 1):
        with contextlib.suppress(OSError):
            while os.write(pipe, bytes(size)):
                pass
    _set_blocking(pipe, True)
    faulthandler.dump_traceback_later(0.001, file=pipe, exit=True)


def _set_blocking(pipe: int, blocking: bool) -> None:
    if sys.platform == "win32":  # os.set_blocking does this from Python 3.12
        import _winapi
        import msvcrt

        _winapi.SetNamedPipeHandleState(msvcrt.get_osfhandle(pipe), int(not blocking), None, None)
    else:
        os.set_blocking(pipe, blocking)


def frames_in(dump: str) -> list[FrameSummary]:
    """The main thread's frames in what `faulthandler` wrote, outermost first."""
    found = _FRAME.findall(_THREAD.split(dump)[-1])
    return [FrameSummary(_unescaped(file), int(line), name) for file, line, name in found[::-1]]


def _unescaped(file: str) -> str:
    """`faulthandler` escapes all but ASCII. A Windows path may only look as if it had."""
    if os.path.isfile(file):  # noqa: PTH113  (Path raises for a name that is too long)
        return file
    return _ESCAPE.sub(lambda escape: chr(int(escape[0][2:], 16)), file)
