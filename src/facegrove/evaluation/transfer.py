"""Scoring a saved model on another set: among the classes that both have, or on its targets."""

from dataclasses import replace

import numpy as np

from facegrove._utils.options import option
from facegrove.datasets.duplicates import duplicate_groups
from facegrove.datasets.groups import fold_groups
from facegrove.datasets.prepared import prepare_dataset
from facegrove.datasets.table import Dataset
from facegrove.datasets.tabular.headings import heading_key
from facegrove.errors import FacegroveError
from facegrove.evaluation.checks import check_varies, scarce_classes
from facegrove.evaluation.held_out import not_trained_on, own_part
from facegrove.evaluation.outcomes import Outcomes
from facegrove.evaluation.plan import Plan, announced, unscored_samples
from facegrove.evaluation.protocols import Fold
from facegrove.evaluation.result import Evaluation
from facegrove.evaluation.scoring import FoldScore, TargetScore
from facegrove.evaluation.target_result import TargetEvaluation
from facegrove.model import FaceModel


def score_model(dataset: Dataset, model: FaceModel, seed: int, crops: bool | None, n_jobs: int) -> Evaluation:
    if model.targets:
        raise FacegroveError(
            f"This model gives numbers: {', '.join(model.targets)}. Name them with {option('target')}."
        )
    dataset, notes = own_part(dataset, "test")
    _check_shared_classes(dataset, model.classes)
    every_face = prepare_dataset(dataset, crops=crops, n_jobs=n_jobs)
    check_varies(every_face)
    every_face, cautions, seen_subjects = not_trained_on(every_face, model)
    _check_shared_classes(every_face.dataset, model.classes)
    samples, unscored = every_face.dataset.samples, unscored_samples(dataset, every_face)
    groups = fold_groups(every_face, duplicate_groups(every_face, n_jobs))

    shared = np.array([sample.label in model.classes for sample in samples])
    faces = replace(every_face.without_trained(~shared), skipped=every_face.skipped)
    notes += _restrictions(dataset.classes, faces.dataset.classes, model.classes)
    notes += cautions + scarce_classes(faces, groups[shared])
    fold = Fold("test", seed, train=np.arange(0), test=np.arange(len(faces.dataset)))
    shared_unscored = [sample for sample in unscored if sample.label in model.classes]
    plan = announced(Plan(faces, "model", [fold], groups[shared], None, notes, shared_unscored, seen_subjects))

    features = model.features(faces.crops, faces.landmarks, n_jobs)
    staged = np.array(list(model.staged_predict_proba(features, n_jobs)), dtype=float)
    correct = np.zeros(len(samples), bool)
    columns = np.array([model.classes.index(name) for name in faces.dataset.classes])
    correct[shared] = staged[-1].argmax(axis=1) == columns[faces.labels]
    unrestricted = Outcomes(samples, np.arange(len(samples)), groups, correct, seed, unscored)

    staged = staged[:, :, columns] + np.finfo(float).tiny  # All of a face's probability may lie on other classes.
    staged /= staged.sum(axis=2, keepdims=True)
    return Evaluation(plan, model.recipe.name, [FoldScore(staged, model.layer_scores)], unrestricted=unrestricted)


def score_target_model(
    dataset: Dataset, model: FaceModel, seed: int, crops: bool | None, n_jobs: int
) -> TargetEvaluation:
    columns = [_place_of_target(model, name) for name in dataset.targets]
    dataset, notes = own_part(dataset, "test")
    faces = prepare_dataset(dataset, crops=crops, n_jobs=n_jobs)
    if not len(faces.dataset):
        raise FacegroveError("No usable test image is left to score.")
    faces, cautions, seen_subjects = not_trained_on(faces, model)
    groups = fold_groups(faces, duplicate_groups(faces, n_jobs))
    fold = Fold("test", seed, train=np.arange(0), test=np.arange(len(faces.dataset)))
    plan = Plan(faces, "model", [fold], groups, None, notes + cautions, unscored_samples(dataset, faces), seen_subjects)
    predicted = model.predict_values(model.features(faces.crops, faces.landmarks, n_jobs), n_jobs)
    return TargetEvaluation(announced(plan), model.recipe.name, [TargetScore(predicted[:, columns])])


def _place_of_target(model: FaceModel, name: str) -> int:
    if name in model.targets:
        return model.targets.index(name)
    if (keys := list(map(heading_key, model.targets))).count(heading_key(name)) == 1:
        return keys.index(heading_key(name))
    gives = ", ".join(model.targets) or f"classes, which are scored without {option('target')}"
    raise FacegroveError(f"The model has no target {name!r}. It gives {gives}.")


def _check_shared_classes(dataset: Dataset, model_classes: tuple[str, ...]) -> None:
    if len(set(dataset.classes) & set(model_classes)) < 2:
        raise FacegroveError(
            f"The model and the set must share at least two classes. The model has {', '.join(model_classes)}; "
            f"the set has {', '.join(dataset.classes)}."
        )


def _restrictions(listed: tuple[str, ...], scored: tuple[str, ...], model_classes: tuple[str, ...]) -> list[str]:
    notes = []
    if unknown := [name for name in listed if name not in model_classes]:
        notes.append(f"Only the unrestricted accuracy counts classes that the model lacks: {', '.join(unknown)}.")
    if unused := [name for name in model_classes if name not in scored]:
        notes.append(
            f"Choosing among {len(scored)} of the model's {len(model_classes)} classes is easier than what predict "
            f"does. Only for the unrestricted accuracy may it choose the others: {', '.join(unused)}."
        )
    return notes
