"""Growing a whole forest in threads."""

import math
from typing import NamedTuple

import numpy as np

from facegrove._base.targets import Targets
from facegrove._utils.parallel import slices, thread_count, thread_map
from facegrove.forest.bagging import Bags, training_rows
from facegrove.forest.binning import Binned
from facegrove.forest.criterion import LANES
from facegrove.forest.exact_splitter import make_exact_splitter
from facegrove.forest.grower import grow_trees, make_grower
from facegrove.forest.packing import pack
from facegrove.forest.parameters import COMPLETELY_RANDOM, EXTRA, RANDOM, TreeParameters
from facegrove.forest.predictor import ForestPredictor
from facegrove.forest.splitter import make_splitter
from facegrove.forest.table import Table, table_of

KINDS = {"random": RANDOM, "extra": EXTRA, "completely_random": COMPLETELY_RANDOM}
_SAMPLES_A_BATCH = 100_000
_MOST_EXACT_FEATURES = 128


class GrowthSettings(NamedTuple):
    n_trees: int
    kind: str
    max_features: int
    min_samples_leaf: int
    max_depth: int | None
    bootstrap: bool
    patches_per_row: int = 1
    min_weight_fraction_leaf: float = 0.0
    draws_by_weight: bool = True
    out_of_bag: bool = True
    """Whether every group must miss many bags, however heavy it is."""


def fit_forest(
    X: np.ndarray, targets: Targets, settings: GrowthSettings, rng: np.random.Generator, n_jobs: int | None
) -> tuple[ForestPredictor, Bags]:
    """Floats are split on their exact values, unless the table is so wide that binning it pays, and has no NaN."""
    binned = Binned(X, rng, n_jobs) if X.dtype == np.uint8 or X.shape[1] > _MOST_EXACT_FEATURES else None
    if binned is None or binned.has_missing:
        return grow_forest(table_of(X), targets, settings, rng, n_jobs)
    forest, bags = grow_forest(table_of(binned.bins), targets, settings, rng, n_jobs)
    binned.restore_thresholds(forest)
    return forest, bags


def grow_forest(
    table: Table, targets: Targets, settings: GrowthSettings, rng: np.random.Generator, n_jobs: int | None
) -> tuple[ForestPredictor, Bags]:
    """On a table of bytes, thresholds come out halfway between two byte values."""
    n_features = len(table.columns)
    max_features = 1 if settings.kind == "completely_random" else min(settings.max_features, n_features)
    features = np.arange(n_features)
    on_bytes = table.values.dtype == np.uint8
    packed = on_bytes and max_features >= 2 * LANES and len(table.patches) == 1
    if packed:
        table, features = pack(table, rng, n_jobs)
        if max_features == n_features:
            max_features = len(features)  # Some are repeated to fill the last load, and must not stand in for others.
    offset, scale = (0.0, None) if targets.n_classes else _offset_and_scale(targets)
    values, patches_per_row = (
        (targets.labels - offset) / (scale or 1),
        min(settings.patches_per_row, len(table.patches)),
    )
    training = training_rows(
        targets, values, settings.bootstrap, settings.draws_by_weight, settings.out_of_bag, patches_per_row
    )
    n_samples = table.n_rows * training.patches_per_row
    params = TreeParameters(
        KINDS[settings.kind],
        int(max_features),
        int(settings.min_samples_leaf),
        float(settings.min_weight_fraction_leaf * n_samples),
        int(settings.max_depth or np.iinfo(np.int32).max),
        bool(packed),
    )
    n_groups = int(targets.groups.max()) + 1
    seeds = rng.integers(2**64, size=settings.n_trees, dtype=np.uint64)
    in_bag = np.empty((settings.n_trees, n_groups), bool)

    def grow(batch: slice) -> tuple[np.ndarray, ...]:
        grower, grown = make_grower(
            len(seeds[batch]), n_samples, n_groups, len(features), targets.n_classes, params.min_samples_leaf
        )
        shared = grower.random_state, grower.column_order, grower.criterion, n_samples
        splitter = make_splitter(*shared, table.n_rows) if on_bytes else make_exact_splitter(*shared)
        grow_trees(table, training, params, seeds[batch], grower, splitter, grown, in_bag[batch])
        nodes = grown.nodes[: grown.node_counts.sum()].copy()
        nodes["feature"] = (2 * features[nodes["feature"] >> 1] + (nodes["feature"] & 1)) * (nodes["jump"] > 0)
        leaf_values = grown.leaf_values[: grown.leaf_value_counts.sum()]
        # Half precision is what a model file keeps of class shares, so a saved model predicts exactly as it did.
        leaf_values = leaf_values.astype(np.float16).astype(np.float32) if targets.n_classes else leaf_values.copy()
        return nodes, grown.node_counts, leaf_values, grown.leaf_value_counts, grown.impurity_decreases[None]

    batch_size = max(1, min(_SAMPLES_A_BATCH // n_samples, -(-settings.n_trees // thread_count(n_jobs))))
    batches = thread_map(grow, slices(settings.n_trees, batch_size), n_jobs)
    nodes, node_counts, leaf_values, leaf_value_counts, decreases = map(np.concatenate, zip(*batches, strict=True))
    decreases = np.bincount(features, decreases.sum(axis=0), n_features).clip(0)
    importances = (decreases / (decreases.max() or 1)).astype(np.float16)
    trees = ForestPredictor(nodes, node_counts, leaf_values, leaf_value_counts, n_features, importances, offset, scale)
    return trees, Bags(in_bag, targets.groups)


def _offset_and_scale(targets: Targets) -> tuple[float, float]:
    """The median, which no outlier drags away, and a power of two near the furthest distance from it."""
    median = float(np.quantile(targets.labels[targets.weights > 0], 0.5, method="lower"))
    furthest = max(float(targets.labels.max()) - median, median - float(targets.labels.min()))
    if furthest == np.inf:
        raise ValueError("The targets span a range too large for a float.")
    return median, 2.0 ** (math.frexp(furthest)[1] - 1)
