"""Scoring a saved model on another set, among the classes that both have."""

import numpy as np

from facegrove.datasets.duplicates import duplicate_groups
from facegrove.datasets.prepared import prepare_dataset
from facegrove.datasets.table import Dataset
from facegrove.errors import FacegroveError
from facegrove.evaluation.leaks import leak_groups
from facegrove.evaluation.plan import Plan, announced, check_two_classes, scarce_classes
from facegrove.evaluation.protocols import Fold
from facegrove.evaluation.result import Evaluation
from facegrove.evaluation.scoring import FoldScore
from facegrove.recognizer import Recognizer


def score_model(dataset: Dataset, recognizer: Recognizer, seed: int, crops: bool | None, n_jobs: int) -> Evaluation:
    scored, notes = _scorable_part(dataset, recognizer.classes_)
    faces = prepare_dataset(scored, crops=crops, n_jobs=n_jobs)
    check_two_classes(faces)
    groups = leak_groups(faces.subjects, duplicate_groups(faces, n_jobs))
    fold = Fold("test", seed, train=np.arange(0), test=np.arange(len(faces.dataset)))
    plan = announced(Plan(faces, "model", [fold], groups, None, notes + scarce_classes(faces, groups)))

    features = recognizer.recipe.features(faces.crops, faces.landmarks, n_jobs)
    columns = [recognizer.classes_.index(name) for name in faces.dataset.classes]
    staged = np.array(list(recognizer.model_.staged_predict_proba(features)), dtype=float)[:, :, columns]
    staged += np.finfo(float).tiny  # All of a face's probability may lie on classes that are not shared.
    staged /= staged.sum(axis=2, keepdims=True)
    return Evaluation(plan, recognizer.recipe.name, [FoldScore(staged, list(recognizer.model_.layer_scores_))])


def _scorable_part(dataset: Dataset, model_classes: tuple[str, ...]) -> tuple[Dataset, list[str]]:
    notes = []
    if test := [sample for sample in dataset.samples if sample.split == "test"]:
        dataset = dataset.with_samples(test)
        notes.append("The set has a split of its own, so only its test images are scored.")
    if len(set(dataset.classes) & set(model_classes)) < 2:
        raise FacegroveError(
            f"The model and the set must share at least two classes. The model has {', '.join(model_classes)}; "
            f"the set has {', '.join(dataset.classes)}."
        )
    if unknown := [name for name in dataset.classes if name not in model_classes]:
        notes.append(f"Images of classes that the model lacks are left out: {', '.join(unknown)}.")
    if unused := [name for name in model_classes if name not in dataset.classes]:
        notes.append(f"The model does not choose classes that the set lacks: {', '.join(unused)}.")
    return dataset.with_samples(sample for sample in dataset.samples if sample.label in model_classes), notes
