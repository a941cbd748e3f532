"""A Dask cluster's workers, seen from the client."""

import asyncio
import contextlib
import uuid
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future
from pathlib import Path
from typing import Any

from kibitz.game.errors import InputError
from kibitz.runs.calls import Call, T
from kibitz.runs.cluster import mirror
from kibitz.runs.cluster.access import Scheduler
from kibitz.runs.cluster.event_loop import EventLoop, dask_silenced
from kibitz.runs.cluster.uploads import Uploads
from kibitz.runs.pools import Caller, MachineLostError
from kibitz.runs.stopwatch import Stopwatch
from kibitz.runs.workers import OUTAGE_SECONDS, WorkerLostError, result_of

Scout = Callable[[Call[Any]], tuple[Any, list[str], list[str]]]
"""Makes a call on this computer. Returns its result, and the files and folders that it needs."""

_JOINING_SECONDS, _ROLL_CALL_SECONDS, _MOMENT = 10.0, 0.5, 0.1
_LONGEST_PAUSE = _JOINING_SECONDS + 1  # after a longer one, this computer was suspended


class ClusterPool:
    """Each call is a Dask task. Dask may run it twice, but only one answer comes back."""

    def __init__(self, scheduler: Scheduler, scout: Scout, most: int | None) -> None:
        self.notes: list[str] = []
        self._scheduler, self._scout, self._most = scheduler, scout, most
        self._run, self._uploads, self._loop = uuid.uuid4().hex, Uploads(self.notes), EventLoop()
        self._client: Any = None
        self._greeting: tuple[str, Any] = "", None
        self._cores: dict[str, int] = {}  # by address, but for the workers known to be unfit
        self._unfit: dict[str, str] = {}
        self._deliveries: dict[str, asyncio.Future[bool]] = {}
        self._has_worked, self._failure = False, ""
        self._clock = Stopwatch(_LONGEST_PAUSE)

    @property
    def size(self) -> int:
        cores = sum(self._cores.values())
        return max(1, min(cores, self._most or cores))

    @property
    def room(self) -> int:
        # A second call waits at each worker, or it would stand idle while the first one's answer
        # travels.
        return self.size * (1 if self.size < sum(self._cores.values()) else 2)

    @property
    def waiting_for(self) -> str:
        return "" if self._cores else "Waiting for the cluster"

    def stopwatch(self) -> Callable[[], float]:
        began = self._clock.read()
        return lambda: self._clock.read() - began

    @contextlib.contextmanager
    def connected(self, call: Call[Any]) -> Iterator[None]:
        """A worker is used only if this call gives there what it gives here."""
        answer = self._scouted(call)
        self._greeting = self._uploads.outward(call), answer
        with dask_silenced(), contextlib.closing(self._loop):
            try:
                result_of(self._loop.start(self._connect()))
                self._loop.start(self._watch())
                self._loop.start(self._call_all(self._greeting[0]))  # they start up meanwhile
                yield
            finally:
                with contextlib.suppress(Exception):
                    self._loop.start(self._give_up("The run is over.")).result(2)

    def call_all(self, call: Call[T]) -> T:
        text = self._uploads.outward(call)
        packed, everywhere = len(self._uploads.files), self._loop.start(self._call_all(text))
        result = self._scouted(call)
        if len(self._uploads.files) > packed:  # they began without some file that it needs
            everywhere.cancel()
            everywhere = self._loop.start(self._call_all(text))
        result_of(everywhere)
        return call.result(result)

    def caller(self, call: Call[Any]) -> Caller:
        text = self._uploads.outward(call)
        return lambda *more: self._loop.start(self._call(text, [*more]))

    def abandon(self, calls: Iterable[Future[Any]]) -> None:
        for call in calls:
            call.cancel()

    def _scouted(self, call: Call[Any]) -> Any:
        result, files, folders = self._scout(call)
        self._uploads.add(map(Path, files))
        for folder in folders:
            self._uploads.add_folder(Path(folder))
        return result

    def _mirror_name(self, files: dict[str, Any]) -> str:
        """More files get new processes, since the old ones may remember that one was missing."""
        return f"{self._run}-{len(files)}"

    async def _connect(self) -> None:
        from distributed import Client

        scheduler = self._scheduler
        options = {
            "security": scheduler.security,
            "timeout": OUTAGE_SECONDS,
            "set_as_default": False,
        }
        self._client = Client(scheduler.address, asynchronous=True, **options)  # type: ignore[no-untyped-call]
        try:
            async with asyncio.timeout(_JOINING_SECONDS):
                await self._client
        except Exception as error:
            cause = str(error) or "it does not answer"
            raise InputError(
                f"Cannot use the scheduler at {scheduler.address}: {cause}. "
                "Check that it still runs, with the same Kibitz, Dask and Python as here."
            ) from None
        await self._call_the_roll()

    async def _call_the_roll(self) -> bool:
        """Learn who the workers are. False if the scheduler does not answer."""
        try:
            cores = await asyncio.wait_for(self._client.scheduler.ncores(), _JOINING_SECONDS)
        except OSError:
            cores = None
        self._cores = {name: n for name, n in (cores or {}).items() if name not in self._unfit}
        return cores is not None

    async def _watch(self) -> None:
        address, alone = self._scheduler.address, Stopwatch(_LONGEST_PAUSE)
        while not self._failure:
            await asyncio.sleep(_ROLL_CALL_SECONDS)
            answers = await self._call_the_roll()
            alone = Stopwatch(_LONGEST_PAUSE) if self._cores else alone
            at_first = 0 if self._unfit else _JOINING_SECONDS
            waited = alone.read() > (OUTAGE_SECONDS if self._has_worked else at_first)
            if self._client.status == "closed" or (waited and not answers):
                await self._give_up(f"The scheduler at {address} is gone. --resume goes on.")
            elif waited and not self._cores:
                advice = self._unfit.values() or [f"Start some with `kibitz worker {address}`."]
                await self._give_up(f"The cluster has no workers to use. {' '.join(advice)}")

    async def _give_up(self, reason: str) -> None:
        self._failure = self._failure or reason
        if self._client:
            await self._client.close()

    async def _call_all(self, call: str) -> None:
        while not (self._cores or self._failure):
            await asyncio.sleep(_MOMENT)
        places = [address for address, cores in self._cores.items() for _ in range(cores)]
        calls = [self._call(call, [], address) for address in places[: self.size]]
        for outcome in await asyncio.gather(*calls, return_exceptions=True):
            if isinstance(outcome, InputError | RuntimeError):
                raise outcome
        if self._failure:
            raise InputError(self._failure)

    async def _call(self, call: str, more: list[Any], address: str | None = None) -> Any:
        # Dask counts the workers that a task has killed, but a new one first asks for the files,
        # and the task that follows starts at nought.
        deaths = 0
        while not self._failure:
            request = self._mirror_name(self._uploads.files), call, more
            answer = await self._task(address, mirror.perform, mirror.build(), *request)
            match self._uploads.homeward(answer or "null"):
                case {"result": result}:
                    self._has_worked = True
                    return result
                case {"refused": message}:
                    raise InputError(message)
                case {"lost": [exit_code, items, *details]}:
                    raise WorkerLostError(exit_code, items and range(*items), *details)
                case {"lacks": lacking}:
                    address = lacking if await self._delivered(lacking) else None
                    continue
                case {"unfit": [unfit, name, reason]} if unfit not in self._unfit:
                    self._unfit[unfit] = f"The worker {name} is refused: {reason}"
                    self.notes.append(self._unfit[unfit])
                    self._cores = {each: n for each, n in self._cores.items() if each != unfit}
                case None if address and (deaths := deaths + 1) == 2:
                    raise MachineLostError
            address = None
            await asyncio.sleep(_MOMENT)
        raise InputError(self._failure)

    async def _delivered(self, address: str) -> bool:
        """Send the files to a worker once, however many calls are waiting for them."""

        async def deliver() -> bool:
            if address not in self._cores:
                await self._call_the_roll()
            upload = self._uploads.upload(*self._greeting)
            with contextlib.suppress(MachineLostError):
                name = self._mirror_name(upload.files)
                return bool(await self._task(address, mirror.unpack, name, upload))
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
            while workers and not (await asyncio.wait([outcome], timeout=_ROLL_CALL_SECONDS))[0]:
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
            raise InputError(
                f"A computer in the cluster cannot do the work: {error}. Each needs the same "
                "Kibitz as this one, and room for the game's files."
            ) from None
        finally:
            outcome.cancel()
            task.release()
