"""The inside of a worker process: it reads calls as lines of JSON and answers each."""

import faulthandler
import json
import os
import queue
import sys
import threading
import traceback
from pathlib import Path
from typing import BinaryIO

from kibitz.game.data import from_data, to_data
from kibitz.runs import last_stack
from kibitz.runs.calls import Call
from kibitz.runs.memory import MEMORY_LIMIT
from kibitz.runs.replies import Reply
from kibitz.runs.worker_status import STDERR_FILE, WORKER_STATUS


def main(folder: str) -> None:
    """Serve the parent until it closes the pipe or dies."""
    try:
        _serve(Path(folder))
    except BaseException:
        os.write(2, traceback.format_exc().encode(errors="replace"))
    finally:
        os._exit(1)  # an orderly exit would wait for the thread of `last_stack`


def _serve(folder: Path) -> None:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    stack_pipe = os.dup(2)
    with (folder / STDERR_FILE).open("wb") as stderr:
        os.dup2(stderr.fileno(), 2)
    null = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1):  # the rules may print, or ask for input
        os.dup2(null, descriptor)
    sys.stdout = sys.stderr = os.fdopen(null, "w", encoding="utf-8", errors="replace")
    faulthandler.enable(2, all_threads=False)
    WORKER_STATUS.attach(folder)
    WORKER_STATUS.gauges.pid, WORKER_STATUS.gauges.megabytes = os.getpid(), MEMORY_LIMIT.megabytes
    os.write(stack_pipe, b"\0")  # tells the parent that this process has started
    inbox: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    inbox.put(requests.readline())  # the parent has read that zero by now
    last_stack.arm(stack_pipe)
    threading.Thread(target=_listen, args=(requests, inbox), daemon=True).start()
    while True:
        call = from_data(json.loads(inbox.get()), Call)
        WORKER_STATUS.clear_journal()
        try:
            reply = json.dumps(to_data(Reply.of(call.run)))
        except BaseException:
            reply = json.dumps(to_data(Reply(failed=traceback.format_exc())))
        replies.write(reply.encode() + b"\n")
        replies.flush()
        WORKER_STATUS.working_on(None)


def _listen(requests: BinaryIO, inbox: queue.SimpleQueue[bytes]) -> None:
    for line in requests:
        inbox.put(line)
    os._exit(0)  # even in the middle of a job: nobody is left to take its result
