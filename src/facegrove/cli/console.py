"""Results go to standard output; progress and messages go to standard error."""

import json
import logging
import sys
from contextlib import suppress

from rich.console import Console

from facegrove.quoting import printable

# Markup is off because file and class names are users' text.
out = Console(markup=False, emoji=False, highlight=False)
err = Console(markup=False, emoji=False, highlight=False, stderr=True, soft_wrap=True)


def print_line(line: str) -> None:
    """In one write, so that a run that is stopped leaves whole lines. `print` can send the line's end separately."""
    sys.stdout.write(f"{line}\n")
    sys.stdout.flush()


def print_json(result: object) -> None:
    print_line(json.dumps(result, allow_nan=False))


def drop_unwritable_output() -> None:
    """Python would try it again at exit, print the failure and change the exit status."""
    try:
        sys.stdout.flush()
    except OSError:
        with suppress(OSError):
            sys.stdout.close()


class MessageHandler(logging.Handler):
    """Prints through the console that draws the progress bars, so that the two do not collide."""

    def emit(self, record: logging.LogRecord) -> None:
        err.print(printable(record.getMessage()))
