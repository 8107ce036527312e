"""Run one function on many files: here, on threads, in worker processes, or on a Dask cluster."""

import logging
import os
import pickle
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache, lru_cache
from importlib import import_module
from typing import Any, TypeVar

import attrs

from spkplug import PluginError, SpkplugError, UsageError

log = logging.getLogger("spkplug")
T = TypeVar("T")
R = TypeVar("R")
Progress = Callable[[Iterable[Any], int, str], Iterable[Any]]
Outcomes = Iterator[tuple[int, Any]]

MAX_DEFAULT_JOBS = 8  # Each worker holds its own networks; further cores serve as threads.
MEMORY_BUDGET = (
    2 * 10**9
)  # Bytes, for all the workers that hold a large model. Its threads use the other cores.
CONNECT_SECONDS = 10


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def jobs_within_memory(needed: int) -> int:
    """How many workers to start by default if each needs this many bytes."""
    return max(1, min(MEMORY_BUDGET // max(needed, 1), available_cores(), MAX_DEFAULT_JOBS))


@attrs.frozen
class Workers:
    """`progress` wraps an iterable, given its length and a description, to show how far it is."""

    jobs: int | None = None
    scheduler: str | None = None
    progress: Progress | None = None

    def map(
        self,
        work: Callable[[T, int], R],
        items: Sequence[T],
        description: str,
        heavy: bool = True,
        thread_safe: bool = False,
    ) -> list[R | SpkplugError]:
        """`work(item, threads)` for each item, or the error that it raised. Put the largest items first.

        Unless `jobs` says otherwise, only `heavy` work is worth the second that workers take to start.
        Light work that is `thread_safe` runs on threads.
        """
        cores = available_cores()
        usual = min(cores, MAX_DEFAULT_JOBS) if heavy or thread_safe else 1
        jobs = max(1, min(len(items), self.jobs or usual))
        # The items of the last round share the cores that would otherwise stand idle.
        full = len(items) - len(items) % jobs
        sharing = [jobs] * full + [len(items) - full] * (len(items) - full)
        calls = [(item, max(1, cores // count)) for item, count in zip(items, sharing, strict=True)]
        outcomes: Iterable[tuple[int, Any]]
        if self.scheduler and items:
            outcomes = _on_cluster(self.scheduler, _packed(work), items)
        elif jobs > 1 and thread_safe and not heavy:
            outcomes = enumerate(_on_threads(jobs, work, calls))
        elif jobs > 1:
            outcomes = _in_processes(jobs, _packed(work), deque((n, *call) for n, call in enumerate(calls)))
        else:
            outcomes = enumerate(_guarded(work, *call) for call in calls)
        done = dict(self.progress(outcomes, len(items), description) if self.progress else outcomes)
        return [done[index] for index in range(len(items))]

    def everywhere(self, function: Callable[[T], object], argument: T) -> None:
        """Call it on this machine, and on each worker of a cluster."""
        function(argument)
        if self.scheduler:
            with _client(self.scheduler) as client:
                client.run(function, argument, on_error="ignore")


def in_order(pool: Executor, work: Callable[[T], R], items: Iterable[T], ahead: int) -> Iterator[R]:
    """Like `pool.map`, which would read all the items at once."""
    pending: deque[Future[R]] = deque()
    for item in items:
        pending.append(pool.submit(work, item))
        if len(pending) > ahead:
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()


def _guarded(work: Callable[[T, int], R], item: T, threads: int) -> R | SpkplugError:
    try:
        with one_blas_thread():
            return work(item, threads)
    except Exception as error:
        if isinstance(error, SpkplugError) and not isinstance(error, PluginError):
            return error
        if os.environ.get("SPKPLUG_DEBUG"):
            raise
        cause = str(error).removeprefix(f"{item}: ") if isinstance(error, PluginError) else repr(error)
        return PluginError(f"{item}: {cause} (SPKPLUG_DEBUG=1 shows a traceback)")


_blas_limits: list[Any] = []
_blas_lock = threading.Lock()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Threaded BLAS would oversubscribe the cores, and round differently for each number of them.

    The limit is the whole process's, so limits are lifted in reverse order, whichever thread ends first.
    """
    with _blas_lock:
        _blas_limits.append(_thread_pools().limit(limits=1, user_api="blas"))
    try:
        yield
    finally:
        with _blas_lock:
            _blas_limits.pop().restore_original_limits()


@cache
def _thread_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def _on_threads(jobs: int, work: Callable[[T, int], R], calls: Sequence[tuple[T, int]]) -> Iterator[Any]:
    with ThreadPoolExecutor(jobs) as pool:
        yield from pool.map(lambda call: _guarded(work, *call), calls)


def _packed(work: object) -> bytes:
    """cloudpickle can carry components that a script or a notebook defines."""
    import cloudpickle

    return bytes(cloudpickle.dumps(work))


_unpacked = lru_cache(maxsize=1)(pickle.loads)  # So that a worker loads its models once.


def _remotely(packed: bytes, item: Any, threads: int) -> Any:
    return _guarded(_unpacked(packed), item, threads)


def _in_processes(jobs: int, packed: bytes, calls: deque[tuple[int, Any, int]]) -> Outcomes:
    """loky spawns workers without running the user's script again."""
    from joblib.externals import loky

    while calls:
        pool = loky.ProcessPoolExecutor(jobs, initializer=_serve, initargs=(os.getpid(),))
        running: dict[Any, tuple[int, Any, int]] = {}
        try:
            while calls or running:
                while calls and len(running) < jobs:
                    future = pool.submit(_remotely, packed, *calls[0][1:])
                    running[future] = calls.popleft()
                for future in loky.wait(running, return_when=loky.FIRST_COMPLETED).done:
                    outcome = future.result()
                    yield running.pop(future)[0], outcome
        except loky.BrokenProcessPool:
            pass
        finally:
            pool.shutdown(kill_workers=True)
        # A worker died. Whatever was under way runs again alone, which shows the file to blame.
        for call in running.values():
            yield from _in_processes(1, packed, deque([call])) if jobs > 1 else [(call[0], _died(call[1]))]


def _serve(parent: int) -> None:
    """A worker leaves Ctrl-C to its parent, and does not outlive one that is killed."""

    def watch() -> None:
        while os.getppid() == parent or os.name == "nt":  # On Windows a launcher may stand between them.
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def _client(address: str) -> Any:
    try:
        dask: Any = import_module("distributed")
        return dask.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except ImportError as error:
        raise UsageError("--scheduler needs Dask: pip install 'spkplug[dask]'") from error
    except (OSError, ValueError) as error:
        raise SpkplugError(f"No Dask scheduler answers at {address} ({error}).") from error


def _on_cluster(address: str, packed: bytes, items: Sequence[Any]) -> Outcomes:
    with _client(address) as client:
        dask: Any = import_module("distributed")
        if not client.nthreads():
            log.warning(f"Waiting for a worker to join {address}.")
        shared = client.submit(bytes, packed)  # Unlike scattered data, a task outlives a lost worker.
        futures = {client.submit(_remotely, shared, item, 1, pure=False): n for n, item in enumerate(items)}
        for future in dask.as_completed(futures, loop=client.loop):
            try:
                yield futures[future], future.result()
            except dask.KilledWorker:
                yield futures[future], _died(items[futures[future]])
            except Exception as error:
                raise SpkplugError(f"The Dask cluster at {address} failed: {error!r}") from error


def _died(item: object) -> SpkplugError:
    return PluginError(f"{item}: the process working on it died, perhaps for lack of memory.")
