"""Named settings for the one pipeline."""

from dataclasses import dataclass, replace
from itertools import cycle, islice

import numpy as np
from sklearn.base import clone

from facegrove.deep import CascadeForestClassifier, DeepForestClassifier, MultiGrainedScanner
from facegrove.deep.logistic import LogisticLearner
from facegrove.errors import FacegroveError
from facegrove.faces.alignment import AlignedFace
from facegrove.faces.channels import HALF_WIDTH, Orientations, Pixels
from facegrove.faces.sides import classes_differ_by_side
from facegrove.forest import ForestClassifier
from facegrove.parallel import single_threaded_blas, slices, thread_map
from facegrove.progress import track
from facegrove.storage import storable


@storable
@dataclass(frozen=True)
class Recipe:
    name: str
    channels: Pixels | Orientations
    model: DeepForestClassifier

    def features(self, crops: np.ndarray, landmarks: np.ndarray, n_jobs: int | None = -1) -> np.ndarray:
        """Bytes for each aligned face. Nothing here is fitted, so one call serves every fold."""

        def read(rows: slice) -> np.ndarray:
            return np.stack(list(map(self.channels, map(AlignedFace, crops[rows], landmarks[rows]))))

        batches = slices(len(crops), 16)
        with single_threaded_blas:
            return np.vstack(list(track(thread_map(read, batches, n_jobs), "Reading faces", len(batches))))

    @property
    def tells_sides(self) -> bool:
        return isinstance(self.channels, Orientations) and self.channels.folded and self.channels.asymmetry

    @single_threaded_blas
    def suited_to(
        self, features: np.ndarray, labels: np.ndarray, groups: np.ndarray, seed: int
    ) -> tuple["Recipe", slice]:
        """The recipe for these training faces, and the columns of `features` that it reads.

        A face's asymmetry is mostly pose and lighting, so it is read only where the classes differ by side.
        """
        symmetric, asymmetric = features[:, :, :HALF_WIDTH], features[:, :, HALF_WIDTH:]
        if not self.tells_sides or classes_differ_by_side(symmetric, asymmetric, labels, groups, seed):
            return self, slice(None)
        assert isinstance(self.channels, Orientations)
        return replace(self, channels=replace(self.channels, asymmetry=False)), slice(HALF_WIDTH)

    def with_learners(self, count: int) -> "Recipe":
        """The same recipe with `count` learners a layer, repeating its own in turn."""
        learners = tuple(islice(cycle(self.model.get_params()["cascade__learners"]), count))
        return self.with_settings(cascade__learners=learners)

    def with_settings(self, **settings: object) -> "Recipe":
        """The same recipe with other parameters for its model, named as `set_params` takes them."""
        return replace(self, model=clone(self.model).set_params(**settings))

    def train(
        self, features: np.ndarray, labels: np.ndarray, groups: np.ndarray | None, seed: int, n_jobs: int | None = -1
    ) -> DeepForestClassifier:
        model = clone(self.model).set_params(random_state=seed, n_jobs=n_jobs)
        return model.fit(features, labels, groups=groups, varied=True)


# scikit-learn's default penalty, on the cascade's 4,860 features.
_USUAL_LOGISTIC = LogisticLearner(C=4860)

PAPER = Recipe(
    "paper",
    Pixels(48),
    DeepForestClassifier(
        MultiGrainedScanner((12, 17, 24), stride=2, pool_size=2, n_estimators=30, min_samples_leaf=10),
        CascadeForestClassifier(
            ("random", "random", "extra", _USUAL_LOGISTIC), n_estimators=500, cv=5, out_of_bag=False
        ),
    ),
)

DEFAULT = Recipe(
    "default",
    Orientations(asymmetry=True),
    DeepForestClassifier(
        MultiGrainedScanner((7, 11, 27), stride=4, kinds=("linear",), max_components=100, local_scores_until=4000),
        CascadeForestClassifier(
            (
                ForestClassifier(250, kind="random", class_weight="balanced"),
                ForestClassifier(250, kind="extra", class_weight="balanced"),
                LogisticLearner(C=10, class_weight="balanced"),
            ),
            out_of_bag=True,
            calibrated=True,
            tol=0.005,
            patience=1,
        ),
        join_images=False,
    ),
)

RECIPES = {"default": DEFAULT, "paper": PAPER}


def get_recipe(recipe: str | Recipe) -> Recipe:
    if isinstance(recipe, Recipe):
        return recipe
    if recipe not in RECIPES:
        raise FacegroveError(f"There is no recipe called {recipe!r}. Choose {' or '.join(RECIPES)}.")
    return RECIPES[recipe]
