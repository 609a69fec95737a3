"""Made-up sets of 48×48 crops, and a recipe small enough to fit many times."""

import csv
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from facegrove.cli import main
from facegrove.datasets import Dataset, Sample
from facegrove.recipes import get_recipe

CLASSES = ("anger", "happy", "sad")

SMALL = replace(
    get_recipe("paper").with_settings(
        scanner__window_sizes=(40,),
        scanner__n_estimators=4,
        cascade__learners=("random", "logistic"),
        cascade__n_estimators=10,
        cascade__cv=2,
        cascade__max_layers=2,
    ),
    name="small",
)


def picture(label_index, generator):
    """Noise, with a bright band whose height gives the class."""
    pixels = generator.integers(0, 160, (48, 48))
    pixels[8 + 8 * label_index : 16 + 8 * label_index] += 90
    return pixels.astype(np.uint8)


def made_up_set(subjects=6, classes=CLASSES, seed=0, **columns):
    """One image of each class from each subject. A column is a function of the subject's and the class's numbers."""
    generator = np.random.default_rng(seed)
    samples = [
        replace(
            Sample(f"{label}/p{subject}_{index}.png", picture(index, generator), label, f"p{subject}"),
            **{name: column(subject, index) for name, column in columns.items()},
        )
        for subject in range(subjects)
        for index, label in enumerate(classes)
    ]
    return Dataset.of(samples, "made up")


def rated_set(subjects=6, seed=0, **targets):
    """Five faces a subject, whose band grows brighter with a level from 0 to 1. A target is a function of that."""
    generator, samples, targets = np.random.default_rng(seed), [], targets or {"level": lambda level: level}
    for subject, take in np.ndindex(subjects, 5):
        level, pixels = generator.random(), generator.integers(40, 100, (48, 48))
        pixels[16:24] += round(60 * level)
        values, columns = tuple(target(level) for target in targets.values()), {"side": "ab"[subject % 2]}
        name = f"p{subject}_{take}.png"
        samples.append(Sample(name, pixels.astype(np.uint8), "", f"p{subject}", values=values, columns=columns))
    return Dataset.of(samples, "made up", targets=tuple(targets))


def write_ratings(dataset, folder):
    rows = [[each.name, each.subject, each.columns["side"], *each.values] for each in dataset.samples]
    table = write_set(dataset, folder) / "ratings.csv"
    with table.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([["path", "subject", "side", *dataset.targets], *rows])
    return table


def with_copy(dataset, index, **changes):
    return dataset.with_samples([*dataset.samples, replace(dataset.samples[index], name=f"copy{index}.png", **changes)])


def write_set(dataset, folder):
    for sample in dataset.samples:
        path = folder / sample.name
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(sample.source).save(path)
    return folder


def run_command(capsys, *arguments):
    """The exit status, standard output and standard error."""
    with pytest.raises(SystemExit) as stop:
        main([str(argument) for argument in arguments])
    return stop.value.code, *capsys.readouterr()
