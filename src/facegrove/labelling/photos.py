"""A photo's faces, each read once: as `train` would align it, with its features and a picture to show."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from PIL import Image

from facegrove.errors import FacegroveError
from facegrove.faces.alignment import crop_square
from facegrove.faces.finding import Face, comparable_to_largest
from facegrove.faces.images import Box, read_image
from facegrove.faces.locating import locate_faces
from facegrove.faces.preparation import PreparedFaces, prepare_faces
from facegrove.features.reading import Features
from facegrove.labelling.folder import Folder
from facegrove.recipes import Recipe

_PORTRAIT_SIDE, _PREVIEW_SIDE = 360, 900
_PORTRAIT_SCALE = 1.5


@dataclass(eq=False)
class Photo:
    name: str
    """Its path within the folder."""
    size: tuple[int, int] = (0, 0)
    is_crop: bool = False
    """Whether it is a small ready-made crop."""
    needs_boxes: bool = False
    """A lone face's row has none, so that a model knows the photo again wherever it is listed."""
    faces: list[PhotoFace] = field(default_factory=list)
    problem: str = ""
    """Why it has no faces."""

    @property
    def main_faces(self) -> list[PhotoFace]:
        return [face for face in self.faces if face.is_main]

    def face_in(self, box: Box | None) -> PhotoFace | None:
        """The largest face whose centre lies in the box."""
        return next((face for face in self.faces if box is None or _holds_centre(box, face.box)), None)


@dataclass(eq=False)
class PhotoFace:
    photo: Photo
    box: tuple[int, int, int, int]
    is_main: bool
    """Faces that are much smaller than their photo's largest are labelled only if the user chooses them."""
    prepared: PreparedFaces
    features: Features
    portrait: bytes
    """A JPEG."""

    @property
    def obstacle(self) -> str:
        return str(self.prepared.obstacles[0])

    @cached_property
    def key(self) -> str:
        return "{},{},{},{}:{}".format(*self.box, self.photo.name)


def read_photo(folder: Folder, name: str, listed: Sequence[Box], recipe: Recipe) -> Photo:
    """`listed` are the manifest's boxes, where there may be faces that a search misses."""
    try:
        return photo_of(name, _pixels(folder, name), listed, recipe)
    except (FacegroveError, MemoryError, OSError) as error:
        return Photo(name, problem=str(error) or "out of memory")


def photo_of(name: str, image: np.ndarray, listed: Sequence[Box], recipe: Recipe) -> Photo:
    faces, is_crop, _ = locate_faces(image)
    main = comparable_to_largest(faces)
    for box in listed:
        if not any(_holds_centre(box, face.box) for face in faces):
            faces += locate_faces(image, None, box, main_only=True).faces[:1]
    is_crop = is_crop and len(faces) == 1 and max(image.shape[:2]) <= _PORTRAIT_SIDE
    photo = Photo(name, (image.shape[1], image.shape[0]), is_crop, not is_crop and (len(faces) > 1 or bool(listed)))
    for face in faces:
        prepared = prepare_faces([image], boxes=[face.box if photo.needs_boxes else None], n_jobs=1)
        if prepared.skipped:
            photo.problem = prepared.skipped[0].reason
            continue
        features = recipe.features(prepared.crops, prepared.landmarks, n_jobs=1)
        portrait = encoded(image if is_crop else _portrait(image, face))
        photo.faces.append(PhotoFace(photo, face.box, face in main, prepared, features, portrait))
    photo.problem = "" if photo.faces else photo.problem or "no face was found"
    return photo


def preview(folder: Folder, name: str) -> bytes:
    """The upright photo as a JPEG, since browsers cannot draw every format."""
    return encoded(_pixels(folder, name))


def _pixels(folder: Folder, name: str) -> np.ndarray:
    if "\\" in name or name.encode(errors="replace").decode() != name:
        raise FacegroveError("a manifest cannot hold its name, which has a backslash or is not UTF-8")
    if not (file := folder.file(name)).is_file():
        raise FacegroveError("it is missing, or not a plain file")
    return read_image(file)


def _holds_centre(outer: Box, inner: Box) -> bool:
    return all(0 <= inner[axis] + inner[axis + 2] / 2 - outer[axis] <= outer[axis + 2] for axis in (0, 1))


def _portrait(image: np.ndarray, face: Face) -> np.ndarray:
    return crop_square(face.landmarks).scaled(_PORTRAIT_SCALE).cut(image, _PORTRAIT_SIDE)


def encoded(pixels: np.ndarray, longest_side: int = _PREVIEW_SIDE, image_format: str = "jpeg") -> bytes:
    """For a browser, and scaled down if need be."""
    picture, file = Image.fromarray(pixels), io.BytesIO()
    picture.thumbnail((longest_side, longest_side))
    picture.save(file, image_format, quality=88)
    return file.getvalue()
