"""Scoring a saved model on another set, among the classes that both have."""

import numpy as np

from facegrove._utils.options import option
from facegrove.datasets.digests import is_known, picture_digests
from facegrove.datasets.duplicates import duplicate_groups
from facegrove.datasets.groups import fold_groups
from facegrove.datasets.prepared import PreparedDataset, prepare_dataset
from facegrove.datasets.table import Dataset
from facegrove.datasets.text import counted
from facegrove.errors import FacegroveError
from facegrove.evaluation.plan import Plan, announced, check_two_classes, scarce_classes
from facegrove.evaluation.protocols import Fold
from facegrove.evaluation.result import Evaluation
from facegrove.evaluation.scoring import FoldScore
from facegrove.features.reading import read_features
from facegrove.model import FaceModel


def score_model(dataset: Dataset, model: FaceModel, seed: int, crops: bool | None, n_jobs: int) -> Evaluation:
    scored, notes = _scorable_part(dataset, model.classes)
    faces = prepare_dataset(scored, crops=crops, n_jobs=n_jobs)
    check_two_classes(faces)
    faces, cautions = _not_trained_on(faces, model.digests)
    check_two_classes(faces)
    groups = fold_groups(faces, duplicate_groups(faces, n_jobs))
    fold = Fold("test", seed, train=np.arange(0), test=np.arange(len(faces.dataset)))
    plan = announced(Plan(faces, "model", [fold], groups, None, notes + cautions + scarce_classes(faces, groups)))

    features = read_features(model.sources, faces.crops, faces.landmarks, n_jobs)
    columns = [model.classes.index(name) for name in faces.dataset.classes]
    staged = np.array(list(model.staged_predict_proba(features, n_jobs)), dtype=float)[:, :, columns]
    staged += np.finfo(float).tiny  # All of a face's probability may lie on classes that are not shared.
    staged /= staged.sum(axis=2, keepdims=True)
    return Evaluation(plan, model.recipe.name, [FoldScore(staged, model.layer_scores)])


def _not_trained_on(faces: PreparedDataset, digests: np.ndarray | None) -> tuple[PreparedDataset, list[str]]:
    if digests is None:
        return faces, [
            "This model keeps no record of its training pictures, so they cannot be left out. "
            "If it was trained on any of these, the score is too high."
        ]
    known = is_known(picture_digests(faces), digests)
    rest = faces.without_trained(known)
    if len(rest.dataset.classes) < 2:
        raise FacegroveError(
            f"The model was trained on {known.sum()} of these {len(known)} pictures, which leaves too few to score. "
            f"Score it on other pictures, or leave out {option('model')} to cross-validate."
        )
    notes = [f"Left out {counted(known.sum(), 'picture')} that the model was trained on."] if known.any() else []
    if lost := [name for name in faces.dataset.classes if name not in rest.dataset.classes]:
        notes.append(f"No picture is left of {', '.join(lost)}, so the model does not choose that.")
    return rest, notes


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
