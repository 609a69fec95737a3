"""How often `analyse` takes a stranger for the participant after an absence, and how often it loses the participant.

Usage: python benchmarks/participant_errors.py LONDON TURNED

The folders and the people are those of track_errors.py.
"""

import sys
from collections import Counter
from pathlib import Path

import cv2
import numpy as np
from track_errors import photo

from facegrove.analysis.people import People
from facegrove.faces.finding import find_faces


def visit(photos, side, random):
    """Three noisy frames of each photo."""
    images = [cv2.resize(image, (side, side), interpolation=cv2.INTER_AREA) for image in photos for _ in range(3)]
    images = [np.clip(image + random.normal(0, 4, image.shape), 0, 255).astype(np.uint8) for image in images]
    return [(image, face) for image in images for face in find_faces(image, largest_only=True)]


def is_one_person(first, second, shift):
    people = People()
    for track, frames in enumerate((first, second)):
        for number, (image, face) in enumerate(frames):
            wider = cv2.copyMakeBorder(image, 0, 0, track * shift, 0, cv2.BORDER_REPLICATE)
            people.add(10 * track + number / 2, wider, {face.moved(track * shift, 0): track}, usable=[track])
    return len(people.finish()) == 1


def main(london, turned):
    names = sorted(path.name[:3] for path in Path(london, "happy").glob("*.jpg"))[1::2]
    random = np.random.default_rng(0)
    for side in 300, 150:
        counts, visits = Counter(), []
        for name in names:
            calm, smile = photo(london, "neutral", name), photo(london, "happy", name)
            views = [calm, photo(turned, "neutral", name, "02")], [smile], [smile // 2]
            visits.append([visit(photos, side, random) for photos in views])
        for (before, smiling, dark), (_, stranger, _) in zip(visits, visits[1:] + visits[:1], strict=True):
            for where, shift in ("in the same place", 0), ("elsewhere", 2 * side):
                counts[f"Lost on coming back with a smile, {where}"] += not is_one_person(before, smiling, shift)
                counts[f"Lost on coming back in half the light, {where}"] += not is_one_person(before, dark, shift)
                counts[f"A stranger is taken for them, {where}"] += is_one_person(before, stranger, shift)
        print(f"Faces about {side // 3} pixels wide")
        for case, count in counts.items():
            print(f"  {case}: {count} of {len(names)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
