"""Ends the engines of a Kibitz process that is gone, however it went.

A hung engine never notices that its pipe has closed, and a killed Kibitz cannot end it. So this
file also runs as a small program of its own, which reads `+PID` and `-PID` until its input ends.
"""

import contextlib
import os
import sys


def end_family(pid: int) -> None:
    """End a process that leads its group, and all that it started."""
    with contextlib.suppress(OSError):
        if sys.platform == "win32":
            import subprocess

            subprocess.run(["taskkill", "/F", "/T", "/PID", str(pid)], capture_output=True)
            os.kill(pid, 9)  # in case that failed. On Windows this is no signal.
        else:
            os.killpg(pid, 9)


def main() -> None:
    """Keep the list, and end what is on it at the last."""
    engines: set[int] = set()
    for line in sys.stdin:
        (engines.add if line[0] == "+" else engines.discard)(int(line[1:]))
    for pid in engines:
        end_family(pid)


if __name__ == "__main__":
    main()
