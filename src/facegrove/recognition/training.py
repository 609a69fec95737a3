"""From a data set to a model."""

from collections.abc import Sequence
from dataclasses import replace
from importlib.metadata import version

import numpy as np

from facegrove._utils.options import option
from facegrove.datasets.digests import picture_digests
from facegrove.datasets.duplicates import duplicate_groups
from facegrove.datasets.groups import fold_groups, is_in_lone_group
from facegrove.datasets.prepared import PreparedDataset, check_targets_vary, prepare_dataset
from facegrove.datasets.splits import within_splits
from facegrove.datasets.table import Dataset, check_dataset
from facegrove.datasets.text import log, some
from facegrove.errors import FacegroveError
from facegrove.faces.preparation import Skipped
from facegrove.faces.visibility.scope import Scope
from facegrove.features.orientations import Asymmetry
from facegrove.model import FaceModel, checked_balance
from facegrove.recipes import Recipe


def train_model(
    dataset: Dataset,
    recipe: Recipe,
    crops: bool | None,
    splits: str | Sequence[str],
    balance: float,
    seed: int,
    n_jobs: int | None,
) -> tuple[FaceModel, tuple[Skipped, ...]]:
    """Also returns the images that could not be used."""
    if check_dataset(dataset).targets:
        if balance:
            raise FacegroveError(f"{option('balance')} needs classes, so it cannot go with {option('target')}.")
        return _train_targets(within_splits(dataset.without_classes(), splits), recipe, crops, seed, n_jobs)
    checked_balance(balance)
    faces = prepare_dataset(within_splits(dataset.with_undecided(), splits), crops=crops, n_jobs=n_jobs)
    classes = faces.dataset.classes
    if len(classes) < 2:
        raise FacegroveError(f"Training needs faces of two classes or more, but found: {', '.join(classes) or 'none'}.")
    groups = fold_groups(faces, duplicate_groups(faces, n_jobs))
    if lone := [classes[label] for label in np.unique(faces.labels[is_in_lone_group(faces.labels, groups)])]:
        log.warning("All the images of %s show one person or scene: the model may suit no other.", some(lone))
    features = recipe.features(faces.crops, faces.landmarks, n_jobs)
    model = recipe.train(features, faces.labels, classes, groups, seed, n_jobs, faces.shares)
    if any(isinstance(source, Asymmetry) for source in model.sources):
        log.info("Some classes differ by side, so the model tells left from right.")
    return with_record(model, faces, seed).with_balance(balance), faces.skipped


def _train_targets(
    dataset: Dataset, recipe: Recipe, crops: bool | None, seed: int, n_jobs: int | None
) -> tuple[FaceModel, tuple[Skipped, ...]]:
    recipe.regression()  # A recipe that has none is refused before the pictures are read.
    faces = prepare_dataset(dataset, crops=crops, n_jobs=n_jobs)
    check_targets_vary(faces)
    groups = fold_groups(faces, duplicate_groups(faces, n_jobs))
    if len(np.unique(groups)) < 2:
        log.warning("All the images show one person or scene: the model may suit no other.")
    features = recipe.features(faces.crops, faces.landmarks, n_jobs)
    model = recipe.train_targets(features, faces.values, dataset.targets, groups, seed, n_jobs)
    return with_record(model, faces, seed), faces.skipped


def with_record(model: FaceModel, faces: PreparedDataset, seed: int) -> FaceModel:
    """The model with what it must know of the faces that it was trained on."""
    counts = np.bincount(faces.labels[~faces.undecided & (faces.labels >= 0)], minlength=len(faces.dataset.classes))
    training = {
        "facegrove": version("facegrove"),
        "seed": seed,
        "n": len(faces.labels),
        "subjects": None if faces.subjects is None else len(np.unique(faces.subjects)),
        "counts": dict(zip(faces.dataset.classes, counts.tolist(), strict=True)),
    }
    digests = picture_digests(faces)
    if model.base and model.base.digests is not None:
        digests = np.vstack([digests, model.base.digests])
    scope = Scope.of(faces.obstacles, faces.labels) | (model.base.scope if model.base else Scope())
    return replace(model, training=training, digests=digests, scope=scope)
