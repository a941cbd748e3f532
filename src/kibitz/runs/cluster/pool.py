"""A Dask cluster's workers, seen from the client."""

import asyncio
import contextlib
import importlib
import json
import operator
import pkgutil
import uuid
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import CancelledError, Future
from pathlib import Path
from typing import Any

from kibitz.game.data import from_data, to_data
from kibitz.game.errors import InputError
from kibitz.runs.calls import Call, T
from kibitz.runs.cluster import tasks
from kibitz.runs.cluster.event_loop import EventLoop, dask_silenced
from kibitz.runs.cluster.scheduler import Scheduler
from kibitz.runs.cluster.uploads import Uploads
from kibitz.runs.pools import MachineLostError
from kibitz.runs.stopwatch import Stopwatch
from kibitz.runs.workers import OUTAGE_SECONDS, result_of

LocalCall = Callable[[Call[Any]], tuple[Any, list[str], list[str]]]
"""Makes a call on this computer. Returns its result, and the files and folders that it needs."""

_JOINING_SECONDS, _RECOUNT_SECONDS, _RETRY_SECONDS = 10.0, 0.5, 0.1
_LONGEST_PAUSE = _JOINING_SECONDS + 1  # after a longer one, this computer was suspended


class ClusterPool:
    """Each call is a Dask task. Dask may run it twice, but only one answer comes back."""

    def __init__(self, scheduler: Scheduler, call_here: LocalCall, most: int | None) -> None:
        self.notes: list[str] = []
        self._scheduler, self._call_here, self._most = scheduler, call_here, most
        self._run, self._uploads, self._loop = uuid.uuid4().hex, Uploads(self.notes), EventLoop()
        self._client: Any = None
        self._check: tuple[str, Any] = "", None  # a call as JSON, and what it gave here
        self._last_sent: tuple[Call[Any], Call[Any]] | None = None  # as given, and for a worker
        self._unfit: dict[str, str] = {}  # by address, why a worker is not used
        self._set_cores({})
        self._deliveries: dict[str, asyncio.Future[bool]] = {}
        self._has_worked, self._stop_reason = False, ""
        self._clock = Stopwatch(_LONGEST_PAUSE)

    def stopwatch(self) -> Callable[[], float]:
        began = self._clock.read()
        return lambda: self._clock.read() - began

    @contextlib.contextmanager
    def connected(self, call: Call[Any]) -> Iterator[None]:
        """A worker is used only if this call gives there what it gives here."""
        expected = self._call_and_pack(call)
        self._check = _json(self._uploads.for_worker(call)), expected
        with dask_silenced(), contextlib.closing(self._loop):
            try:
                result_of(self._loop.start(self._connect()))
                self._loop.start(self._watch())
                self._loop.start(self._call_all(self._check[0]))  # they start up meanwhile
                yield
            finally:
                with contextlib.suppress(Exception):
                    self._loop.start(self._stop("The run is over.")).result(2)

    def call_all(self, call: Call[T]) -> T:
        text = _json(self._uploads.for_worker(call))
        packed, everywhere = len(self._uploads.files), self._loop.start(self._call_all(text))
        result = self._call_and_pack(call)
        if len(self._uploads.files) > packed:  # they began without some file that it needs
            everywhere.cancel()
            everywhere = self._loop.start(self._call_all(text))
        result_of(everywhere)
        return call.result(result)

    def send(self, call: Call[Any], *more: Any) -> Future[Any]:
        if not self._last_sent or self._last_sent[0] is not call:  # finding its files is slow
            self._last_sent = call, self._uploads.for_worker(call)
        return self._loop.start(self._call(_json(self._last_sent[1].plus(*more))))

    def abandon(self, calls: Collection[Future[Any]]) -> None:
        for call in calls:
            call.cancel()

    def _set_cores(self, cores: dict[str, int]) -> None:
        self._cores = {address: n for address, n in cores.items() if address not in self._unfit}
        total = sum(self._cores.values())
        self.size = max(1, min(total, self._most or total))
        # A second call waits at each worker, or it would be idle while the first's reply travels.
        self.capacity = self.size if self.size < total else 2 * self.size
        self.waiting_for = "" if total else "Waiting for the cluster"

    def _call_and_pack(self, call: Call[Any]) -> Any:
        result, files, folders = self._call_here(call)
        self._uploads.add(map(Path, files))
        for folder in folders:
            self._uploads.add_folder(Path(folder))
        return result

    def _workspace_name(self, files: dict[str, Any]) -> str:
        """More files get new processes, since the old ones may remember that one was missing."""
        return f"{self._run}-{len(files)}"

    async def _connect(self) -> None:
        from distributed import Client

        address, security = self._scheduler.address, self._scheduler.security
        options = {"security": security, "timeout": OUTAGE_SECONDS, "set_as_default": False}
        self._client = Client(address, asynchronous=True, **options)  # type: ignore[no-untyped-call]
        try:
            async with asyncio.timeout(_JOINING_SECONDS):
                await self._client
        except Exception as error:
            cause = str(error) or "it does not answer"
            raise InputError(
                f"Cannot use the scheduler at {address}: {cause}. "
                "Check that it still runs, with the same Kibitz, Dask and Python as here."
            ) from None
        await self._count_workers()

    async def _count_workers(self) -> bool:
        """Learn who the workers are. False if the scheduler does not answer."""
        try:
            cores = await asyncio.wait_for(self._client.scheduler.ncores(), _JOINING_SECONDS)
        except OSError:
            cores = None
        self._set_cores(cores or {})
        return cores is not None

    async def _watch(self) -> None:
        address, alone = self._scheduler.address, Stopwatch(_LONGEST_PAUSE)
        while not self._stop_reason:
            await asyncio.sleep(_RECOUNT_SECONDS)
            answers = await self._count_workers()
            alone = Stopwatch(_LONGEST_PAUSE) if self._cores else alone
            at_first = 0 if self._unfit else _JOINING_SECONDS
            waited = alone.read() > (OUTAGE_SECONDS if self._has_worked else at_first)
            if self._client.status == "closed" or (waited and not answers):
                await self._stop(f"The scheduler at {address} is gone. Go on with --resume.")
            elif waited and not self._cores:
                advice = self._unfit.values() or [f"Start some with `kibitz worker {address}`."]
                await self._stop(f"The cluster has no workers to use. {' '.join(advice)}")

    async def _stop(self, reason: str) -> None:
        self._stop_reason = self._stop_reason or reason
        if self._client:
            await self._client.close()

    async def _call_all(self, call: str) -> None:
        while not (self._cores or self._stop_reason):
            await asyncio.sleep(_RETRY_SECONDS)
        places = [address for address, cores in self._cores.items() for _ in range(cores)]
        calls = [self._call(call, address) for address in places[: self.size]]
        for outcome in await asyncio.gather(*calls, return_exceptions=True):
            if isinstance(outcome, InputError | RuntimeError):
                raise outcome
        if self._stop_reason:
            raise InputError(self._stop_reason)

    async def _call(self, call: str, address: str | None = None) -> Any:
        # Dask counts the workers that a task has killed. But a new worker first asks for the files,
        # and Dask's count for the task that follows starts at 0.
        deaths = 0
        while not self._stop_reason:
            if text := await self._perform(call, address):
                reply = from_data(self._uploads.from_worker(text), tasks.TaskReply)
                if reply.needs_files:
                    address = (
                        reply.needs_files if await self._send_files(reply.needs_files) else None
                    )
                    continue
                if not reply.unfit:
                    result, self._has_worked = reply.unwrap(), True
                    return result
                self._refuse(*reply.unfit)
            elif address and (deaths := deaths + 1) == 2:
                raise MachineLostError
            address = None
            await asyncio.sleep(_RETRY_SECONDS)
        raise InputError(self._stop_reason)

    async def _perform(self, call: str, address: str | None) -> Any:
        """Run `tasks.perform`, which the task imports itself.

        A Dask worker dies if it cannot unpickle a task, as it could not with another Kibitz.
        """
        from toolz import compose  # type: ignore[import-untyped]

        arguments = tasks.build(), self._workspace_name(self._uploads.files), call
        perform = compose(operator.methodcaller("perform", *arguments), importlib.import_module)
        return await self._task(address, perform, tasks.__name__)

    async def _refuse_other_versions(self) -> None:
        """Find the workers that cannot import the tasks."""
        with contextlib.suppress(OSError):
            name = f"{tasks.__name__}:__name__"
            found = await self._client.run(pkgutil.resolve_name, name, on_error="return")
            for address, worker in (await self._client.scheduler.identity())["workers"].items():
                if isinstance(found.get(address), ImportError):
                    reason = "it has another Kibitz than this computer. Install the same there."
                    self._refuse(address, worker["name"], reason)

    def _refuse(self, address: str, name: str, reason: str) -> None:
        if address not in self._unfit:
            self._unfit[address] = f"The worker {name} at {address} is refused: {reason}"
            self.notes.append(self._unfit[address])
            self._set_cores(self._cores)

    async def _send_files(self, address: str) -> bool:
        """Send the files to a worker once, however many calls are waiting for them."""

        async def deliver() -> bool:
            if address not in self._cores:
                await self._count_workers()
            upload = self._uploads.upload(*self._check)
            with contextlib.suppress(MachineLostError):
                name = self._workspace_name(upload.files)
                return bool(await self._task(address, tasks.unpack, name, upload))
            return False

        if address not in self._deliveries or self._deliveries[address].done():
            self._deliveries[address] = asyncio.ensure_future(deliver())
        return await asyncio.shield(self._deliveries[address])

    async def _task(self, address: str | None, function: Any, *arguments: Any) -> Any:
        """The result, or None if the connection broke or the worker at `address` has gone."""
        from distributed import KilledWorker

        workers = [address] if address else [*self._cores] if self._unfit else None
        if self._client.status != "running" or workers == []:
            return None
        key = f"kibitz-{uuid.uuid4().hex}"
        task = self._client.submit(function, *arguments, key=key, workers=workers)
        outcome = asyncio.ensure_future(task)
        try:
            while workers and not (await asyncio.wait([outcome], timeout=_RECOUNT_SECONDS))[0]:
                if self._cores.keys().isdisjoint(workers):
                    return None
            return await outcome
        except KilledWorker:
            raise MachineLostError from None
        except (CancelledError, ConnectionError, TimeoutError):
            return None
        except (ImportError, OSError) as error:
            if self._client.status != "running" or "distributed" in type(error).__module__:
                return None
            if isinstance(error, ImportError):
                await self._refuse_other_versions()
                if self._unfit:
                    return None
            raise InputError(
                f"A computer in the cluster cannot do the work: {error}. Each needs the same "
                "Kibitz as this one, and room for the game's files."
            ) from None
        finally:
            outcome.cancel()
            task.release()


def _json(call: Call[Any]) -> str:
    return json.dumps(to_data(call))
