"""Saving a model of the labels so far."""

import os
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from facegrove.datasets import load_dataset
from facegrove.datasets.text import report_left_out
from facegrove.labelling.folder import Folder
from facegrove.labelling.learner import Learner
from facegrove.recognition.recognizer import Recognizer


def train_and_save(folder: Folder, manifest: Path, labels: Sequence[str], learner: Learner) -> tuple[Path, Recognizer]:
    """Train from the manifest as `train` does, into a new file in the folder."""
    dataset = load_dataset(manifest, classes=labels).with_undecided()
    outside = {sample.name for sample in dataset.samples if not folder.holds(str(sample.source))}
    report_left_out(sorted(outside), f"outside {folder.root}")
    dataset = dataset.with_samples(sample for sample in dataset.samples if sample.name not in outside)
    recognizer = Recognizer(learner.recipe, n_jobs=learner.n_jobs).fit(dataset.without_undecided())
    paths = (folder.root / ("model.fgv" if number == 1 else f"model-{number}.fgv") for number in count(1))
    path = next(path for path in paths if not os.path.lexists(path))
    recognizer.save(path)
    return path, recognizer
