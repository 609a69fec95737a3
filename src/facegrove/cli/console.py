"""Results go to standard output; progress and messages go to standard error."""

import io
import json
import logging
import os
import sys
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from facegrove._utils.escaping import printable
from facegrove._utils.streams import fill_closed_streams

if TYPE_CHECKING:
    from rich.console import Console


class _Stream:
    """Prints through Rich, which a run that only writes rows need not import."""

    def __init__(self, **options: Any) -> None:
        self._options = options

    @cached_property
    def console(self) -> "Console":
        from rich.console import Console

        # Markup is off because file and class names are users' text.
        return Console(markup=False, emoji=False, highlight=False, **self._options)

    def print(self, *objects: Any, **options: Any) -> None:
        self.console.print(*objects, **options)


out, err = _Stream(), _Stream(stderr=True, soft_wrap=True)


def print_line(line: str) -> None:
    """In one write, so that a run that is stopped leaves whole lines. `print` can send the line's end separately."""
    sys.stdout.write(f"{line}\n")
    sys.stdout.flush()


def print_json(result: object) -> None:
    print_line(json.dumps(result, allow_nan=False))


def prepare_output() -> None:
    fill_closed_streams()
    for name in "stdout", "stderr":
        if getattr(sys, name) is None:  # The caller closed it, and wants only the rest.
            setattr(sys, name, Path(os.devnull).open("w", errors="backslashreplace"))  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A file's name need not be valid in the output's encoding.


def print_error(message: str) -> None:
    """Output that cannot be written is dropped, or Python would try it again at exit and change the exit status."""
    with suppress(OSError):
        err.print(f"Error: {printable(message)}")
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            with suppress(OSError):
                stream.close()


class MessageHandler(logging.Handler):
    """Prints through the console that draws the progress bars, so that the two do not collide."""

    def emit(self, record: logging.LogRecord) -> None:
        err.print(printable(record.getMessage()))
