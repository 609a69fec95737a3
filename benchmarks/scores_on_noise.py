"""A check for leaks in the library: on random two-class labels, the best layer's own score should be near 50%.

uv run benchmarks/scores_on_noise.py

Each figure is the mean of five seeds. The best of several scores on few rows lies a little over 50% by chance alone.
"""

import numpy as np
from common import THREADS, parser_for
from sklearn.base import clone
from sklearn.datasets import load_digits
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.pipeline import make_pipeline

from facegrove import CascadeForestClassifier, DeepForestClassifier, MultiGrainedScanner

CASCADE, DEEP = CascadeForestClassifier(), DeepForestClassifier()
FOREIGN = CascadeForestClassifier(["extra", LinearDiscriminantAnalysis()])
PIPELINE = make_pipeline(MultiGrainedScanner(), CASCADE)
LINEAR_PIPELINE = make_pipeline(MultiGrainedScanner(kinds=("linear",)), CascadeForestClassifier(["extra", "logistic"]))
CASES = {
    "Cascade, 64 features": (CASCADE, lambda rng, n: rng.normal(size=(n, 64))),
    "Cascade, 3 features": (CASCADE, lambda rng, n: rng.normal(size=(n, 3))),
    "Cascade, 3 categories": (CASCADE, lambda rng, n: rng.integers(0, 4, (n, 3))),
    "Cascade, sparse": (CASCADE, lambda rng, n: rng.random((n, 200)) < 0.02),
    "Cascade, a foreign linear learner": (FOREIGN, lambda rng, n: rng.normal(size=(n, 64))),
    "Deep forest, digits": (DEEP, lambda rng, n: rng.permutation(load_digits().images)[:n]),
    "Deep forest, 10 bits": (DEEP, lambda rng, n: rng.integers(0, 2, (n, 10))),
    "Deep forest, blends of 2 images": (DEEP, lambda rng, n: rng.normal(size=(8, 8, 2)).dot(rng.normal(size=(2, n))).T),
    "Pipeline, copies of 30 images": (PIPELINE, lambda rng, n: rng.random((30, 8, 8))[rng.integers(0, 30, n)]),
    "Pipeline, linear windows": (LINEAR_PIPELINE, lambda rng, n: rng.random((n, 12, 12))),
}

if __name__ == "__main__":
    parser_for(__doc__).parse_args()
    for name, (estimator, make_rows) in CASES.items():
        for n in 300, 1500:
            scores = []
            for seed in range(5):
                rng, model = np.random.default_rng(seed), clone(estimator)
                steps = [step for _, step in getattr(model, "steps", [("", model)])]
                for step in steps:
                    step.set_params(n_jobs=THREADS, random_state=seed)
                model.fit(make_rows(rng, n), rng.integers(0, 2, n))
                scores.append(steps[-1].layer_scores_.max())
            print(f"{name}, {n} rows: {np.mean(scores):.1%}", flush=True)
