"""Results go to standard output; progress and messages go to standard error."""

import json
import logging

from rich.console import Console

from facegrove.quoting import printable

# Markup is off because file and class names are users' text.
out = Console(markup=False, emoji=False, highlight=False)
err = Console(markup=False, emoji=False, highlight=False, stderr=True, soft_wrap=True)


def print_json(result: object) -> None:
    print(json.dumps(result, allow_nan=False))


class MessageHandler(logging.Handler):
    """Prints through the console that draws the progress bars, so that the two do not collide."""

    def emit(self, record: logging.LogRecord) -> None:
        err.print(printable(record.getMessage()))
