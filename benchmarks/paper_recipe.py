"""The paper recipe on CK+, from prepared crops: its forest stages against the same stages on scikit-learn's forests.

uv run benchmarks/paper_recipe.py CKPLUS

Each side trains on a random 80% and predicts the rest, with as many layers as the recipe grew.
"""

import resource
import sys

import numpy as np
from common import THREADS, ckplus_faces, load_kernels, parser_for, timed
from numpy.lib.stride_tricks import sliding_window_view
from sklearn.base import clone
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.model_selection import train_test_split

from facegrove.deep.scanning.windows import pooled
from facegrove.deep.shares import with_shares
from facegrove.features.reading import take
from facegrove.recipes import get_recipe


def scan_with_scikit_learn(scanner, images, y, test_images):
    settings = {name: getattr(scanner, name) for name in ("n_estimators", "min_samples_leaf")}
    settings |= {"bootstrap": True, "oob_score": True, "n_jobs": THREADS}
    train, test = [], []
    for size in scanner.window_sizes:
        windows = [
            sliding_window_view(part.reshape(part.shape[:3]), (size, size), (1, 2))[
                :, :: scanner.stride, :: scanner.stride
            ]
            for part in (images, test_images)
        ]
        patches, test_patches = (part.reshape(-1, size * size).astype(np.float32) for part in windows)
        for forest in RandomForestClassifier(**settings), ExtraTreesClassifier(max_features=1, **settings):
            forest.fit(patches, np.repeat(y, len(patches) // len(y)))
            vectors = forest.oob_decision_function_, forest.predict_proba(test_patches)
            for features, part, part_vectors in zip((train, test), windows, vectors, strict=True):
                features.append(
                    pooled(part_vectors.reshape(*part.shape[:3], -1), scanner.pool_size).reshape(len(part), -1)
                )
    return np.hstack(train), np.hstack(test)


def main() -> None:
    options = parser_for(__doc__, "ckplus").parse_args()
    load_kernels()
    faces, recipe = ckplus_faces(options.ckplus), get_recipe("paper")
    train, test = train_test_split(np.arange(len(faces.labels)), test_size=0.2, stratify=faces.labels, random_state=0)
    y, groups = faces.labels[train], faces.subjects[train]

    def whole_recipe():
        features = recipe.features(faces.crops, faces.landmarks, THREADS)
        model = recipe.train(take(features, train), y, faces.dataset.classes, groups, 0, THREADS)
        list(model.staged_predict_proba(take(features, test), THREADS))
        [pixels] = features.values()
        return model, pixels[train], pixels[test]

    whole, (model, images, test_images) = timed(whole_recipe, 5)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    n_layers, n_trees = len(model.layer_scores), recipe.model.cascade.n_estimators

    def forest_stages(scan, learners, seconds):
        scanning, (scanned, test_scanned) = timed(scan, seconds)
        cascade = clone(recipe.model.cascade).set_params(learners=learners, max_layers=n_layers, patience=n_layers)
        cascade.set_params(n_jobs=THREADS, random_state=0)
        X, X_test = with_shares(images, scanned), with_shares(test_images, test_scanned)
        growing, predicted = timed(lambda: cascade.fit(X, y, groups=groups).predict(X_test), seconds)
        accuracy = np.mean(predicted == faces.labels[test])
        print(f"scanning {scanning:.2f} s, cascade {growing:.2f} s, accuracy {accuracy:.1%}")
        return scanning + growing

    scanner = clone(recipe.model.scanner).set_params(validation_fraction=None, n_jobs=THREADS, random_state=0)
    print(f"Forest stages, {n_layers} layers\n  facegrove:    ", end="")
    ours = forest_stages(
        lambda: (scanner.fit_transform(images, y, groups=groups), scanner.transform(test_images)),
        ("random", "random", "extra"),
        3,
    )
    print("  scikit-learn: ", end="")
    theirs = forest_stages(
        lambda: scan_with_scikit_learn(scanner, images, y, test_images),
        (RandomForestClassifier(n_trees), RandomForestClassifier(n_trees), ExtraTreesClassifier(n_trees)),
        0,
    )
    print(f"  {theirs / ours:.1f}× faster")
    print(f"The whole recipe: {whole:.2f} s, so everything else takes {(whole - ours) / ours:.2f}× the forest stages")
    print(f"Peak memory of the process before scikit-learn's turn: {peak:.0f} MB")


if __name__ == "__main__":
    main()
