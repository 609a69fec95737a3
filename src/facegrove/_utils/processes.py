"""Worker processes, for jobs that are mostly Python and so cannot share the cores in threads.

A worker takes a second to start, so the caller works too and never waits for one to be ready. Workers are fresh
interpreters: unlike `multiprocessing`'s, they neither fork the caller's threads nor run its script again.
"""

import atexit
import gc
import io
import os
import pickle
import subprocess
import sys
import threading
import warnings
from collections import deque
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from importlib import import_module
from queue import SimpleQueue
from types import FunctionType
from typing import Any

_IDLE_SECONDS = 30
_LIBRARIES = {"builtins", "facegrove", "numpy", "sklearn"}
_PROGRAM = f"import sys; sys.path[:] = sys.argv[2:]; from {__name__} import _serve; _serve(sys.argv[1])"


def is_portable(value: object) -> bool:
    """Whether a worker would rebuild it exactly. Users' own code may be missing there, or edited since its import."""

    class Checker(pickle.Pickler):
        def reducer_override(self, part: object) -> Any:
            if isinstance(part, type | FunctionType) and part.__module__.partition(".")[0] not in _LIBRARIES:
                raise pickle.PicklingError
            return NotImplemented

    try:
        Checker(io.BytesIO()).dump(value)
    except pickle.PicklingError, TypeError, AttributeError:
        return False
    return True


def start_worker(module: str) -> None:
    """Have a worker import `module` now, on a core that the caller leaves idle, to be ready for the next map."""
    with suppress(OSError):
        _Worker.hire(module).rest()


def process_map[Item, Result](
    function: Callable[[Item], Result], items: Sequence[Item], processes: int
) -> Generator[Result]:
    """Yield results in order, from this process and `processes - 1` workers.

    A job that fails or warns in a worker is done again here, so its error or warning reaches the caller as usual.
    """
    waiting = deque(range(len(items)))
    reports: SimpleQueue[tuple[int, list[Result]]] = SimpleQueue()
    ready: set[_Worker] = set()

    def feed(worker: _Worker) -> None:
        if not worker.ask("learn", function):
            return
        ready.add(worker)
        with suppress(IndexError):
            while True:
                index, answer = waiting.popleft(), []
                try:
                    answer = worker.ask("run", items[index])
                finally:
                    reports.put((index, answer))
                if not answer:
                    return

    feeders: dict[_Worker, threading.Thread] = {}
    results: dict[int, Result] = {}
    try:
        with suppress(OSError):  # The system may allow no more processes.
            for _ in range(processes - 1):
                worker = _Worker.hire("facegrove")
                feeders[worker] = threading.Thread(target=feed, args=(worker,), daemon=True)
                feeders[worker].start()
        for place in range(len(items)):
            while place not in results:
                try:
                    index, answer = (waiting.popleft(), []) if reports.empty() else reports.get()
                except IndexError:
                    index, answer = reports.get()
                results[index] = answer[0] if answer else function(items[index])
            if place == len(items) - 1:
                for worker in list(ready):
                    feeders.pop(worker).join()
                    worker.rest()
            yield results.pop(place)
    finally:
        waiting.clear()
        for worker in feeders:
            worker.stop()


class _Worker:
    resting: dict[_Worker, threading.Timer] = {}  # noqa: RUF012 (it is the class's own)

    def __init__(self, module: str) -> None:
        if getattr(sys, "frozen", False) or not sys.executable:
            raise OSError("This program has no Python interpreter to start.")
        command, pipe = [sys.executable, "-c", _PROGRAM, module, *map(str, sys.path)], subprocess.PIPE
        self._process: Any = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)

    @classmethod
    def hire(cls, module: str) -> _Worker:
        with suppress(KeyError):
            while True:
                worker, timer = cls.resting.popitem()
                timer.cancel()
                if worker._process.poll() is None:
                    return worker
                worker.stop()
        return cls(module)

    def ask(self, verb: str, value: object) -> list[Any]:
        """The answer in a list, which is empty if the worker has ended."""
        try:
            pickle.dump((verb, value), self._process.stdin)
            self._process.stdin.flush()
            return [pickle.load(self._process.stdout)]
        except OSError, EOFError, ValueError, pickle.UnpicklingError:
            return []

    def rest(self) -> None:
        """Wait a while for the next map, which then needs no start-up."""
        self.resting[self] = timer = threading.Timer(_IDLE_SECONDS, self.retire)
        timer.daemon = True
        timer.start()

    def retire(self) -> None:
        if self.resting.pop(self, None):
            self.stop()

    def stop(self) -> None:
        self._process.kill()
        with suppress(OSError), self._process:  # Leaving closes the pipes and waits.
            pass


@atexit.register
def _retire_workers() -> None:
    for worker in list(_Worker.resting):
        worker.retire()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_Worker.resting.clear)


def _serve(module: str) -> None:
    """A worker's life. Any error ends it, and so does the end of its caller, which closes the pipes."""
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a library prints must not mix with the answers.
    gc.disable()  # Imports make many objects and little garbage. Reading the first request makes more of them.
    import_module(module)
    _, function = pickle.load(sys.stdin.buffer)
    gc.freeze()
    gc.enable()
    answer = None
    while True:
        pickle.dump(answer, answers)
        answers.flush()
        verb, value = pickle.load(sys.stdin.buffer)
        if verb == "learn":
            function, answer = value, None
            continue
        with warnings.catch_warnings(record=True) as warned:
            answer = function(value)
        if warned:
            return
