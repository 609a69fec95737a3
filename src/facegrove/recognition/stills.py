"""From a still picture to its aligned faces."""

from dataclasses import replace

from facegrove.faces.images import ImageSource, UnreadableImageError, path_of, read_image
from facegrove.faces.locating import locate_faces
from facegrove.faces.visibility.obstacles import OBSTACLES
from facegrove.faces.visibility.scope import Scope
from facegrove.recognition.extraction import Extracted, aligned_faces
from facegrove.recognition.predictions import Prediction

_ON_TRUST = "taken on trust as a crop: no face was recognised"


def extract_from_picture(picture: ImageSource, crops: bool | None, scope: Scope) -> Extracted:
    path = path_of(picture)
    try:
        image = read_image(picture)
    except UnreadableImageError as error:
        return Extracted([Prediction(path, "unreadable", reason=str(error))])
    faces, _, on_trust = locate_faces(image, crops)
    if crops:
        faces = [replace(faces[0], box=(0, 0, image.shape[1], image.shape[0]))]
        scope = Scope(tuple(OBSTACLES))
    return aligned_faces(
        Prediction(path, "no_face", reason=_ON_TRUST if on_trust else None), image, dict.fromkeys(faces), scope
    )
