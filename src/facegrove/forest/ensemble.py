"""Growing a whole forest on a table of bytes, in threads."""

import math
from typing import NamedTuple

import numpy as np

from facegrove._base.targets import Targets
from facegrove._utils.parallel import slices, thread_count, thread_map
from facegrove.forest.criterion import LANES
from facegrove.forest.grower import Population, grow_trees, make_plot
from facegrove.forest.packing import pack
from facegrove.forest.predictor import ForestPredictor
from facegrove.forest.rules import COMPLETELY_RANDOM, EXTRA, RANDOM, Rules
from facegrove.forest.splitter import make_scratch
from facegrove.forest.table import Table
from facegrove.forest.walking import Bags

KINDS = {"random": RANDOM, "extra": EXTRA, "completely_random": COMPLETELY_RANDOM}
_SAMPLES_A_BATCH = 100_000


class GrowthSettings(NamedTuple):
    n_trees: int
    kind: str
    max_features: int
    min_samples_leaf: int
    max_depth: int | None
    bootstrap: bool
    patches_per_row: int = 1
    min_weight_fraction_leaf: float = 0.0


def grow_forest(
    table: Table, targets: Targets, design: GrowthSettings, rng: np.random.Generator, n_jobs: int | None
) -> tuple[ForestPredictor, Bags]:
    """Thresholds come out halfway between two byte values."""
    n_features = len(table.columns)
    max_features = 1 if design.kind == "completely_random" else min(design.max_features, n_features)
    features = np.arange(n_features)
    packed = max_features >= 2 * LANES and len(table.patches) == 1
    if packed:
        table, features = pack(table, rng, n_jobs)
        if max_features == n_features:
            max_features = len(features)  # Some are repeated to fill the last load, and must not stand in for others.
    offset, scale = (0.0, None) if targets.n_classes else _units(targets)
    population = _population((targets.labels - offset) / (scale or 1), targets, design, len(table.patches))
    n_samples = table.n_rows * population.patches_per_row
    rules = Rules(
        KINDS[design.kind],
        int(max_features),
        int(design.min_samples_leaf),
        float(design.min_weight_fraction_leaf * n_samples),
        int(design.max_depth or np.iinfo(np.int32).max),
        bool(packed),
    )
    n_groups = int(targets.groups.max()) + 1
    seeds = rng.integers(2**64, size=design.n_trees, dtype=np.uint64)
    in_bag = np.empty((design.n_trees, n_groups), bool)

    def grow(batch: slice) -> tuple[np.ndarray, ...]:
        plot = make_plot(
            len(seeds[batch]), n_samples, n_groups, len(features), targets.n_classes, rules.min_samples_leaf
        )
        scratch = make_scratch(table, n_samples, targets.n_classes)
        grow_trees(table, population, rules, seeds[batch], plot, scratch, in_bag[batch])
        nodes = plot.nodes[: plot.node_counts.sum()].copy()
        nodes["feature"] = features[nodes["feature"]] * (nodes["jump"] > 0)
        mixes = plot.mixes[: plot.mix_counts.sum()]
        # Half precision is what a model file keeps of class shares, so a saved model predicts exactly as it did.
        mixes = mixes.astype(np.float16 if targets.n_classes else np.float32).astype(np.float32, copy=False)
        return nodes, plot.node_counts, mixes, plot.mix_counts, plot.impurity_falls[None]

    batch_size = max(1, min(_SAMPLES_A_BATCH // n_samples, -(-design.n_trees // thread_count(n_jobs))))
    batches = thread_map(grow, slices(design.n_trees, batch_size), n_jobs)
    nodes, node_counts, mixes, mix_counts, falls = map(np.concatenate, zip(*batches, strict=True))
    falls = np.bincount(features, falls.sum(axis=0), n_features).clip(0)
    importances = (falls / (falls.max() or 1)).astype(np.float16)
    trees = ForestPredictor(nodes, node_counts, mixes, mix_counts, n_features, importances, offset, scale)
    return trees, Bags(in_bag, targets.groups)


def _units(targets: Targets) -> tuple[float, float]:
    """The median, which no outlier drags away, and a power of two near the furthest distance from it."""
    median = float(np.quantile(targets.labels[targets.weights > 0], 0.5, method="lower"))
    furthest = max(float(targets.labels.max()) - median, median - float(targets.labels.min()))
    if furthest == np.inf:
        raise ValueError("The targets span a range too large for a float.")
    return median, 2.0 ** (math.frexp(furthest)[1] - 1)


def _population(values: np.ndarray, targets: Targets, design: GrowthSettings, n_patches: int) -> Population:
    # NumPy sorts small integers in linear time.
    keys = targets.labels.astype(np.min_scalar_type(targets.n_classes)) if targets.n_classes else values
    rows = np.argsort(keys, kind="stable")
    weights = (targets.weights / targets.weights.mean()).astype(np.float32)
    return Population(
        rows,
        values[rows].astype(np.float32),
        weights[rows],
        targets.groups[rows],
        bool(design.bootstrap),
        int(min(design.patches_per_row, n_patches)),
    )
