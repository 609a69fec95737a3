"""Naming an option in a message as the caller would type it: `--subject-column` or `subject_column`."""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_in_shell = ContextVar("in_shell", default=False)


@contextmanager
def naming_shell_options() -> Iterator[None]:
    token = _in_shell.set(True)
    try:
        yield
    finally:
        _in_shell.reset(token)


def option(keyword: str, value: str | bool | None = None) -> str:
    if not _in_shell.get():
        return f"`{keyword}`" if value is None else f"{keyword}={value!r}"
    flag = f"--{keyword.replace('_', '-')}"
    return f"{flag} {shlex.quote(value)}" if isinstance(value, str) else flag
