"""The memory limit for commands that run the rules in their own process, with no worker."""

import os
import sys
import threading
import time

import psutil

from kibitz.cli.options import BAD_INPUT
from kibitz.game.tracebacks import is_kibitz, is_library, place
from kibitz.runs.memory import MEGABYTE, MEMORY_LIMIT, chosen_megabytes, exceeded
from kibitz.runs.stopwatch import TICK_SECONDS
from kibitz.runs.watchdog import main_stack


def start() -> None:
    """From here on, end the program with an error if it passes the limit."""
    chosen_megabytes()  # a bad value is refused here, and not in the thread
    threading.Thread(target=_guard, daemon=True).start()


def _guard() -> None:
    process = psutil.Process()
    while process.memory_info().rss <= (limit := MEMORY_LIMIT.megabytes) * MEGABYTE:
        time.sleep(TICK_SECONDS)
    files = [(frame.f_code.co_filename, line) for frame, line in main_stack()]
    own = [place(*at) for at in files if not (is_kibitz(at[0]) or is_library(at[0]))]
    where = f"{own[-1]}: " if own else ""
    print(f"Error: {where}{exceeded('The rules', limit)}", file=sys.stderr, flush=True)
    os._exit(BAD_INPUT)
