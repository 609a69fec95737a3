"""How far the measures move when a head turns, and how often noise alone is taken for a blink.

Usage: python benchmarks/measure_errors.py LONDON TURNED VIDEO

Each folder has `happy` and `neutral` photos of the Face Research Lab London Set, from the front and turned. Every
second person is used: those to whom the constant in `faces/measures.py` was not fitted. The video's blinks are listed.
"""

import sys
from pathlib import Path

import cv2
import numpy as np

from facegrove import Recognizer, to_dataframe
from facegrove.faces.finding import find_faces, refit_face
from facegrove.faces.images import read_image
from facegrove.faces.measures import BlinkDetector, Measures, measure

VIEWS = {"neutral": ("03", "02", "04"), "happy": ("08", "07", "09")}
"""From the front, and at three quarters to each side."""
FRAME_RATE, SECONDS = 30, 4


def views(london, turned, person, label):
    for folder, view in zip((london, turned, turned), VIEWS[label], strict=True):
        yield measure(find_faces(read_image(Path(folder, label, f"{person}_{view}.jpg")), True)[0].mesh)


def false_blinks(path, side, random):
    """A photo that drifts, under a camera's noise."""
    image = cv2.resize(read_image(path), (side, side), interpolation=cv2.INTER_AREA)
    face, detector, count = find_faces(image, True)[0], BlinkDetector(), 0
    for time in np.arange(0, SECONDS, 1 / FRAME_RATE):
        moved = cv2.warpAffine(image, np.array([[1, 0, 5 * np.sin(time)], [0, 1, 3 * np.sin(2 * time)]]), (side, side))
        face = refit_face(np.clip(moved + random.normal(0, 6, moved.shape), 0, 255).astype(np.uint8), face) or face
        count += bool(detector.ends_blink(time, measure(face.mesh).eye_opening))
    return count, face.box[2]


def main(london, turned, video):
    photos = sorted(Path(london, "neutral").glob("*.jpg"))[1::2]
    found = np.array([[list(views(london, turned, path.name[:3], label)) for label in VIEWS] for path in photos])
    print(f"{len(photos)} people: neutral mean, its SD, a smile's change, a turn's mean and mean absolute change")
    for name, values in zip(Measures._fields, np.moveaxis(found, -1, 0), strict=True):
        neutral, smile, turn = values[:, 0, 0], values[:, 1, 0], values[..., 1:] - values[..., :1]
        figures = neutral.mean(), neutral.std(), (smile - neutral).mean(), turn.mean(), np.abs(turn).mean()
        print(f"{name:16}", *(f"{figure:7.3f}" for figure in figures))
    random = np.random.default_rng(0)
    for side in 120, 300:
        counts, widths = np.array([false_blinks(path, side, random) for path in photos]).T
        print(f"Faces {widths.mean():.0f} pixels wide: {counts.sum()} false blinks in {SECONDS * len(photos)} s")
    frames = to_dataframe(Recognizer.load().predict_video(video), measures=True)
    print("The video's blinks end in frames", frames["frame"][frames["blink"] == 1].tolist())


if __name__ == "__main__":
    main(*sys.argv[1:])
