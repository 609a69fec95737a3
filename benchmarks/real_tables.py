"""Random forests on real tables: speed against the fastest peer, and scores beside scikit-learn's.

uv run --group benchmarks benchmarks/real_tables.py TABLES [--only NAME ...] [--parts fit predict scores]

TABLES is a folder of CSV files with a header, whose last column is the target. A target with more than 20 values
is a regression. Every forest gets the same float32 table, in which text is numbered in alphabetical order and
an empty cell is NaN, and has 100 trees and scikit-learn's defaults. Only the scores run without the peers' group.
"""

import csv
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from common import THREADS, parser_for, timed
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.metrics import accuracy_score, r2_score
from sklearn.model_selection import RepeatedKFold
from sklearn.utils.class_weight import compute_sample_weight

from facegrove import ForestClassifier, ForestRegressor

N_TREES = 100
N_PREDICTED = 100_000
MOST_CLASSES = 20
N_FOLDS = 3
FEW_ROWS = 1_000
PARTS = "fit", "predict", "scores"


class RealTable(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    is_regression: bool


def numbers(cells: tuple[str, ...]) -> np.ndarray:
    try:
        return np.array([float(cell or "nan") for cell in cells])
    except ValueError:
        codes = {text: code for code, text in enumerate(sorted(set(cells) - {""}))}
        return np.array([codes.get(cell, np.nan) for cell in cells])


def read_table(path: Path) -> RealTable:
    with path.open(encoding="utf-8-sig", newline="") as file:
        _, *rows = filter(None, csv.reader(file))
    *columns, y = map(numbers, zip(*rows, strict=True))
    classes, labels = np.unique(y, return_inverse=True)
    is_regression = len(classes) > MOST_CLASSES
    return RealTable(np.column_stack(columns).astype(np.float32), y if is_regression else labels, is_regression)


def our_forest(table: RealTable, seed: int = 0) -> Any:
    return (ForestRegressor if table.is_regression else ForestClassifier)(N_TREES, n_jobs=THREADS, random_state=seed)


def print_times(task: str, seconds: dict[str, float]) -> None:
    ours = seconds.pop("facegrove")
    peers = ", ".join(f"{peer} {1000 * time:.1f}" for peer, time in sorted(seconds.items(), key=lambda item: item[1]))
    print(f"  {task:22} {1000 * ours:7.1f} ms {min(seconds.values()) / ours:5.1f}×   {peers}", flush=True)


def compare_speed(table: RealTable, parts: list[str]) -> None:
    """Fit four rows in five, and predict rows drawn from the rest."""
    from peers import peer_forests

    rng, n_features = np.random.default_rng(0), table.X.shape[1]
    test, train = np.split(rng.permutation(len(table.y)), [len(table.y) // 5])
    X, y, new = table.X[train], table.y[train], table.X[rng.choice(test, N_PREDICTED)]
    forests = peer_forests(N_TREES, 0, n_features, table.is_regression, all_features=table.is_regression)
    forests["facegrove"] = our_forest(table)
    forests["facegrove"].fit(X, y).predict(new)  # Loads the kernels.
    fits, predictions = {}, {}
    for name, forest in forests.items():
        fits[name], _ = timed(partial(forest.fit, X, y), 0.3 if "fit" in parts else 0)
        if "predict" in parts:
            forest.predict(new[:1])  # YDF builds its engine on first use.
            predictions[name], _ = timed(partial(forest.predict, new), 0.3)
    if "fit" in parts:
        print_times(f"fit {len(y):,} rows", fits)
    if "predict" in parts:
        print_times(f"predict {N_PREDICTED:,} rows", predictions)


def compare_scores(table: RealTable) -> None:
    """The same weights fit and score, so balanced weights give the balanced accuracy."""
    X, y, is_regression = table
    weightings = {"no weights": None, "random weights": np.random.default_rng(0).lognormal(0, 1, len(y))}
    if not is_regression:
        weightings["balanced weights"] = compute_sample_weight("balanced", y)
    theirs, metric = (RandomForestRegressor, r2_score) if is_regression else (RandomForestClassifier, accuracy_score)
    folds = RepeatedKFold(n_splits=N_FOLDS, n_repeats=3 if len(y) < FEW_ROWS else 1, random_state=0)
    for name, weights in weightings.items():
        scores = []
        for seed, (train, test) in enumerate(folds.split(X)):
            train_weights, test_weights = (None, None) if weights is None else (weights[train], weights[test])
            for forest in our_forest(table, seed), theirs(N_TREES, n_jobs=THREADS, random_state=seed):
                predicted = forest.fit(X[train], y[train], train_weights).predict(X[test])
                scores.append(metric(y[test], predicted, sample_weight=test_weights))
        ours, peer = np.reshape(scores, (-1, 2)).mean(axis=0)
        label = "R²" if is_regression else "accuracy"
        print(f"  {name:22} {label} {ours:.3f}, scikit-learn {peer:.3f}   {ours - peer:+.3f}", flush=True)


if __name__ == "__main__":
    parser = parser_for(__doc__, "tables")
    parser.add_argument("--only", nargs="+", metavar="NAME", help="tables, without .csv; all by default")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    arguments = parser.parse_args()
    paths = {path.stem: path for path in sorted(arguments.tables.glob("*.csv"))}
    if not paths or set(arguments.only or ()) - set(paths):
        parser.error(f"{arguments.tables} holds these tables: {', '.join(paths) or 'none'}")
    for name in arguments.only or paths:
        table = read_table(paths[name])
        task = "regression" if table.is_regression else f"{table.y.max() + 1} classes"
        print(f"{name}: {len(table.y):,} × {table.X.shape[1]}, {task}")
        if {"fit", "predict"} & set(arguments.parts):
            compare_speed(table, arguments.parts)
        if "scores" in arguments.parts:
            compare_scores(table)
