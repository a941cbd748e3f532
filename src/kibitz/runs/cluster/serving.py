"""`kibitz scheduler` and `kibitz worker`: Dask's own, with TLS and with explicit addresses."""

import asyncio
import contextlib
import functools
import os
import socket
import tempfile
import time
from collections.abc import Callable
from typing import Any

from kibitz.game.errors import InputError, require_positive
from kibitz.runs.cluster import certificates
from kibitz.runs.cluster.event_loop import EventLoop, dask_silenced
from kibitz.runs.cluster.scheduler import Scheduler, address_of, ip_address_of, require_dask
from kibitz.runs.workers import Worker, WorkerLostError, core_count

Say = Callable[[str], None]

_HTTP = "127.0.0.1:0"
"""Dask always opens an HTTP port, with no TLS. It stays on loopback, and has no pages."""

_SETTINGS = {
    "scheduler": {"http": {"routes": []}, "worker-ttl": "30s", "allowed-failures": 1},
    "worker": {"http": {"routes": []}, "profile": {"enabled": False}},
    "comm": {"timeouts": {"connect": "10s"}},
    "admin": {"tick": {"interval": "500ms"}, "system-monitor": {"interval": "10s"}},
}
_DASK_MEGABYTES = 1_000_000  # no rules run in that process, so it needs no limit
_REJOIN_SECONDS = 2.0

_dask_worker: list[Any] = []  # in the process that runs it: its event loop, and itself


def _configure() -> None:
    """Change Dask's defaults. Its own variables and files still have the last word."""
    import dask
    import distributed  # noqa: F401 (it sets the defaults)

    dask.config.update_defaults({"distributed": _SETTINGS})


def schedule(
    say: Say, host: str = "127.0.0.1", port: int = 8786, certificate: str | None = None
) -> None:
    """Run a scheduler until it is interrupted, making the certificate if there is none."""
    require_dask()
    host, path = ip_address_of(host), certificates.certificate_path(certificate)
    if not path.exists():
        certificates.make_certificate(path)
    security = certificates.security_of(path)
    _configure()
    import distributed

    class Announcer(distributed.SchedulerPlugin):
        def add_worker(self, scheduler: Any, worker: str) -> None:
            joined = scheduler.workers[worker]
            say(f"{joined.name} joined from {worker}. Processes: {joined.nthreads}.")

        def remove_worker(self, scheduler: Any, worker: str, **more: Any) -> None:
            say(f"{worker} left.")

    async def serve() -> None:
        scheduler: Any = distributed.Scheduler(
            host=address_of(host, port),
            security=security,
            dashboard=False,
            dashboard_address=_HTTP,
            plugins=[Announcer()],
        )
        async with scheduler:
            say(f"Scheduling at {scheduler.address}")
            say(f"Copy {path} to each computer. Whoever has it can run code on all of them.")
            say(f"Add workers with:  kibitz worker {scheduler.address} --certificate {path.name}")
            say(f"Use them with:     kibitz playtest GAME --cluster {scheduler.address}")
            await scheduler.finished()

    _require_free(host, port)
    with dask_silenced():
        asyncio.run(serve())


def work(
    address: str,
    say: Say,
    workers: int | None = None,
    host: str | None = None,
    port: int = 0,
    certificate: str | None = None,
) -> None:
    """Lend this computer's cores until interrupted. Whatever ends the Dask worker, it rejoins."""
    require_positive(workers=workers)
    scheduler, cores = Scheduler(address, certificate), workers or core_count()
    host = host and ip_address_of(host)
    if host and not scheduler.address.startswith("tls"):
        raise InputError("Without TLS a worker stays on loopback. Leave out --host.")
    _require_free(host or scheduler.own_host, port)
    say_once = functools.lru_cache(maxsize=1)(say)
    while True:
        with (
            tempfile.TemporaryDirectory(prefix="kibitz-", ignore_cleanup_errors=True) as scratch,
            contextlib.closing(Worker(megabytes=_DASK_MEGABYTES)) as process,
        ):
            try:
                process.call(join, address, certificate, cores, host, port, scratch)
                say_once(f"Working for {scheduler.address}. Processes: {cores}.")
                process.call(wait_until_closed)
                say_once("The scheduler is out of reach. Waiting for it.")
            except WorkerLostError as loss:
                say_once(f"The worker died, with exit code {loss.exit_code}. Starting it again.")
                continue
            except InputError as error:
                say_once(f"{error} Trying again.")
        time.sleep(_REJOIN_SECONDS)


def join(
    address: str, certificate: str | None, cores: int, host: str | None, port: int, scratch: str
) -> None:
    """In a process of its own: start a Dask worker."""
    scheduler, tempfile.tempdir = Scheduler(address, certificate), scratch
    _configure()
    import distributed

    async def start() -> Any:
        return await distributed.Worker(
            scheduler.address,
            name=f"{socket.gethostname()}-{os.getpid()}",
            host=address_of(host or scheduler.own_host, port, scheduler.address[:3]),
            security=scheduler.security,
            dashboard_address=_HTTP,
            nthreads=cores,
            memory_limit=0,  # the games are in other processes
            local_directory=scratch,
            death_timeout=20,
        )

    loop = EventLoop()
    try:
        _dask_worker[:] = loop, loop.start(start()).result()
    except (OSError, RuntimeError) as error:
        raise InputError(f"Cannot join {scheduler.address}: {error.__cause__ or error}.") from None


def wait_until_closed() -> None:
    """In that process: wait until the Dask worker ends."""
    loop, worker = _dask_worker
    loop.start(worker.finished()).result()


def _require_free(host: str, port: int) -> None:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        socket.create_server((host, port), family=family).close()
    except (OSError, OverflowError) as error:
        reason = str(getattr(error, "strerror", error)).partition(" (while")[0].rstrip(".")
        raise InputError(
            f"Cannot listen at {host}, port {port}: {reason}. --host takes one of this "
            "computer's own addresses, and --port a free port."
        ) from None
