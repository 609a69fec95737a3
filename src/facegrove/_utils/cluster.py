"""Running jobs on a Dask cluster. Needs the `dask` extra; `parallel.job_map` is the way in."""

import logging
import math
import pickle
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sized
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from functools import cache
from importlib.metadata import version
from typing import Any
from uuid import uuid4
from weakref import WeakSet

import cloudpickle
import dask
from distributed import Client, Future, KilledWorker, WorkerPlugin, get_worker, wait
from distributed.comm import CommClosedError
from joblib.parallel import get_active_backend, parallel_config

from facegrove.errors import FacegroveError

Job = Callable[[Any, Any, int], Any]
"""Takes what is shared, an item, and the number of threads that it may use."""

PATIENCE = 10.0
"""Seconds to wait for the scheduler to answer, or for a cluster with no worker to get one."""

_PARCEL_BYTES = 2**28  # A field of a Dask message holds under 2 GB.
_TASKS_A_THREAD = 2

_unpacking = threading.Lock()
_open_maps: WeakSet[Generator] = WeakSet()


@contextmanager
def connected(address: str) -> Iterator[Client]:
    """Make the scheduler at `address` joblib's backend, once it has a worker."""
    if not address.strip():
        raise FacegroveError("The scheduler's address is empty. Give one such as tcp://127.0.0.1:8786.")
    quiet = {"distributed.admin.large-graph-warning-threshold": "1TB"}  # A task may carry large photos.
    for name in "distributed", "distributed.client":  # They log tracebacks for what is reported as an error here.
        logging.getLogger(name).setLevel(logging.CRITICAL)
    try:
        client = Client(address, timeout=PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise FacegroveError(f"Cannot reach a Dask scheduler at {address}: {str(error).rstrip('.')}.") from error
    with client, dask.config.set(quiet), parallel_config(backend="dask", client=client):
        _check_workers(client)
        try:
            yield client
        finally:
            for results in list(_open_maps):  # One that was left unfinished needs the client to take its data back.
                results.close()


def active_client() -> Client | None:
    """The client of joblib's Dask backend. A worker has none, so that the jobs within a job stay where they are."""
    client = getattr(get_active_backend()[0], "client", None)
    try:
        get_worker()
    except ValueError:
        return client if isinstance(client, Client) else None
    return None


def cluster_map(client: Client, function: Job, items: Iterable[Any], shared: Any) -> Generator:
    results = _results(client, function, items, shared)
    _open_maps.add(results)
    return results


def _results(client: Client, function: Job, items: Iterable[Any], shared: Any) -> Generator:
    """Items and results travel pickled, since Dask would look inside them and rebuild their containers."""
    pending: deque[Future] = deque()
    with _explaining_failures(client), _on_every_worker(client, (function, shared)) as parcels:
        tasks_a_worker = math.ceil(len(items) / len(_worker_threads(client))) if isinstance(items, Sized) else None
        try:
            for number, item in enumerate(items):
                task = _version(), parcels, tasks_a_worker, cloudpickle.dumps(item)
                pending.append(client.submit(_run, *task, key=f"facegrove-{uuid4().hex}", priority=-number))
                while len(pending) > _TASKS_A_THREAD * sum(_worker_threads(client)):
                    yield _first_result(client, pending)
            while pending:
                yield _first_result(client, pending)
        finally:
            for future in pending:
                future.release()  # Dask drops a task that nobody waits for.


class _Parcel(WorkerPlugin):
    """Scattered data dies with its worker. A plugin stays on the scheduler, which hands it to each new worker."""

    def __init__(self, content: bytes) -> None:
        self.content = content
        self.unpacked: Any = None


@contextmanager
def _on_every_worker(client: Client, value: Any) -> Iterator[list[str]]:
    _check_workers(client)
    content, names = cloudpickle.dumps(value), []
    try:
        for start in range(0, len(content), _PARCEL_BYTES):
            names.append(f"facegrove-{uuid4().hex}")
            _deliver(client, _Parcel(content[start : start + _PARCEL_BYTES]), names[-1])
        del content
        yield names
    finally:
        for name in names:
            with suppress(Exception):  # The cluster may be gone, and that must not hide the first error.
                if client.status == "running":
                    client.unregister_worker_plugin(name)


def _deliver(client: Client, parcel: _Parcel, name: str) -> None:
    while True:
        workers = client.nthreads().keys()
        try:
            client.register_plugin(parcel, name)
            return
        except OSError:
            if workers <= client.nthreads().keys():  # A worker's death breaks off the delivery to the others.
                raise


def _run(client_version: str, names: list[str], tasks_a_worker: int | None, item: bytes) -> bytes:
    """On a worker. Its threads each take a task, and where the tasks are too few for that, they share the rest."""
    worker = get_worker()
    _check_version(worker.address, _version(), client_version)  # It may have joined after the client's check.
    parcels: list[Any] = [worker.plugins[name] for name in names]
    with _unpacking:
        if parcels[0].unpacked is None:
            parcels[0].unpacked = pickle.loads(b"".join(parcel.content for parcel in parcels))
            for parcel in parcels:
                parcel.content = b""
    function, shared = parcels[0].unpacked
    threads = max(1, worker.state.nthreads // tasks_a_worker) if tasks_a_worker else 1
    return cloudpickle.dumps(function(shared, pickle.loads(item), threads))


def _first_result(client: Client, pending: deque[Future]) -> Any:
    while not pending[0].done():
        try:
            with client.as_current():
                wait(pending[0], timeout=1)
        except TimeoutError:
            _worker_threads(client)  # With no worker left, the wait would never end.
    return pickle.loads(pending.popleft().result())


def _worker_threads(client: Client) -> list[int]:
    while not (threads := client.nthreads()):
        try:
            client.wait_for_workers(1, timeout=PATIENCE)
        except TimeoutError:
            raise FacegroveError("The Dask cluster has no workers. Start one with: dask worker ADDRESS") from None
    return list(threads.values())


@cache
def _version() -> str:
    return version("facegrove")


def _check_workers(client: Client) -> None:
    _worker_threads(client)
    for address, found in client.run(version, "facegrove", on_error="return").items():
        if not isinstance(found, OSError):  # A worker that has just died is no obstacle.
            _check_version(address, found if isinstance(found, str) else None, _version())


def _check_version(address: str, found: str | None, wanted: str) -> None:
    if found != wanted:
        has = f"facegrove {found}" if found else "no facegrove"
        raise FacegroveError(f"The Dask worker at {address} has {has}. Install facegrove {wanted} there.")


@contextmanager
def _explaining_failures(client: Client) -> Iterator[None]:
    try:
        yield
    except KilledWorker as error:
        raise FacegroveError("One task ended every Dask worker that tried it. They may need more memory.") from error
    except Exception as error:
        if isinstance(error, CancelledError | CommClosedError) or client.status != "running":
            raise FacegroveError("The connection to the Dask cluster was lost, or it cancelled the work.") from error
        raise
