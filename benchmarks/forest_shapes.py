"""Random forests on tables of many shapes, against scikit-learn, scikit-learn-intelex and YDF.

uv run --group benchmarks benchmarks/forest_shapes.py [SHAPE ...]

Every forest gets the same float32 table and tries √d features a split. Ratios are to the fastest peer.
"""

import tracemalloc
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from common import THREADS, Split, load_kernels, parser_for, timed
from peers import peer_forests
from sklearn.metrics import accuracy_score, r2_score

from facegrove import ForestClassifier, ForestRegressor

N_SCORED = 10_000
N_PREDICTED = 100_000
MOST_VALUES_AT_ONCE = 250_000_000
GROWTH = "ten-times"


class Shape(NamedTuple):
    n_rows: int
    n_features: int
    n_classes: int
    """0 for a regression."""
    n_trees: int
    distort: Callable[[np.ndarray], np.ndarray] = np.asarray


def skewed(X: np.ndarray) -> np.ndarray:
    return np.exp(3 * X)


def mostly_zero(X: np.ndarray) -> np.ndarray:
    """About 2% of the values are left."""
    return np.maximum(X - 2, 0)


SHAPES = {
    "tiny": Shape(200, 8, 2, 100),
    "genes": Shape(200, 20_000, 3, 300),
    "million": Shape(1_000_000, 8, 2, 4),
    "table": Shape(50_000, 50, 5, 30),
    "skewed": Shape(20_000, 100, 4, 30, skewed),
    "many-classes": Shape(20_000, 100, 100, 20),
    "medium": Shape(10_000, 500, 10, 40),
    "wide": Shape(5_000, 2_000, 10, 50),
    "mostly-zero": Shape(5_000, 2_000, 2, 50, mostly_zero),
    "tiny-regression": Shape(200, 8, 0, 100),
    "tall-regression": Shape(200_000, 20, 0, 8),
    "medium-regression": Shape(10_000, 500, 0, 30),
    "wide-regression": Shape(3_000, 5_000, 0, 16),
}


class Result(NamedTuple):
    fit: float
    one_row: float
    many_rows: float
    score: float


def made_up(shape: Shape) -> Split:
    """Four hidden causes set the target, and each shows through a few of the noisy, unit-variance features."""
    rng, n = np.random.default_rng(0), shape.n_rows + N_SCORED
    causes, X = rng.standard_normal((n, 4), np.float32), rng.standard_normal((n, shape.n_features), np.float32)
    for place, column in enumerate(rng.permutation(shape.n_features)[: 4 + shape.n_features // 10]):
        X[:, column] = 0.95 * causes[:, place % 4] + 0.31 * X[:, column]
    if shape.n_classes:
        centres = rng.standard_normal((4, shape.n_classes))
        y = np.argmax(causes @ (centres / np.linalg.norm(centres, axis=0)), axis=1)
    else:
        y = causes[:, 0] + np.sin(2 * causes[:, 1]) + causes[:, 2] * causes[:, 3] / 2
    X = shape.distort(X)
    return Split(X[N_SCORED:], y[N_SCORED:], X[:N_SCORED], y[:N_SCORED])


def our_forest(shape: Shape) -> Any:
    kind = ForestClassifier if shape.n_classes else ForestRegressor
    return kind(shape.n_trees, max_features="sqrt", n_jobs=THREADS, random_state=0)


def measure(forest: Any, shape: Shape, split: Split) -> Result:
    fit, _ = timed(partial(forest.fit, split.X, split.y), 0.3)
    forest.predict(split.X_test[:1])  # YDF builds its engine on first use.
    one_row, _ = timed(partial(forest.predict, split.X_test[:1]), 0.1)
    n_rows = min(N_PREDICTED, MOST_VALUES_AT_ONCE // shape.n_features)
    many_rows, predicted = timed(partial(forest.predict, np.resize(split.X_test, (n_rows, shape.n_features))), 0.2)
    score = (accuracy_score if shape.n_classes else r2_score)(split.y_test, predicted[:N_SCORED])
    return Result(fit, one_row, many_rows * N_PREDICTED / n_rows, score)


def compare(name: str, shape: Shape) -> None:
    split = made_up(shape)
    peers = peer_forests(shape.n_trees, 0, shape.n_features, regression=not shape.n_classes)
    results = {peer: measure(forest, shape, split) for peer, forest in peers.items()}
    best = Result(*np.min(list(results.values()), axis=0))
    results["facegrove"] = measure(our_forest(shape), shape, split)
    task, metric = (f"{shape.n_classes} classes", "accuracy") if shape.n_classes else ("regression", "R²")
    print(f"{name}: {shape.n_rows:,} × {shape.n_features:,}, {task}, {shape.n_trees} trees")
    if shape.n_features * N_PREDICTED > MOST_VALUES_AT_ONCE:
        print(f"  (the time for {N_PREDICTED:,} rows is scaled up from as many as fit in a gigabyte)")
    for forest, (fit, one_row, many_rows, score) in results.items():
        print(
            f"  {forest:21} fit {fit:7.3f} s {best.fit / fit:5.1f}×   "
            f"one row {1000 * one_row:6.3f} ms {best.one_row / one_row:5.1f}×   "
            f"{N_PREDICTED:,} rows {1000 * many_rows:6.1f} ms {best.many_rows / many_rows:4.1f}×   "
            f"{metric} {score:.3f}",
            flush=True,
        )


def fit_cost(shape: Shape) -> tuple[float, int]:
    """The seconds that a fit takes, and the peak bytes that it allocates."""
    split = made_up(shape)
    fit = partial(our_forest(shape).fit, split.X, split.y)
    tracemalloc.start()
    fit()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return timed(fit, 1)[0], peak


def compare_growth() -> None:
    print("Ten times the rows; memory is the peak that a fit allocates, beside its input")
    for shape in Shape(100_000, 20, 2, 10), Shape(100_000, 20, 0, 10), Shape(10_000, 1_100, 10, 20):
        (seconds, size), (more_seconds, more_size) = map(fit_cost, (shape, shape._replace(n_rows=10 * shape.n_rows)))
        print(
            f"  {shape.n_rows:,} × {shape.n_features:,}, {shape.n_classes or 'no'} classes, {shape.n_trees} trees: "
            f"{seconds:.3f} to {more_seconds:.3f} s, {more_seconds / seconds:.1f}×; "
            f"{size / 1e6:.0f} to {more_size / 1e6:.0f} MB, {more_size / size:.1f}×"
        )


if __name__ == "__main__":
    parser, names = parser_for(__doc__), [*SHAPES, GROWTH]
    parser.add_argument("shapes", nargs="*", metavar="SHAPE", help=f"any of {', '.join(names)}; all by default")
    chosen = parser.parse_args().shapes or names
    if unknown := set(chosen) - set(names):
        parser.error(f"there is no shape named {', '.join(sorted(unknown))}")
    load_kernels()
    for name in chosen:
        if name == GROWTH:
            compare_growth()
        else:
            compare(name, SHAPES[name])
