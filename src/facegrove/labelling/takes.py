"""Saving the frames that were recorded from a camera."""

import io
import secrets
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime

from facegrove._utils.files import atomic_write
from facegrove.errors import FacegroveError
from facegrove.faces.images import UnreadableImageError, read_image
from facegrove.labelling.folder import Folder
from facegrove.labelling.grouping import TAKES_FOLDER
from facegrove.labelling.photos import Photo, photo_of
from facegrove.recipes import Recipe

MOST_FRAMES = 100
_JPEG_START = b"\xff\xd8\xff"


def read_take(frames: Sequence[bytes], recipe: Recipe) -> dict[Photo, bytes]:
    """The frames that show one face, each as the photo that it will be."""
    if len(frames) > MOST_FRAMES or not all(frame.startswith(_JPEG_START) for frame in frames):
        raise FacegroveError(f"A take has up to {MOST_FRAMES} frames, all JPEG.")
    take, usable = f"{TAKES_FOLDER}/take_{datetime.now():%Y-%m-%d_%H%M%S}_{secrets.randbelow(10**6):06}", {}
    for number, frame in enumerate(frames, start=1):
        try:
            photo = photo_of(f"{take}/frame_{number:03}.jpg", read_image(io.BytesIO(frame)), [], recipe)
        except UnreadableImageError as error:
            raise FacegroveError(f"Frame {number} cannot be read: {error}.") from error
        if len(photo.main_faces) == 1:
            usable[photo] = frame
    if not usable:
        raise FacegroveError("No frame shows one clear face, so nothing was saved. Record one person at a time.")
    return usable


@contextmanager
def writing_take(folder: Folder, frames: dict[Photo, bytes]) -> Iterator[None]:
    """The frames stay only if the block, which labels them, succeeds."""
    take = folder.file(next(iter(frames)).name).parent
    try:
        take.mkdir(parents=True)
    except OSError as error:
        raise FacegroveError(f"Cannot write {take}: {error.strerror}.") from error
    try:
        for photo, frame in frames.items():
            with atomic_write(folder.file(photo.name)) as file:
                file.write(frame)
        yield
    except BaseException:
        shutil.rmtree(take)
        raise
