"""Images in, expressions out."""

import logging
import math
import os
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from importlib.metadata import version
from itertools import chain, groupby, islice
from pathlib import Path
from typing import Any, Self

import cv2
import numpy as np

from facegrove import explanation, storage
from facegrove.datasets.duplicates import duplicate_groups
from facegrove.datasets.prepared import SkippedImage, prepare_dataset
from facegrove.datasets.splits import within_splits
from facegrove.datasets.table import Dataset
from facegrove.deep import DeepForestClassifier
from facegrove.errors import FacegroveError
from facegrove.faces.alignment import AlignedFace
from facegrove.faces.images import ImageSource
from facegrove.faces.video import is_video_file
from facegrove.parallel import cluster_client, job_map, thread_map
from facegrove.predictions import UNCERTAIN, Prediction
from facegrove.recipes import Recipe, get_recipe
from facegrove.sightings import BATCH_SIZE, PackedPicture, SharedVideo, Sighting, look, packs, watch
from facegrove.smoothing import Smoother

BUNDLED = "bundled"
_BUNDLED_FILE = Path(__file__).with_name("bundled.fgv")

_Job = list[PackedPicture] | SharedVideo
_Frames = list[list[Prediction]]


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

    def fit(
        self,
        dataset: Dataset,
        *,
        crops: bool | None = None,
        splits: str | Sequence[str] = "train",
        balance: float = 0.0,
    ) -> Self:
        """`crops` says whether the images are ready-made crops; None decides from the set.

        Where the set has a split of its own, only `splits` are used. At a `balance` of 0 the model expects
        the classes in their training shares, and at 1 equally often.
        """
        if not 0 <= balance <= 1:
            raise FacegroveError(f"The balance must be from 0 to 1, not {balance}.")
        prepared = prepare_dataset(within_splits(dataset, splits), crops=crops, n_jobs=self.n_jobs)
        classes, subjects = prepared.dataset.classes, prepared.subjects
        if len(classes) < 2:
            raise FacegroveError(
                f"Training needs faces of two classes or more, but found: {', '.join(classes) or 'none'}."
            )
        groups = duplicate_groups(prepared, self.n_jobs) if subjects is None else subjects
        if len(np.unique(groups)) < 2:
            logging.getLogger("facegrove").warning("All the images show one person: the model may suit nobody else.")
            groups = np.arange(len(groups))
        features = self.recipe.features(prepared.crops, prepared.landmarks, self.n_jobs)
        model = self.recipe.build(self.seed, self.n_jobs).set_params(cascade__balance=balance)
        self.model_ = model.fit(features, prepared.labels, groups=groups)
        self.classes_, self.skipped_ = classes, prepared.skipped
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
        self, picture: ImageSource, *, crops: bool = False, min_confidence: float = 0, explain: bool = False
    ) -> list[Prediction]:
        """One result for each face, or a single one whose status says why there is none.

        `crops` takes the picture on trust as a ready-made crop. A face whose highest probability is under
        `min_confidence` is labelled `uncertain`. `explain` fills in each face's `support` and `square`.
        """
        self._check_request(min_confidence, crops, explain)
        return next(self._label([look(picture, crops)], min_confidence, explain=explain))

    def predict_each(
        self, pictures: Iterable[ImageSource], *, crops: bool = False, min_confidence: float = 0, explain: bool = False
    ) -> Generator[list[Prediction]]:
        """As `predict`, for any number of pictures, in order and in flat memory."""
        self._check_request(min_confidence, crops, explain)
        if cluster_client():
            files = self._on_cluster(packs(pictures), crops, 0, 0, min_confidence, explain)
            return (results for [results] in files)
        return self._label_pictures(pictures, crops, min_confidence, explain)

    def predict_video(
        self, path: str | os.PathLike[str], *, every: float = 0, smooth: float = 0, min_confidence: float = 0
    ) -> Generator[list[Prediction]]:
        """As `predict`, for each frame of a video file, in flat memory. A video that breaks off ends as `unreadable`.

        `every` takes one frame in that many seconds. `smooth` averages each track's probabilities over about that many.
        """
        self._check_request(min_confidence)
        check_seconds(every=every, smooth=smooth)
        return self._label(
            watch(path, every, self.n_jobs), min_confidence, smoother=Smoother(smooth) if smooth else None
        )

    def predict_files(
        self,
        paths: Iterable[str | os.PathLike[str]],
        *,
        crops: bool = False,
        every: float = 0,
        smooth: float = 0,
        min_confidence: float = 0,
        explain: bool = False,
    ) -> Generator[Generator[list[Prediction]]]:
        """For each file in order, the results of its frames, of which a picture has one.

        `crops` and `explain` apply to the pictures, `every` and `smooth` to the videos.
        """
        self._check_request(min_confidence, crops, explain)
        check_seconds(every=every, smooth=smooth)
        if cluster_client():
            for frames in self._on_cluster(_jobs(paths), crops, every, smooth, min_confidence, explain):
                yield _each(frames)
            return
        for videos, run in groupby(paths, is_video_file):
            if videos:
                for path in run:
                    yield self.predict_video(path, every=every, smooth=smooth, min_confidence=min_confidence)
            else:
                for results in self._label_pictures(run, crops, min_confidence, explain):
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

    def _check_request(self, min_confidence: float, crops: bool = False, explain: bool = False) -> None:
        self._check_fitted()
        if not 0 <= min_confidence <= 1:
            raise FacegroveError(f"The minimum confidence must be from 0 to 1, not {min_confidence}.")
        if crops and explain:
            raise FacegroveError("An explanation needs a face that was found in its picture, not a ready-made crop.")

    def _label_pictures(
        self, pictures: Iterable[ImageSource | PackedPicture], crops: bool, min_confidence: float, explain: bool
    ) -> Generator[list[Prediction]]:
        sightings = thread_map(lambda picture: look(picture, crops), pictures, self.n_jobs)
        return self._label(sightings, min_confidence, explain=explain)

    def _on_cluster(
        self, jobs: Iterable[_Job], crops: bool, every: float, smooth: float, min_confidence: float, explain: bool
    ) -> Generator[_Frames]:
        def label(model: Recognizer, job: _Job) -> list[_Frames]:
            cv2.setNumThreads(1)  # It would take every core of the worker's machine.
            if not isinstance(job, SharedVideo):
                return [[results] for results in model._label_pictures(job, crops, min_confidence, explain)]
            frames = model.predict_video(job.find(), every=every, smooth=smooth, min_confidence=min_confidence)
            return [[[replace(result, path=job.path) for result in results] for results in frames]]

        with closing(job_map(label, jobs, self, self.n_jobs)) as done:
            yield from chain.from_iterable(done)

    def _probabilities(self, faces: list[AlignedFace]) -> list[list[float]]:
        if not faces:
            return []
        crops, landmarks = map(np.stack, zip(*faces, strict=True))
        return self.model_.predict_proba(self.recipe.features(crops, landmarks, self.n_jobs)).tolist()

    def _label(
        self,
        sightings: Iterable[Sighting],
        min_confidence: float,
        *,
        explain: bool = False,
        smoother: Smoother | None = None,
    ) -> Generator[list[Prediction]]:
        for batch in _growing_batches(sightings):
            vectors = iter(self._probabilities([face for sighting in batch for face in sighting.faces]))
            for results, faces, squares in batch:
                for index, face in enumerate(faces):
                    vector = smoother.smoothed(results[index], next(vectors)) if smoother else next(vectors)
                    likeliest = self.classes_[np.argmax(vector)]
                    results[index] = replace(
                        results[index],
                        label=likeliest if max(vector) >= min_confidence else UNCERTAIN,
                        probabilities=dict(zip(self.classes_, vector, strict=True)),
                        support=explanation.explain(self, face, likeliest) if explain else None,
                        square=squares[index] if explain else None,
                    )
                yield results


def check_seconds(**options: float) -> None:
    for name, seconds in options.items():
        if not 0 <= seconds < math.inf:
            raise FacegroveError(f"'{name}' must be a number of seconds, 0 or more, not {seconds}.")


def _jobs(paths: Iterable[str | os.PathLike[str]]) -> Iterator[_Job]:
    for videos, run in groupby(paths, is_video_file):
        if videos:
            yield from map(SharedVideo.of, run)
        else:
            yield from packs(run)


def _each(frames: _Frames) -> Generator[list[Prediction]]:
    yield from frames


def _growing_batches(sightings: Iterable[Sighting]) -> Iterator[list[Sighting]]:
    """Large batches cost least for each face, and small ones at the start give the first results at once."""
    remaining, size = iter(sightings), 1
    while batch := list(islice(remaining, size)):
        yield batch
        size = min(4 * size, BATCH_SIZE)
