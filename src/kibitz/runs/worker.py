"""The inside of a worker process: it reads calls as lines of JSON and answers each."""

import faulthandler
import importlib
import json
import mmap
import os
import queue
import sys
import threading
import traceback
from pathlib import Path
from typing import Any, BinaryIO

from kibitz.rules.errors import InputError

PROGRESS_FILE, JOURNAL_FILE, STDERR_FILE = "progress", "journal", "stderr"


class BlackBox:
    """What a job leaves for the parent to read if the worker dies."""

    progress: Any = [-1, 1]  # noqa: RUF012
    """The first item in hand, and how many are in hand with it."""
    in_worker = False
    _journal: BinaryIO

    def open(self, folder: Path) -> None:
        """Attach to the files that the parent made."""
        self.in_worker = True
        with (folder / PROGRESS_FILE).open("r+b") as file:
            self.progress = memoryview(mmap.mmap(file.fileno(), 0)).cast("q")
        self._journal = (folder / JOURNAL_FILE).open("wb", buffering=0)

    def clear(self) -> None:
        """Empty the journal."""
        self._journal.seek(0)
        self._journal.truncate()

    def write(self, entry: Any) -> None:
        """Add JSON data to the journal, at once."""
        self._journal.write(json.dumps(entry).encode() + b"\n")


BLACK_BOX = BlackBox()


def main(folder: str) -> None:
    """Serve the parent until it closes the pipe or dies."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    null = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1):  # the rules may print, or ask for input
        os.dup2(null, descriptor)
    sys.stdout = sys.stderr = Path(os.devnull).open("w", encoding="utf-8", errors="replace")  # noqa: SIM115
    faulthandler.enable(2, all_threads=False)
    BLACK_BOX.open(Path(folder))
    inbox: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests, inbox), daemon=True).start()
    while True:
        request = json.loads(inbox.get())
        BLACK_BOX.clear()
        replies.write(_answer(request["function"], request["arguments"]).encode() + b"\n")
        replies.flush()
        BLACK_BOX.progress[0], BLACK_BOX.progress[1] = -1, 1


def _listen(requests: BinaryIO, inbox: queue.SimpleQueue[bytes]) -> None:
    for line in requests:
        inbox.put(line)
    os._exit(0)  # even in the middle of a job: nobody is left to take its result


def resolve(function: str) -> Any:
    """What `module:function` names."""
    module, name = function.split(":")
    return getattr(importlib.import_module(module), name)


def _answer(function: str, arguments: dict[str, Any]) -> str:
    try:
        return json.dumps({"result": resolve(function)(**arguments)})
    except InputError as error:
        return json.dumps({"refused": str(error)})
    except BaseException:
        return json.dumps({"failed": traceback.format_exc()})
