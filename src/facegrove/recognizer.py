"""Images in, expressions out."""

import logging
import os
from collections.abc import Generator, Iterable, Sequence
from importlib.metadata import version
from itertools import groupby
from pathlib import Path
from typing import Any, Self

import numpy as np

from facegrove import storage
from facegrove.datasets.digests import picture_digests
from facegrove.datasets.duplicates import duplicate_groups
from facegrove.datasets.groups import fold_groups
from facegrove.datasets.prepared import SkippedImage, prepare_dataset
from facegrove.datasets.splits import within_splits
from facegrove.datasets.table import Dataset, check_dataset
from facegrove.deep import DeepForestClassifier
from facegrove.errors import FacegroveError
from facegrove.faces.images import ImageSource
from facegrove.faces.video import is_video_file
from facegrove.labelling import Request, label_pictures, label_video
from facegrove.parallel import cluster_client
from facegrove.predictions import Prediction
from facegrove.recipes import Recipe, get_recipe
from facegrove.shipping import Frames, file_jobs, label_on_cluster, packs

BUNDLED = "bundled"
_BUNDLED_FILE = Path(__file__).with_name("bundled.fgv")


class Recognizer:
    """Learns facial expressions from a data set, and labels the faces in pictures."""

    classes_: tuple[str, ...]
    model_: DeepForestClassifier
    recipe_: Recipe
    """The recipe as it was fitted, whose features `model_` reads."""
    training_: dict[str, Any]
    digests_: np.ndarray | None
    """Digests of the training pictures. Models from facegrove 0.2.0 and before have none."""
    skipped_: tuple[SkippedImage, ...]
    """The images that `fit` could not use. They are not saved with the model."""

    def __init__(self, recipe: str | Recipe = "default", *, seed: int = 0, n_jobs: int | None = -1) -> None:
        self.recipe = get_recipe(recipe)
        self.seed = seed
        self.n_jobs = n_jobs

    def fit(
        self,
        dataset: Dataset,
        *,
        crops: bool | None = None,
        splits: str | Sequence[str] = "train",
        balance: float = 0.0,
    ) -> Self:
        """`crops` says that all the images are ready-made crops, or all photos; None decides for each.

        Where the set has a split of its own, only `splits` are used. At a `balance` of 0 the model expects
        the classes in their training shares, and at 1 equally often.
        """
        if not 0 <= balance <= 1:
            raise FacegroveError(f"The balance must be from 0 to 1, not {balance}.")
        prepared = prepare_dataset(within_splits(check_dataset(dataset), splits), crops=crops, n_jobs=self.n_jobs)
        classes, subjects = prepared.dataset.classes, prepared.subjects
        if len(classes) < 2:
            raise FacegroveError(
                f"Training needs faces of two classes or more, but found: {', '.join(classes) or 'none'}."
            )
        groups = fold_groups(prepared, duplicate_groups(prepared, self.n_jobs))
        if len(np.unique(groups)) < 2:
            logging.getLogger("facegrove").warning("The images show one person or scene: the model may suit no other.")
            groups = np.arange(len(groups))
        features = self.recipe.features(prepared.crops, prepared.landmarks, self.n_jobs)
        self.recipe_, columns = self.recipe.suited_to(features, prepared.labels, groups, self.seed)
        if self.recipe_.tells_sides:
            logging.getLogger("facegrove").info("Some classes differ by side, so the model tells left from right.")
        features = np.ascontiguousarray(features[:, :, columns])
        balanced = self.recipe_.with_settings(cascade__balance=balance)
        self.model_ = balanced.train(features, prepared.labels, groups, self.seed, self.n_jobs)
        self.classes_, self.skipped_, self.digests_ = classes, prepared.skipped, picture_digests(prepared)
        self.training_ = {
            "facegrove": version("facegrove"),
            "seed": self.seed,
            "balance": balance,
            "n": len(prepared.labels),
            "subjects": None if subjects is None else len(np.unique(subjects)),
            "counts": dict(zip(classes, np.bincount(prepared.labels).tolist(), strict=True)),
        }
        return self

    def predict(
        self, picture: ImageSource, *, crops: bool | None = None, min_confidence: float = 0, explain: bool = False
    ) -> list[Prediction]:
        """One result for each face, or a single one whose status says why there is none.

        `crops` says that it is a ready-made crop, or a photo; None decides. A face whose highest probability is under
        `min_confidence` is labelled `uncertain`. `explain` fills in each face's `support` and `square`.
        """
        request = self._request(crops=crops, min_confidence=min_confidence, explain=explain)
        [results] = label_pictures(self, [picture], request)
        return results

    def predict_each(
        self,
        pictures: Iterable[ImageSource],
        *,
        crops: bool | None = None,
        min_confidence: float = 0,
        explain: bool = False,
    ) -> Generator[list[Prediction]]:
        """As `predict`, for any number of pictures, in order and in flat memory."""
        request = self._request(crops=crops, min_confidence=min_confidence, explain=explain)
        _check_several(pictures)
        if cluster_client():
            return (results for [results] in label_on_cluster(self, packs(pictures), request))
        return label_pictures(self, pictures, request)

    def predict_video(
        self, path: str | os.PathLike[str], *, every: float = 0, smooth: float = 0, min_confidence: float = 0
    ) -> Generator[list[Prediction]]:
        """As `predict`, for each frame of a video file, in flat memory. A video that breaks off ends as `unreadable`.

        `every` takes one frame in that many seconds. `smooth` averages each track's probabilities over about that many.
        """
        return label_video(self, path, self._request(every=every, smooth=smooth, min_confidence=min_confidence))

    def predict_files(
        self,
        paths: Iterable[str | os.PathLike[str]],
        *,
        crops: bool | None = None,
        every: float = 0,
        smooth: float = 0,
        min_confidence: float = 0,
        explain: bool = False,
    ) -> Generator[Generator[list[Prediction]]]:
        """For each file in order, the results of its frames, of which a picture has one.

        `crops` and `explain` apply to the pictures, `every` and `smooth` to the videos.
        """
        request = self._request(crops=crops, every=every, smooth=smooth, min_confidence=min_confidence, explain=explain)
        _check_several(paths)
        if cluster_client():
            for frames in label_on_cluster(self, file_jobs(paths), request):
                yield _each(frames)
            return
        for videos, run in groupby(paths, is_video_file):
            if videos:
                for path in run:
                    yield label_video(self, path, request)
            else:
                for results in label_pictures(self, run, request):
                    yield _each([results])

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
        saved = {"recipe": self.recipe_, "classes": self.classes_, "model": self.model_, "training": self.training_}
        storage.save(saved | {"digests": self.digests_}, Path(path))

    @classmethod
    def load(cls, path: str | os.PathLike[str] = BUNDLED, *, n_jobs: int | None = -1) -> Self:
        """Open a saved model, or the one that ships with facegrove."""
        match storage.load(_BUNDLED_FILE if str(path) == BUNDLED else Path(path)):
            case {
                "recipe": Recipe() as recipe,
                "classes": tuple() as classes,
                "model": DeepForestClassifier() as model,
                "training": {"seed": int() as seed} as training,
                **others,
            }:
                loaded = cls(recipe, seed=seed, n_jobs=n_jobs)
                loaded.classes_, loaded.model_, loaded.training_ = classes, model, dict(training)
                digests = others.get("digests")
                loaded.recipe_, loaded.digests_ = recipe, digests if isinstance(digests, np.ndarray) else None
                model.n_jobs = model.scanner_.n_jobs = model.cascade_.n_jobs = n_jobs
                return loaded
        raise FacegroveError(f"{path} does not hold an expression model.")

    def _check_fitted(self) -> None:
        if not hasattr(self, "model_"):
            raise FacegroveError("This Recognizer has no model yet: call fit, or open one with Recognizer.load.")

    def _request(self, **options: Any) -> Request:
        self._check_fitted()
        return Request(**options)


def _check_several(inputs: object) -> None:
    if isinstance(inputs, str | os.PathLike):
        raise FacegroveError(f"Expected a list of files, not the one path {os.fspath(inputs)!r}.")


def _each(frames: Frames) -> Generator[list[Prediction]]:
    yield from frames
