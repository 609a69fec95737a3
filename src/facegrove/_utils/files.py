"""Writing output so that a crash loses nothing."""

import os
import secrets
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from facegrove._utils.options import option
from facegrove.errors import FacegroveError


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
            raise FacegroveError(
                f"{path} exists already. Choose another place, or give {option('overwrite', True)} to replace it."
            )


def check_not_inputs(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Refuse to replace or remove a file that is read, under whatever name or link."""
    existing = {identity: path for path in outputs if (identity := _identity(path))}
    for source in inputs if existing else ():
        if (identity := _identity(source)) in existing:
            raise FacegroveError(
                f"{existing[identity]} is one of the inputs, so it will not be replaced. Choose another place."
            )


def _identity(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError, ValueError:
        return None
    return status.st_dev, status.st_ino


@contextmanager
def claimed(folder: Path) -> Iterator[None]:
    """Refuse other runs the folder meanwhile. The claim ends with the process, however that ends."""
    from filelock import FileLock, Timeout

    made = [place for place in (folder, *folder.parents) if not place.exists()]
    lock = FileLock(os.path.realpath(folder / ".facegrove.lock"), timeout=0, is_singleton=True)
    try:
        with _writing(folder):
            folder.mkdir(parents=True, exist_ok=True)
            try:
                lock.acquire()
            except Timeout:
                raise FacegroveError(f"Another run is writing to {folder}. Wait for it, or choose another.") from None
        yield
    finally:
        with suppress(OSError):
            if lock.lock_counter == 1:
                Path(lock.lock_file).unlink()
        lock.release()
        with suppress(OSError):
            for place in made:
                place.rmdir()  # Only if the run wrote nothing.


@contextmanager
def replacing(folder: Path, earlier: Iterable[Path]) -> Iterator[Path]:
    """Give an empty folder to write in. Only once that is done do its files move to `folder`, and `earlier` ones go."""
    staging = folder / _partial_name()
    with _writing(folder):
        try:
            staging.mkdir(parents=True)
            yield staging
            moves = {file: folder / file.relative_to(staging) for file in staging.rglob("*") if file.is_file()}
            for parent in {target.parent for target in moves.values()}:
                parent.mkdir(exist_ok=True)
            for stale in set(earlier).difference(moves.values()):
                stale.unlink(missing_ok=True)
            for file, target in moves.items():
                file.replace(target)
        finally:
            shutil.rmtree(staging, ignore_errors=True)


@contextmanager
def atomic_write(path: Path, overwrite: bool = True) -> Iterator[BinaryIO]:
    """Open a file that replaces `path` only once it is whole. Missing folders are made."""
    partial = path.with_name(_partial_name())
    with _writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("xb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            if not overwrite:  # Another run may have written it meanwhile.
                check_new_files([path], overwrite)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


def _partial_name() -> str:
    return f".{secrets.token_hex(8)}.partial"


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise FacegroveError(f"Cannot write {path}: {error.strerror or error}.") from error
