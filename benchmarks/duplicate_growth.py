"""The duplicate search on 3,500 faces of FER2013 and on ten times as many, and its pairs against a plain search's.

uv run benchmarks/duplicate_growth.py FER2013 [--keep FILE.npz]

Aligning the faces takes minutes, and is not counted.
"""

from functools import partial
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from common import THREADS, parser_for, timed

from facegrove import load_dataset
from facegrove._utils.parallel import slices
from facegrove.datasets import duplicates
from facegrove.datasets.prepared import prepare_dataset

ARRAYS = "crops", "thumbnails", "digests"


def aligned(folder: Path, kept: Path | None) -> dict[str, np.ndarray]:
    if kept and kept.exists():
        return dict(np.load(kept))
    faces = prepare_dataset(load_dataset(folder), n_jobs=THREADS)
    arrays = {name: getattr(faces, name) for name in ARRAYS}
    if kept:
        np.savez(kept, **arrays)
    return arrays


def print_recall(title: str, images: np.ndarray) -> None:
    even, odd = duplicates._descriptors(images, np.arange(len(images)))
    found = {(a, b) for pairs in duplicates._similar_pairs(even, odd, THREADS) for a, b in zip(*pairs, strict=True)}
    plain = set()
    for rows in slices(len(images), 1024):
        similarity = even[rows] @ even[: rows.stop].T + np.abs(odd[rows] @ odd[: rows.stop].T)
        later, earlier = np.nonzero(similarity >= duplicates._THRESHOLD)
        plain |= {(a, b) for a, b in zip(earlier, later + rows.start, strict=True) if a < b}
    print(f"{title}: found {len(found & plain):,} of the plain search's {len(plain):,} pairs")


def main() -> None:
    parser = parser_for(__doc__, "fer2013")
    parser.add_argument("--keep", type=Path, help="keep the aligned faces in this file, for later runs")
    options = parser.parse_args()
    arrays, seconds = aligned(options.fer2013, options.keep), []
    order = np.random.default_rng(0).permutation(len(arrays["crops"]))
    for count in 3500, 35_000:
        faces = SimpleNamespace(**{name: arrays[name][order[:count]] for name in ARRAYS})
        seconds.append(timed(partial(duplicates.duplicate_groups, faces, THREADS), count / 5000 + 2)[0])
        print(f"{count:,} faces: {seconds[-1]:.2f} s")
    print(f"{seconds[1] / seconds[0]:.1f}× (target: at most 14×)")
    print_recall("Aligned", faces.crops)
    print_recall("Unaligned", faces.thumbnails)


if __name__ == "__main__":
    main()
