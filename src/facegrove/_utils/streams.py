"""The process's standard streams, as libraries written in C see them."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_STANDARD_ERROR = 2


def fill_closed_streams() -> None:
    """Or the next file to be opened would take a closed stream's number, and with it the libraries' messages."""
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= _STANDARD_ERROR:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)


@contextmanager
def without_stderr() -> Iterator[None]:
    fill_closed_streams()
    original = os.dup(_STANDARD_ERROR)
    try:
        with Path(os.devnull).open("wb") as sink:
            os.dup2(sink.fileno(), _STANDARD_ERROR)
        yield
    finally:
        os.dup2(original, _STANDARD_ERROR)
        os.close(original)
