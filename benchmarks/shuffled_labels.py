"""A check for leaks: with shuffled labels, no score should beat the largest class's share by more than noise.

uv run benchmarks/shuffled_labels.py CKPLUS
"""

import numpy as np
from common import THREADS, ckplus_faces, parser_for
from sklearn.model_selection import train_test_split

from facegrove.features.reading import take
from facegrove.recipes import RECIPES

if __name__ == "__main__":
    faces = ckplus_faces(parser_for(__doc__, "ckplus").parse_args().ckplus)
    print(f"The largest class's share: {np.bincount(faces.labels).max() / len(faces.labels):.1%}")
    for name, recipe in RECIPES.items():
        features, scores = recipe.features(faces.crops, faces.landmarks, THREADS), []
        for seed in range(10):
            y = np.random.default_rng(seed).permutation(faces.labels)
            train, test = train_test_split(np.arange(len(y)), test_size=0.2, stratify=y, random_state=seed)
            classes, groups = faces.dataset.classes, faces.subjects[train]
            model = recipe.train(take(features, train), y[train], classes, groups, seed, THREADS)
            *_, probabilities = model.staged_predict_proba(take(features, test), THREADS)
            accuracy = np.mean(probabilities.argmax(axis=1) == y[test])
            scores.append((accuracy, model.layer_scores[0], max(model.layer_scores)))
        for title, values in zip(
            ("test accuracy", "first layer's score", "best layer's score"), np.transpose(scores), strict=True
        ):
            print(f"{name}, {title}: {values.mean():.1%} ± {values.std(ddof=1):.1%} over 10 seeds")
