"""Handing a task to a thread pool so that Ctrl-C cannot break the pool."""

import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from queue import SimpleQueue
from typing import Any


def submit(pool: ThreadPoolExecutor, function: Callable[..., Any], *arguments: Any) -> SimpleQueue[Future]:
    """The task's future arrives in the queue once it is done.

    Ctrl-C inside the locks of a pool or of an unfinished future can leave them held, or released twice. So it is put
    off while submitting, and the waiting is done on a queue, which is safe from it.
    """
    done: SimpleQueue[Future] = SimpleQueue()
    with _putting_off_ctrl_c():
        pool.submit(function, *arguments).add_done_callback(done.put)
    return done


@contextmanager
def _putting_off_ctrl_c() -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread() or not callable(signal.getsignal(signal.SIGINT)):
        yield
        return
    presses = []
    handler = signal.signal(signal.SIGINT, lambda *press: presses.append(press))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if presses:
            signal.raise_signal(signal.SIGINT)
