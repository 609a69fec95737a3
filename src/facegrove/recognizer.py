"""Images in, expressions out."""

import logging
import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from typing import Any, Self

import numpy as np

from facegrove import storage
from facegrove.datasets.duplicates import duplicate_groups
from facegrove.datasets.prepared import SkippedImage, prepare_dataset
from facegrove.datasets.table import Dataset
from facegrove.deep import DeepForestClassifier
from facegrove.errors import FacegroveError
from facegrove.faces.alignment import AlignedFace, align, align_crop
from facegrove.faces.finding import find_faces
from facegrove.faces.images import ImageSource, UnreadableImageError, read_image
from facegrove.parallel import thread_map
from facegrove.predictions import UNCERTAIN, Prediction
from facegrove.recipes import Recipe, get_recipe

BUNDLED = "bundled"
_BUNDLED_FILE = Path(__file__).with_name("bundled.fgv")
_PICTURES_AT_ONCE = 64


class Recognizer:
    """Learns facial expressions from a data set, and labels the faces in pictures."""

    classes_: tuple[str, ...]
    model_: DeepForestClassifier
    training_: dict[str, Any]
    skipped_: tuple[SkippedImage, ...]
    """The images that `fit` could not use. They are not saved with the model."""

    def __init__(self, recipe: str | Recipe = "default", *, seed: int = 0, n_jobs: int | None = -1) -> None:
        self.recipe = get_recipe(recipe)
        self.seed = seed
        self.n_jobs = n_jobs

    def fit(self, dataset: Dataset, *, crops: bool | None = None) -> Self:
        """`crops` says whether the images are ready-made crops; None decides from the set."""
        prepared = prepare_dataset(dataset, crops=crops, n_jobs=self.n_jobs)
        classes, subjects = prepared.dataset.classes, prepared.subjects
        if len(classes) < 2:
            raise FacegroveError(
                f"Training needs faces of two classes or more, but found: {', '.join(classes) or 'none'}."
            )
        groups = duplicate_groups(prepared) if subjects is None else subjects
        if len(np.unique(groups)) < 2:
            logging.getLogger("facegrove").warning("All the images show one person: the model may suit nobody else.")
            groups = np.arange(len(groups))
        features = self.recipe.features(prepared.crops, prepared.landmarks, self.n_jobs)
        self.model_ = self.recipe.build(self.seed, self.n_jobs).fit(features, prepared.labels, groups=groups)
        self.classes_, self.skipped_ = classes, prepared.skipped
        self.training_ = {
            "facegrove": version("facegrove"),
            "seed": self.seed,
            "n": len(prepared.labels),
            "subjects": None if subjects is None else len(np.unique(subjects)),
            "counts": dict(zip(classes, np.bincount(prepared.labels).tolist(), strict=True)),
        }
        return self

    def predict(self, picture: ImageSource, *, crops: bool = False, min_confidence: float = 0) -> list[Prediction]:
        """One result for each face, or a single one whose status says why there is none.

        `crops` takes the picture on trust as a ready-made crop. A face whose highest probability is under
        `min_confidence` is labelled `uncertain`.
        """
        return next(self.predict_each([picture], crops=crops, min_confidence=min_confidence))

    def predict_each(
        self, pictures: Iterable[ImageSource], *, crops: bool = False, min_confidence: float = 0
    ) -> Iterator[list[Prediction]]:
        """As `predict`, for any number of pictures, in order and in flat memory."""
        self._check_fitted()
        if not 0 <= min_confidence <= 1:
            raise FacegroveError(f"The minimum confidence must be from 0 to 1, not {min_confidence}.")
        found = thread_map(lambda picture: _look(picture, crops), pictures, self.n_jobs)
        while batch := list(islice(found, _PICTURES_AT_ONCE)):
            vectors = iter(self._probabilities([face for _, faces in batch for face in faces]))
            for results, faces in batch:
                yield (
                    [self._labelled(result, next(vectors), min_confidence) for result in results] if faces else results
                )

    def describe(self) -> dict[str, Any]:
        self._check_fitted()
        return {
            "recipe": self.recipe.name,
            "classes": list(self.classes_),
            "layers": self.model_.n_layers_,
            "layer_scores": self.model_.layer_scores_.tolist(),
            **self.training_,
        }

    def save(self, path: str | os.PathLike[str]) -> None:
        self._check_fitted()
        saved = {"recipe": self.recipe, "classes": self.classes_, "model": self.model_, "training": self.training_}
        storage.save(saved, Path(path))

    @classmethod
    def load(cls, path: str | os.PathLike[str] = BUNDLED, *, n_jobs: int | None = -1) -> Self:
        """Open a saved model, or the one that ships with facegrove."""
        match storage.load(_BUNDLED_FILE if str(path) == BUNDLED else Path(path)):
            case {
                "recipe": Recipe() as recipe,
                "classes": tuple() as classes,
                "model": DeepForestClassifier() as model,
                "training": {"seed": int() as seed} as training,
            }:
                loaded = cls(recipe, seed=seed, n_jobs=n_jobs)
                loaded.classes_, loaded.model_, loaded.training_ = classes, model, dict(training)
                model.n_jobs = model.scanner_.n_jobs = model.cascade_.n_jobs = n_jobs
                return loaded
        raise FacegroveError(f"{path} does not hold an expression model.")

    def _check_fitted(self) -> None:
        if not hasattr(self, "model_"):
            raise FacegroveError("This Recognizer has no model yet: call fit, or open one with Recognizer.load.")

    def _probabilities(self, faces: list[AlignedFace]) -> list[list[float]]:
        if not faces:
            return []
        crops, landmarks = map(np.stack, zip(*faces, strict=True))
        return self.model_.predict_proba(self.recipe.features(crops, landmarks, self.n_jobs)).tolist()

    def _labelled(self, result: Prediction, vector: list[float], min_confidence: float) -> Prediction:
        label = self.classes_[np.argmax(vector)] if max(vector) >= min_confidence else UNCERTAIN
        return replace(result, label=label, probabilities=dict(zip(self.classes_, vector, strict=True)))


def _look(picture: ImageSource, is_crop: bool) -> tuple[list[Prediction], list[AlignedFace]]:
    """A picture's results, still unlabelled, and the face that goes with each."""
    path = os.fspath(picture) if isinstance(picture, str | os.PathLike) else None
    try:
        image = read_image(picture)
    except UnreadableImageError as error:
        return [Prediction(path, "unreadable", reason=str(error))], []
    if is_crop:
        return [Prediction(path, "ok", 0, box=(0, 0, image.shape[1], image.shape[0]))], [align_crop(image)]
    faces = find_faces(image)
    results = [Prediction(path, "ok", number, box=face.box) for number, face in enumerate(faces)]
    return results or [Prediction(path, "no_face")], [align(image, face) for face in faces]
