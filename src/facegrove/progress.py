"""Progress bars. Long loops call `track`; nothing is drawn unless the caller is inside `showing_progress`."""

from collections.abc import Iterable, Iterator, Sized
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console
    from rich.progress import Progress


_display: ContextVar["Progress | None"] = ContextVar("display", default=None)


@contextmanager
def showing_progress(console: "Console | None" = None) -> Iterator[None]:
    """Draw progress bars for the long steps inside a `with` block. They are drawn only on a terminal.

    Parameters
    ----------
    console : rich.console.Console, optional
        Where to draw. By default, standard error.

    Returns
    -------
    context manager
    """
    from rich.console import Console

    console = console or Console(stderr=True)
    if not console.is_terminal:
        yield
        return
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as display, _drawing_on(display):
        yield


def hiding_progress() -> AbstractContextManager[None]:
    return _drawing_on(None)


@contextmanager
def _drawing_on(display: "Progress | None") -> Iterator[None]:
    token = _display.set(display)
    try:
        yield
    finally:
        _display.reset(token)


def track[Item](items: Iterable[Item], description: str, total: int | None = None) -> Iterator[Item]:
    display = _display.get()
    if display is None:
        yield from items
        return
    task = display.add_task(description, total=len(items) if isinstance(items, Sized) else total)
    try:
        for item in items:
            yield item
            display.advance(task)
    finally:
        display.remove_task(task)
