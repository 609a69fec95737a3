"""A thread that works in the background whenever there is something to do."""

from collections.abc import Callable
from threading import Event, Thread

from facegrove.datasets.text import log

_SECONDS_TO_STOP = 10


class Worker:
    def __init__(self, name: str, step: Callable[[], bool]) -> None:
        """`step` does a part of the work, and says whether there may be more."""
        self._step, self._woken = step, Event()
        self._thread = Thread(target=self._run, name=name, daemon=True)
        self.is_stopped = self._is_working = False
        self.problem = ""

    @property
    def is_busy(self) -> bool:
        return self._woken.is_set() or self._is_working

    def start(self) -> None:
        self.wake()
        self._thread.start()

    def wake(self) -> None:
        self._woken.set()

    def stop(self) -> None:
        self.is_stopped = True
        self.wake()
        self._thread.join(_SECONDS_TO_STOP)

    def _run(self) -> None:
        while self._woken.wait() and not self.is_stopped:
            self._is_working = True
            self._woken.clear()
            try:
                if self._step():
                    self.wake()
                self.problem = ""
            except Exception as error:  # Labelling goes on, and the next change brings another try.
                self.problem = f"{self._thread.name} failed: {error or type(error).__name__}"
                if not self.is_stopped:
                    log.warning("%s", self.problem)
            self._is_working = False
