"""Images in, expressions out: the object behind Python, the command line and the web app."""

import os
from collections.abc import Generator, Iterable, Sequence
from functools import cached_property
from itertools import groupby
from typing import TYPE_CHECKING, Any, Self

from facegrove._utils.parallel import cluster_client, thread_count
from facegrove.errors import FacegroveError
from facegrove.faces.images import ImageSource
from facegrove.faces.video import is_video_file
from facegrove.model import BUNDLED, FaceModel
from facegrove.recognition.distributed import Frames, file_jobs, label_on_cluster, packs
from facegrove.recognition.inference import Request, label_pictures, label_video
from facegrove.recognition.predictions import Prediction

if TYPE_CHECKING:  # Training needs scikit-learn, which takes longer to import than labelling a photo does.
    from facegrove.datasets.table import Dataset
    from facegrove.faces.preparation import Skipped
    from facegrove.recipes import Recipe


class Recognizer:
    """Learns facial expressions from a data set, and labels the faces in pictures and videos.

    Parameters
    ----------
    recipe : {"default", "paper"} or Recipe, default="default"
    start_from : str, path or Recognizer, optional
        A model file, or "bundled", for `fit` to build on. Its classes may differ from the data set's.
    seed : int, default=0
        The same seed gives the same model at any `n_jobs`.
    n_jobs : int or None, default=-1
        Threads; -1 is every core.

    Attributes
    ----------
    classes_ : tuple of str
    targets_ : tuple of str
        The numbers that it gives in place of classes, if the data set was loaded with `target`.
    model_ : FaceModel
    skipped_ : tuple
        The images that `fit` could not use. They are not saved with the model.
    """

    model_: FaceModel
    skipped_: "tuple[Skipped, ...]"

    def __init__(
        self,
        recipe: "str | Recipe" = "default",
        *,
        start_from: "str | os.PathLike[str] | Recognizer | None" = None,
        seed: int = 0,
        n_jobs: int | None = -1,
    ) -> None:
        from facegrove.recipes import get_recipe

        self.recipe = get_recipe(recipe)
        if start_from is not None:
            self.recipe = self.recipe.starting_from(model_of(start_from))
        self.seed = seed
        self.n_jobs = n_jobs

    @cached_property
    def recipe(self) -> "Recipe":
        """A loaded model's is rebuilt only if it is asked for."""
        from facegrove.recipes import Recipe

        return Recipe.of(self.model_)

    @property
    def classes_(self) -> tuple[str, ...]:
        return self.model_.classes

    @property
    def targets_(self) -> tuple[str, ...]:
        return self.model_.targets

    def fit(
        self,
        dataset: "Dataset",
        *,
        crops: bool | None = None,
        splits: str | Sequence[str] = "train",
        balance: float = 0.0,
    ) -> Self:
        """Train a model.

        Parameters
        ----------
        dataset : Dataset
            From `load_dataset`. If it has targets, the model learns those and no classes.
        crops : bool, optional
            Whether all the images are ready-made crops, or all photos. By default each is judged by itself.
        splits : str or sequence of str, default="train"
            The parts to use, of a set with a split of its own.
        balance : float, default=0.0
            At 0 the model expects the classes in their training shares, and at 1 equally often.

        Returns
        -------
        self
        """
        from facegrove.recognition.training import train_model

        self.model_, self.skipped_ = train_model(dataset, self.recipe, crops, splits, balance, self.seed, self.n_jobs)
        return self

    def predict(
        self, picture: ImageSource, *, crops: bool | None = None, min_confidence: float = 0, explain: bool = False
    ) -> list[Prediction]:
        """Label the faces in one picture.

        Parameters
        ----------
        picture : path, binary file, Pillow image or array
        crops : bool, optional
            Whether it is a ready-made crop, to take on trust, or a photo. By default the picture itself decides.
        min_confidence : float, default=0
            A face whose highest probability is under this is labelled `uncertain`.
        explain : bool, default=False
            Whether to fill in each face's `support` and `square`.

        Returns
        -------
        list of Prediction
            One for each face, largest first, or a single one whose status says why there is none.
        """
        request = Request(crops=crops, min_confidence=min_confidence, explain=explain)
        [results] = label_pictures(model := self._fitted(), [picture], request.checked_for(model), self.n_jobs)
        return results

    def predict_each(
        self,
        pictures: Iterable[ImageSource],
        *,
        crops: bool | None = None,
        min_confidence: float = 0,
        explain: bool = False,
    ) -> Generator[list[Prediction]]:
        """Label any number of pictures, in order and in flat memory. The options are those of `predict`.

        Yields
        ------
        list of Prediction
            One picture's results.
        """
        model, request = self._fitted(), Request(crops=crops, min_confidence=min_confidence, explain=explain)
        request.checked_for(model)
        _check_several(pictures)
        if cluster_client():
            return (results for [results] in label_on_cluster(model, packs(pictures), request))
        return label_pictures(model, pictures, request, self.n_jobs)

    def predict_video(
        self, path: str | os.PathLike[str], *, every: float = 0, smooth: float = 0, min_confidence: float = 0
    ) -> Generator[list[Prediction]]:
        """Label a video's frames, in flat memory.

        Parameters
        ----------
        path : str or path
        every : float, default=0
            Label only the first frame in each span of this many seconds.
        smooth : float, default=0
            Average each track's probabilities or values over about this many seconds.
        min_confidence : float, default=0
            As in `predict`.

        Yields
        ------
        list of Prediction
            One frame's results, or an `unreadable` one for a part that cannot be decoded.
        """
        request = Request(every=every, smooth=smooth, min_confidence=min_confidence)
        return label_video(model := self._fitted(), path, request.checked_for(model), self.n_jobs)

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
        """Label pictures as `predict` does and videos as `predict_video` does, in order.

        Yields
        ------
        generator of lists of Prediction
            One file's frames. A picture has one.
        """
        model, request = self._fitted(), Request(crops, every, smooth, min_confidence, explain)
        _check_several(paths)
        return _label_files(model, paths, request.checked_for(model), self.n_jobs)

    def describe(self) -> dict[str, Any]:
        """Give the recipe's name, the classes, the layers and the training counts, as plain JSON values."""
        return self._fitted().describe()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model. An earlier file at `path` is replaced once the new one is whole."""
        self._fitted().save(path)

    @classmethod
    def load(
        cls, path: str | os.PathLike[str] = BUNDLED, *, balance: float | None = None, n_jobs: int | None = -1
    ) -> Self:
        """Open a saved model. No code in the file is run.

        Parameters
        ----------
        path : str or path, default="bundled"
            By default, the model that ships with facegrove.
        balance : float, optional
            As in `fit`, in place of the one that the model was saved with.
        n_jobs : int or None, default=-1

        Returns
        -------
        Recognizer
        """
        loaded = cls.__new__(cls)
        loaded.model_ = FaceModel.load(path).with_balance(balance)
        loaded.seed, loaded.n_jobs = loaded.model_.training.get("seed", 0), n_jobs
        return loaded

    def _fitted(self) -> FaceModel:
        if not hasattr(self, "model_"):
            raise FacegroveError("This Recognizer has no model yet: call fit, or open one with Recognizer.load.")
        thread_count(self.n_jobs)  # A generator would refuse a wrong number only once it is read.
        return self.model_


def model_of(given: str | os.PathLike[str] | Recognizer) -> FaceModel:
    return given._fitted() if isinstance(given, Recognizer) else FaceModel.load(given)


def _label_files(
    model: FaceModel, paths: Iterable[str | os.PathLike[str]], request: Request, n_jobs: int | None
) -> Generator[Generator[list[Prediction]]]:
    if cluster_client():
        for frames in label_on_cluster(model, file_jobs(paths), request):
            yield _each(frames)
        return
    for videos, run in groupby(paths, is_video_file):
        if videos:
            for path in run:
                yield label_video(model, path, request, n_jobs)
        else:
            for results in label_pictures(model, run, request, n_jobs):
                yield _each([results])


def _check_several(inputs: object) -> None:
    if isinstance(inputs, str | os.PathLike):
        raise FacegroveError(f"Expected a list of files, not the one path {os.fspath(inputs)!r}.")


def _each(frames: Frames) -> Generator[list[Prediction]]:
    yield from frames
