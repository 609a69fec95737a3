"""Random forests on face pixels, against scikit-learn, scikit-learn-intelex and YDF.

uv run --group benchmarks benchmarks/forest_speed.py CKPLUS FER2013

The peers get float32, which they work in. Ours is timed on the same floats, binning included, and on the bytes.
"""

from collections import defaultdict
from functools import partial

import numpy as np
from common import THREADS, Split, ckplus_pixels, fer2013_pixels, load_kernels, parser_for, timed
from peers import peer_forests

from facegrove import ForestClassifier

OURS = {"facegrove, floats": np.float32, "facegrove, bytes": np.uint8}


def compare(title: str, splits: list[Split], n_trees: int) -> None:
    runs = defaultdict(list)
    for seed, split in enumerate(splits):
        ours = {name: ForestClassifier(n_trees, n_jobs=THREADS, random_state=seed) for name in OURS}
        for name, forest in (peer_forests(n_trees, seed, split.X.shape[1]) | ours).items():
            X, X_test = (rows.astype(OURS.get(name, np.float32)) for rows in (split.X, split.X_test))
            fit, _ = timed(partial(forest.fit, X, split.y), 0.5)
            predict, predicted = timed(partial(forest.predict, X_test), 0.2)
            runs[name].append((fit, predict, np.mean(predicted == split.y_test)))
    means = {name: np.mean(results, axis=0) for name, results in runs.items()}
    best_fit, best_predict, _ = np.min([means[name] for name in means if name not in OURS], axis=0)
    print(f"{title}: {splits[0].X.shape}, {n_trees} trees, mean of {len(splits)} runs; ratios to the fastest peer")
    for name, (fit, predict, accuracy) in means.items():
        print(
            f"  {name:22} fit {fit:8.4f} s {best_fit / fit:6.1f}×   "
            f"predict {1000 * predict:7.2f} ms {best_predict / predict:5.1f}×   accuracy {accuracy:.1%}"
        )


if __name__ == "__main__":
    options = parser_for(__doc__, "ckplus", "fer2013").parse_args()
    load_kernels()
    compare("CK+ pixels", ckplus_pixels(options.ckplus) * 3, 500)
    compare("FER2013 pixels", [fer2013_pixels(options.fer2013)] * 3, 50)
