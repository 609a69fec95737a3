"""What the benchmarks share: their arguments, their data and their clock."""

import argparse
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

import numpy as np

from facegrove import ForestClassifier, load_dataset
from facegrove.datasets import Dataset
from facegrove.datasets.prepared import PreparedDataset, prepare_dataset
from facegrove.faces.images import read_image
from facegrove.features.pixels import equalised
from facegrove.forest.histogram import LEAST_ROWS

THREADS = 2
USUAL_FACES = 300


class Split(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    X_test: np.ndarray
    y_test: np.ndarray


def parser_for(doc: str, *sets: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=doc, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in sets:
        parser.add_argument(name, type=Path, help=f"the folder of {name}")
    return parser


def timed[Result](work: Callable[[], Result], seconds_to_repeat: float = 0) -> tuple[float, Result]:
    """The median time of as many runs as fit in `seconds_to_repeat`, and at least one."""
    times = []
    while not times or sum(times) < seconds_to_repeat:
        start = perf_counter()
        result = work()
        times.append(perf_counter() - start)
    return float(np.median(times)), result


def load_kernels() -> None:
    X, y = np.random.default_rng(0).integers(0, 256, (LEAST_ROWS, 1100), np.uint8), np.arange(LEAST_ROWS) % 2

    def use_each_kernel() -> None:
        for table in X[:20], X[:20] / 2, X[:, :8], X[:, :8] / 2:  # By type, length and width.
            forest = ForestClassifier(2).fit(table, y[: len(table)])
            for n_rows in 1, 256, 8192:
                forest.predict(np.resize(table, (n_rows, table.shape[1])))

    seconds, _ = timed(use_each_kernel)
    print(f"Loading the kernels, or compiling them on a first run: {seconds:.2f} s, not counted below\n")


def ckplus_faces(folder: Path) -> PreparedDataset:
    return prepare_dataset(load_dataset(folder, classes="six"), n_jobs=THREADS)


def ckplus_pixels(folder: Path) -> list[Split]:
    """Equalised 48×48 crops, in five folds by subject."""
    from sklearn.model_selection import GroupKFold

    faces = ckplus_faces(folder)
    X, y = np.stack([equalised(crop, 48).ravel() for crop in faces.crops]), faces.labels
    return [Split(X[a], y[a], X[b], y[b]) for a, b in GroupKFold(5).split(X, y, faces.subjects)]


def fer2013_sample(folder: Path, count: int, split: str = "train") -> Dataset:
    """Faces of one split, drawn at random, as a set with no split of its own."""
    dataset = load_dataset(folder)
    within = [sample for sample in dataset.samples if sample.split == split]
    chosen = np.random.default_rng(0).choice(len(within), count, replace=False)
    return dataset.with_samples(replace(within[index], split=None) for index in chosen)


def fer2013_pixels(folder: Path) -> Split:
    """The 48×48 images as they are: the training set, and the validation set to score."""
    dataset, parts = load_dataset(folder), []
    for split in "train", "validation":
        samples = [sample for sample in dataset.samples if sample.split == split]
        parts.append(np.stack([read_image(sample.source)[..., 0].ravel() for sample in samples]))
        parts.append(np.array([dataset.classes.index(sample.label) for sample in samples]))
    return Split(*parts)
