"""How often a track passes to another person, and how often one person's track is split.

Usage: python benchmarks/track_errors.py LONDON TURNED

Each folder has `happy` and `neutral` photos of the Face Research Lab London Set, from the front and turned. Every
second person is used: those to whom the weights in `faces/tracking/likeness.py` were not fitted.
"""

import sys
from collections import Counter
from pathlib import Path

import cv2
import numpy as np

from facegrove.faces.images import read_image
from facegrove.faces.tracking.following import follow
from facegrove.faces.video import Frame

SIDE = 300


def photo(folder, label, person, pose="*"):
    path = next(Path(folder, label).glob(f"{person}_{pose}.jpg"))
    return cv2.resize(read_image(path), (SIDE, SIDE), interpolation=cv2.INTER_AREA)


def tracks(images):
    """Each frame's numbers from left to right. No cut is marked, so the faces alone decide."""
    followed = follow(Frame(number, number / 10, image) for number, image in enumerate(images))
    return [[found[face] for face in sorted(found, key=lambda face: face.box[0])] for _, found in followed]


def fade(first, last, count):
    return [cv2.addWeighted(first, 1 - share, last, share, 0) for share in np.linspace(0, 1, count)]


def with_hand(image, x, y):
    image = cv2.ellipse(image.copy(), (x, y), (28, 48), 15, 0, 360, (205, 160, 135), -1)
    return cv2.line(image, (x, y), (x - 40, SIDE), (195, 150, 125), 36)


def crossing(behind, front):
    for x in range(0, 321, 16):
        image = np.full((230, 480, 3), 110, np.uint8)
        image[:, x : x + 160], image[:, 320 - x : 480 - x] = behind[30:260, 70:230], front[30:260, 70:230]
        yield image


def errors(london, turned, person, other, random):
    smile, calm = (photo(london, label, person) for label in ("happy", "neutral"))
    stranger, empty = photo(london, "neutral", other), np.full_like(calm, calm[5, 5])
    height = random.integers(130, 200)
    two_people = {
        "in the next frame": [smile, stranger],
        "after an absence": [smile, empty, empty, empty, stranger],
        "by a cross-fade of 1 s": [smile] * 10 + fade(smile, stranger, 10),
        "by a cross-fade of 2 s": [smile] * 10 + fade(smile, stranger, 20),
        "turned 45°": [smile, photo(turned, "neutral", other, "02")],
    }
    one_person = {
        "a smile": [calm, smile],
        "a smile after an absence": [calm, empty, empty, smile],
        "a turn of 45° at once": [calm, photo(turned, "neutral", person, "02")],
        "exposure": [calm, calm // 2, cv2.convertScaleAbs(calm, alpha=1.4)],
        "noise": [calm, *np.clip(calm + random.normal(0, 20, (3, *calm.shape)), 0, 255).astype(np.uint8)],
        "a passing hand": [calm] * 3 + [with_hand(calm, x, height) for x in range(40, 261, 20)],
    }
    for name, images in two_people.items():
        first, *_, last = tracks(images)
        yield f"Another person keeps the track: {name}", first == last
    for name, images in one_person.items():
        yield f"One person's track is split: {name}", len({number for row in tracks(images) for number in row}) > 1
    rows = tracks(crossing(smile, stranger))
    yield "Two who cross are split or swapped", rows[-1] != rows[0][::-1] or any(n > 1 for row in rows for n in row)


def main(london, turned):
    people = sorted(path.name[:3] for path in Path(london, "happy").glob("*.jpg"))[1::2]
    counts, random = Counter(), np.random.default_rng(0)
    for person, other in zip(people, np.roll(people, 1), strict=True):
        counts.update(dict(errors(london, turned, person, other, random)))
    for name, count in counts.items():
        print(f"{name}: {count:d} of {len(people)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
