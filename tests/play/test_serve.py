import contextlib
import json
import socket
import threading

import kibitz


def test_closing_hangs_up_on_busy_callers_without_an_error(monkeypatch):
    errors = []
    monkeypatch.setattr(threading, "excepthook", errors.append)
    monkeypatch.setattr("kibitz.jobs.play.serve._POLL_SECONDS", 0.01)
    earlier = set(threading.enumerate())
    with contextlib.ExitStack() as stack:
        with kibitz.serve("tictactoe", "random", port=0) as server:
            links = [socket.create_connection((server.host, server.port), 60) for _ in range(8)]
            streams = [stack.enter_context(stack.enter_context(s).makefile("rb")) for s in links]
            for link, stream in zip(links, streams, strict=True):
                link.sendall(b'{"choose": 0}\n' * 200)
                assert json.loads(stream.readline())["action"] in "123456789"
        for stream in streams:
            with contextlib.suppress(ConnectionError):
                stream.read()  # it times out unless the server has hung up
    for thread in set(threading.enumerate()) - earlier:
        thread.join(60)
    assert errors == []
