"""Writing output so that a crash loses nothing."""

import os
import secrets
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from facegrove.errors import FacegroveError

OVERWRITE = "--overwrite (in Python, overwrite=True)"


def check_writable(path: Path) -> None:
    """Refuse a file path that cannot be written, before the long work that would fill it."""
    try:
        if path.is_dir():
            raise FacegroveError(f"Cannot write {path}: it is a folder.")
        tempfile.TemporaryFile(dir=next(folder for folder in path.absolute().parents if folder.exists())).close()
    except OSError as error:
        raise FacegroveError(f"Cannot write {path}: {error.strerror}.") from error


def check_new_files(paths: Iterable[Path], overwrite: bool) -> None:
    for path in paths:
        check_writable(path)
        if os.path.lexists(path) and not overwrite:
            raise FacegroveError(f"{path} exists already. Choose another place, or give {OVERWRITE} to replace it.")


@contextmanager
def atomic_write(path: Path) -> Iterator[BinaryIO]:
    """Open a file that replaces `path` only once it is whole. Missing folders are made."""
    partial = path.with_name(f".{secrets.token_hex(8)}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("xb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise FacegroveError(f"Cannot write {path}: {error.strerror or error}.") from error
