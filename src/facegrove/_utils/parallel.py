"""Threads, for work that releases the interpreter lock, and jobs, which can also go to a cluster."""

import os
import sys
import threading
from collections import defaultdict, deque
from collections.abc import Callable, Generator, Iterable, Sized
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ContextDecorator
from contextvars import ContextVar
from functools import cache, partial
from queue import SimpleQueue
from typing import Any

from facegrove._utils.cores import usable_cores
from facegrove._utils.submitting import submit
from facegrove.errors import FacegroveError

_SLICE_COST = 1_000_000

_allowance: ContextVar[int | None] = ContextVar("allowance", default=None)

# Starting threads anew, or polling them as joblib does, slows small fits: see benchmarks/thread_pools.py.
# A map has its pool to itself, so nested maps cannot block each other.
_idle_pools: defaultdict[tuple[int, int | None], list[ThreadPoolExecutor]] = defaultdict(list)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle_pools.clear)


def allow_threads(count: int | None) -> None:
    """Overrule `n_jobs` in this thread: on a cluster's worker, it would speak of the wrong machine."""
    _allowance.set(count)


def thread_count(n_jobs: int | None) -> int:
    """Read `n_jobs` as scikit-learn does: -1 is every core, -2 all but one, and None one or `parallel_config`'s."""
    if n_jobs is None and (joblib := sys.modules.get("joblib.parallel")):
        n_jobs = joblib.get_active_backend()[1]
    if n_jobs == 0:
        raise FacegroveError("The number of jobs cannot be 0: give a number of threads, or -1 for every core.")
    if allowed := _allowance.get():
        return allowed
    if n_jobs is None:
        return 1
    return n_jobs if n_jobs > 0 else max(1, usable_cores() + 1 + n_jobs)


def thread_map[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item], n_jobs: int | None
) -> Generator[Result]:
    """Yield results in order. Few tasks are queued at a time, so memory stays flat and Ctrl-C is prompt."""
    threads = thread_count(n_jobs)
    if threads == 1 or (isinstance(items, Sized) and len(items) == 1):
        yield from map(function, items)
        return
    allowance = _allowance.get() and 1
    idle = _idle_pools[threads, allowance]
    try:
        pool = idle.pop()
    except IndexError:
        pool = ThreadPoolExecutor(threads, initializer=allow_threads, initargs=(allowance,))
    pending: deque[SimpleQueue[Future[Result]]] = deque()
    try:
        for item in items:
            pending.append(submit(pool, function, item))
            if len(pending) > 4 * threads:
                yield pending.popleft().get().result()
        while pending:
            yield pending.popleft().get().result()
    except BaseException:
        pool.shutdown(cancel_futures=True)
        raise
    idle.append(pool)


def ahead[Item](items: Generator[Item], count: int, n_jobs: int | None) -> Generator[Item]:
    """Run a generator in a thread of its own, up to `count` items ahead of the caller."""
    if thread_count(n_jobs) == 1:
        yield from items
        return
    pool = ThreadPoolExecutor(1)
    try:
        pending = deque(submit(pool, next, items, None) for _ in range(count))
        while (item := pending.popleft().get().result()) is not None:
            pending.append(submit(pool, next, items, None))
            yield item
    finally:
        pool.shutdown(cancel_futures=True)
        items.close()


def job_map[Shared, Item, Result](
    function: Callable[[Shared, Item], Result], items: Iterable[Item], shared: Shared, n_jobs: int | None
) -> Generator[Result]:
    """Yield `function(shared, item)` in order: from threads, or from a cluster where joblib's Dask backend is active.

    `function` and `shared` go to each worker once. A job may run twice, and only its result comes back.
    """
    if client := cluster_client():
        from facegrove._utils.cluster import cluster_map

        return cluster_map(client, partial(_within_allowance, function), items, shared)
    return thread_map(partial(function, shared), items, n_jobs)


def _within_allowance[Shared, Item, Result](
    function: Callable[[Shared, Item], Result], shared: Shared, item: Item, threads: int
) -> Result:
    allow_threads(threads)
    try:
        return function(shared, item)
    finally:
        allow_threads(None)


def cluster_client() -> Any:
    """The Dask client that `job_map` would use, or None."""
    if "distributed" not in sys.modules:
        return None
    from facegrove._utils.cluster import active_client

    return active_client()


@cache
def _blas_libraries(scipy_is_loaded: bool) -> Any:
    """Finding them takes milliseconds, so it is repeated only once SciPy has brought a BLAS of its own."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


class _SingleThreadedBlas(ContextDecorator):
    """BLAS's own threads would spin against ours, and their number would change the last bits of its sums.

    The limit is the whole process's, so it is lifted only when the last thread inside leaves.
    """

    def __init__(self) -> None:
        self._lock, self._inside = threading.Lock(), 0

    def __enter__(self) -> None:
        with self._lock:
            if self._inside == 0:
                self._libraries = _blas_libraries("scipy.linalg" in sys.modules)
                self._limit = self._libraries.limit(limits=1)
                self._release()
            self._inside += 1

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self._inside -= 1
            if self._inside == 0:
                self._limit.restore_original_limits()
                self._release()

    def _release(self) -> None:
        """threadpoolctl ignores other threads' limits until the one that set the last has left a `with` block."""
        with self._libraries.limit(limits=None):
            pass


single_threaded_blas = _SingleThreadedBlas()


def slices(length: int, step: int) -> list[slice]:
    return [slice(start, min(start + step, length)) for start in range(0, length, step)]


def run_in_slices(
    task: Callable[[slice], object], length: int, cost_each: int, n_jobs: int | None, multiple: int = 1
) -> None:
    """Run `task` over slices of a range, in threads only where the cost (about nanoseconds an item) repays them.

    Each slice but the last holds a multiple of `multiple` items.
    """
    parts = slices(length, multiple * max(1, _SLICE_COST // max(1, multiple * cost_each)))
    deque(thread_map(task, parts, n_jobs), maxlen=0)
