"""Make the detector of turned and covered faces, src/facegrove/faces/visibility/detector.fgv.

    python tools/visibility/train.py FER2013 LONDON_CSV

It trains on FER2013's `train` split (Carrier and Courville) and on two thirds of the people of the Face Research Lab
London Set (DeBruine and Jones, CC BY 4.0). Masks, hands, glasses and other things are drawn on their faces.

`fer2013_labels.csv` is model-labelled. It lists the faces that earlier detectors scored highest: real hands, dark
glasses and profiles, and clear faces that look like them. They are used many times over, but for the `unsure` ones.
Any other face is taken to be clear.
"""

import argparse
import csv
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from examples import Source, crop_source, example, london_rows, studio_source
from fitting import fit_detector
from skimage import data

from facegrove._utils import model_file
from facegrove.faces.visibility.detector import CLASSES, DETECTOR_FILE, face_grids

STUDIO_REPEATS, CROP_REPEATS = 42, 2
LISTED_REPEATS = {"clear": 8, "hidden_mouth": 12, "hidden_eyes": 10, "profile": 10, "unsure": 0}
EPOCHS = 10


def crop_sources(fer2013: Path) -> Iterator[Source]:
    with Path(__file__).with_name("fer2013_labels.csv").open() as file:
        listed = {row["name"]: row["label"] for row in csv.DictReader(file)}
    for path in sorted(fer2013.glob("train/*/*.jpg")):
        label = listed.get(path.stem)
        if source := crop_source(path, label or "clear"):
            yield from [source] * (LISTED_REPEATS[label] if label else CROP_REPEATS)


def training_set(fer2013: Path, london: Path, random: np.random.Generator) -> tuple[list[np.ndarray], np.ndarray]:
    rows = london_rows(london, held_out=False)
    studio = [
        source for row in rows if (source := studio_source(london.parent / row["path"], "profile" in row["view"]))
    ]
    sources = [*studio * STUDIO_REPEATS, *crop_sources(fer2013)]
    textures = [cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB) for grey in (data.brick(), data.grass(), data.gravel())]
    faces, labels = [], []
    for source in sources:
        photo = textures[random.integers(3)] if random.random() < 0.5 else studio[random.integers(len(studio))].image
        side = int(len(photo) * random.uniform(0.1, 0.3))
        top, left = random.integers(len(photo) - side, size=2)
        if made := example(source, photo[top : top + side, left : left + side], random):
            activations, label = made
            faces.append([grid.astype(np.float16) for grid in face_grids(activations)])
            labels.append(CLASSES.index(label))
    return [np.stack(grids) for grids in zip(*faces, strict=True)], np.array(labels)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("fer2013", type=Path, help="the folder that holds train/<class>/*.jpg")
    parser.add_argument("london", type=Path, help="a table with the columns path, subject, view and ethnicity")
    arguments = parser.parse_args()
    grids, labels = training_set(arguments.fer2013, arguments.london, np.random.default_rng(0))
    print("Examples:", dict(zip(CLASSES, np.bincount(labels).tolist(), strict=True)))
    model_file.save(fit_detector(grids, labels, EPOCHS, np.random.default_rng(0)), DETECTOR_FILE)


if __name__ == "__main__":
    main()
