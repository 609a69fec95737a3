"""Other forests behind one interface, set up alike: √d features a split or all, and trees grown to purity."""

import numpy as np
import sklearn.ensemble
import sklearnex.ensemble
import ydf
from common import THREADS

ydf.verbose(0)


class Ydf:
    def __init__(self, task: ydf.Task, n_trees: int, seed: int, max_features: int) -> None:
        self.is_regression = task == ydf.Task.REGRESSION
        self.learner = ydf.RandomForestLearner(
            label="y",
            task=task,
            num_trees=n_trees,
            max_depth=-1,
            min_examples=1,
            num_candidate_attributes=max_features,
            compute_oob_performances=False,
            num_threads=THREADS,
            random_seed=seed + 1,
        )

    def fit(self, X: np.ndarray, y: np.ndarray) -> Ydf:
        self.model = self.learner.train({"x": X, "y": y})
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        if self.is_regression:
            return self.model.predict({"x": X}, num_threads=THREADS)
        return self.model.predict_class({"x": X}, num_threads=THREADS).astype(int)


def peer_forests(
    n_trees: int, seed: int, n_features: int, regression: bool = False, all_features: bool = False
) -> dict[str, object]:
    max_features = n_features if all_features else int(n_features**0.5)
    name = "RandomForestRegressor" if regression else "RandomForestClassifier"
    settings = {"n_estimators": n_trees, "max_features": max_features, "n_jobs": THREADS, "random_state": seed}
    task = ydf.Task.REGRESSION if regression else ydf.Task.CLASSIFICATION
    return {
        "scikit-learn": getattr(sklearn.ensemble, name)(**settings),
        "scikit-learn-intelex": getattr(sklearnex.ensemble, name)(**settings),
        "YDF": Ydf(task, n_trees, seed, max_features),
    }
