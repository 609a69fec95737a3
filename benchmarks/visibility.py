"""How many faces get a label: bare, turned and covered ones.

The detector was trained on none of London's people here, nor on the masks and glasses that are put on them.
"""

import sys
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np
from common import parser_for, timed
from skimage import data

from facegrove import Recognizer
from facegrove.faces.finding import find_faces
from facegrove.faces.images import ImageSource, image_files, read_image
from facegrove.faces.networks.landmarks import eye_centres
from facegrove.faces.visibility.obstacles import find_obstacle

sys.path.append(str(Path(__file__).parents[1] / "tools" / "visibility"))
from examples import london_rows

STATUSES = "ok", "turned", "covered", "no_face"
MASK_OUTLINE = [234, 132, 172, 149, 152, 378, 397, 361, 454, 195]
MASK_COLOURS = (170, 205, 235), (245, 245, 245), (15, 15, 15)
LENS_COLOUR = 20, 15, 10


def with_photo_as_mask(image: np.ndarray, photo: np.ndarray) -> np.ndarray:
    [face] = find_faces(image, largest_only=True)
    outline = face.landmarks[MASK_OUTLINE].astype(np.int32)
    is_masked = cv2.fillPoly(np.zeros(image.shape[:2], np.uint8), [outline], 1)
    return np.where(is_masked[..., np.newaxis], cv2.resize(read_image(photo), image.shape[1::-1]), image)


def with_glasses(image: np.ndarray, opacity: float) -> np.ndarray:
    [face] = find_faces(image, largest_only=True)
    eyes, drawn = eye_centres(face.landmarks), image.copy()
    radii = np.int32(np.linalg.norm(eyes[1] - eyes[0]) * np.array([0.42, 0.3])).tolist()
    for eye in np.int32(eyes).tolist():
        lens = cv2.ellipse(drawn.copy(), eye, radii, 0, 0, 360, LENS_COLOUR, -1)
        drawn = cv2.addWeighted(lens, opacity, drawn, 1 - opacity, 0)
        cv2.ellipse(drawn, eye, radii, 0, 0, 360, LENS_COLOUR, 2)
    return drawn


def with_plain_mask(image: np.ndarray, colour: tuple[int, int, int]) -> np.ndarray:
    return with_photo_as_mask(image, np.full_like(image, colour))


def without_mouth(image: np.ndarray) -> np.ndarray:
    [face] = find_faces(image, largest_only=True)
    return image[: int(face.landmarks[164, 1])]


def small_and_grey(image: np.ndarray) -> np.ndarray:
    scale = 160 / max(image.shape)
    return cv2.resize(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)


def main() -> None:
    arguments = parser_for(__doc__, "london", "ckplus", "fer2013").parse_args()
    recognizer = Recognizer.load()

    def report(name: str, pictures: Iterable[ImageSource]) -> None:
        counts = Counter(results[0].status for results in recognizer.predict_each(pictures))
        shares = (f"{counts[status] / counts.total():.1%}" for status in STATUSES)
        print("", name, counts.total(), *shares, "", sep=" | ", flush=True)

    rows = london_rows(arguments.london / "london.csv", held_out=True)

    def london(view: str, ethnicity: str | None = None) -> list[np.ndarray]:
        chosen = (row for row in rows if view in row["view"] and ethnicity in (None, row["ethnicity"]))
        return [read_image(arguments.london / row["path"]) for row in chosen]

    front, photos = london("front"), [data.coffee(), data.rocket(), data.page(), data.moon(), data.coins()]
    sets = {
        "front": front,
        "three quarters": london("3quarter"),
        "profile": london("profile"),
        "a photograph pasted as a mask": [with_photo_as_mask(face, photos[n % 5]) for n, face in enumerate(front)],
        "a plain mask": [with_plain_mask(face, colour) for face in front for colour in MASK_COLOURS],
        **{f"lenses {share:.0%} opaque": [with_glasses(face, share) for face in front] for share in (1, 0.7, 0.4, 0)},
        "mouth out of the frame": list(map(without_mouth, front)),
    }
    print("", "Faces", "Count", *STATUSES, "", sep=" | ")
    for name, images in sets.items():
        report(f"London, {name}", images)
        report("The same, grey at 160 pixels", map(small_and_grey, images))
    for ethnicity in sorted({row["ethnicity"] for row in rows}):
        report(f"London, front and three quarters, {ethnicity}", london("front", ethnicity) + london("3q", ethnicity))
    report("CK+", image_files(arguments.ckplus))
    report("FER2013, validation", image_files(arguments.fer2013 / "validation"))
    [face] = find_faces(front[0], largest_only=True)
    print(f"\nDeciding a status: {1000 * timed(lambda: find_obstacle(front[0], face), 1)[0]:.3f} ms a face")


if __name__ == "__main__":
    main()
