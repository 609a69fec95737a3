"""From a still picture to its aligned faces."""

import os

from facegrove.faces.alignment import align_crop
from facegrove.faces.finding import find_faces
from facegrove.faces.images import ImageSource, UnreadableImageError, read_image
from facegrove.predictions import Prediction
from facegrove.sightings import Sighting, sighting_of


def path_of(picture: ImageSource) -> str | None:
    return os.fspath(picture) if isinstance(picture, str | os.PathLike) else None


def look(picture: ImageSource, is_crop: bool) -> Sighting:
    path = path_of(picture)
    try:
        image = read_image(picture)
    except UnreadableImageError as error:
        return Sighting([Prediction(path, "unreadable", reason=str(error))])
    if is_crop:
        return Sighting([Prediction(path, "ok", 0, box=(0, 0, image.shape[1], image.shape[0]))], [align_crop(image)])
    return sighting_of(Prediction(path, "no_face"), image, dict.fromkeys(find_faces(image)))
