"""Grown trees as flat arrays, and their compact form on disk."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from facegrove._utils.model_file import stored_as
from facegrove.forest.bagging import Bags
from facegrove.forest.nodes import NODE, SMALL_NODE, ForestArrays, link_nodes
from facegrove.forest.table import Table, read_only, table_of
from facegrove.forest.traversal import traverse

# A smaller forest would save too little memory to repay compiling the kernels for a second kind of node.
_MANY_NODES = 1_000_000


@stored_as(
    "forest", "node_counts", "is_leaf", "features", "thresholds", "leaves",
    "leaf_values", "n_features", "importances", "offset", "scale", "missing_goes_right"
)  # fmt: skip
@dataclass(frozen=True, eq=False)
class ForestPredictor:
    """A fitted forest. The module `nodes` describes its arrays.

    Regression trees have a `scale`, and a leaf holds its value less `offset`, over `scale`.
    """

    nodes: np.ndarray
    node_counts: np.ndarray
    leaf_values: np.ndarray
    """The class shares of the leaves that hold more than one class, or the value of every leaf."""
    leaf_value_counts: np.ndarray
    n_features: int
    importances: np.ndarray
    """Each feature's mean decrease in impurity as a share of the largest, in half precision."""
    offset: float = 0.0
    scale: float | None = None

    @property
    def feature_importances(self) -> np.ndarray:
        """Shares that sum to 1, unless all are zero."""
        decreases = self.importances.astype(np.float64)
        return decreases / (decreases.sum() or 1)

    @property
    def n_classes(self) -> int:
        return self.leaf_values.shape[1]

    def __len__(self) -> int:
        return len(self.node_counts)

    def predict(self, X: np.ndarray, n_jobs: int | None = 1, bags: Bags | None = None) -> np.ndarray:
        """The class shares of each row, or its value, shaped (rows, classes or 1)."""
        return self.class_vectors(table_of(X), n_jobs, bags)[:, 0]

    def class_vectors(self, table: Table, n_jobs: int | None, bags: Bags | None = None) -> np.ndarray:
        """As `predict`, for each row's patches: shaped (rows, patches, classes or 1).

        With `bags`, only trees that never saw a row's group predict it. If every tree saw it, its shares are equal,
        or its value is the median target.
        """
        return self._traverse(table, n_jobs, bags, 1, 0.0 if self.scale else 1 / self.n_classes)

    def tree_outputs(self, table: Table, n_jobs: int | None, bags: Bags | None = None) -> np.ndarray:
        """Each tree's own class shares or value, shaped (rows, trees, classes or 1); with patches, trees vary fastest.

        With `bags`, the output of a tree that saw the row's group is NaN.
        """
        return self._traverse(table, n_jobs, bags, len(self), np.nan)

    def _traverse(
        self, table: Table, n_jobs: int | None, bags: Bags | None, n_outputs: int, fill_value: float
    ) -> np.ndarray:
        if len(table.columns) != self.n_features:
            raise ValueError(f"The trees read {self.n_features} features, but {len(table.columns)} were given.")
        nodes = self.nodes if table.values.dtype == np.uint8 else self.nodes_for_floats
        arrays = map(read_only, (nodes, self.node_counts, self.leaf_values, self.leaf_value_counts))
        means = traverse(ForestArrays._make([*arrays, bool(self.scale)]), table, n_jobs, bags, n_outputs, fill_value)
        return self.offset + self.scale * means if self.scale else means

    @cached_property
    def nodes_for_floats(self) -> np.ndarray:
        if self.nodes.dtype == NODE:
            return self.nodes
        nodes = self.nodes.astype(NODE)
        nodes["threshold"] += np.where(nodes["jump"] > 0, np.float32(0.5), np.float32(np.inf))
        return nodes

    def to_stored(self) -> tuple[object, ...]:
        """Jumps and the rows of `leaf_values` follow from the order of the nodes, so they are left out."""
        is_leaf = self.nodes["jump"] <= 0
        branches = self.nodes[~is_leaf]
        with np.errstate(invalid="ignore"):
            as_bytes = branches["threshold"].astype(np.uint8)
        on_bytes = self.nodes.dtype == SMALL_NODE or np.array_equal(as_bytes + 0.5, branches["threshold"])
        leaves = np.minimum(-self.nodes["jump"][is_leaf], self.n_classes)
        return (
            self.node_counts,
            np.packbits(is_leaf),
            (branches["feature"] >> 1).astype(np.min_scalar_type(self.n_features - 1)),
            as_bytes if on_bytes else branches["threshold"],
            leaves.astype(np.min_scalar_type(self.n_classes)),
            self.leaf_values if self.scale else self.leaf_values.astype(np.float16),
            self.n_features,
            self.importances,
            self.offset,
            self.scale,
            np.packbits(branches["feature"] & 1),
        )

    @classmethod
    def from_stored(cls, **state: Any) -> ForestPredictor:
        """The kernels check no bounds, so this refuses any state that could lead them outside an array."""
        node_counts, leaf_values = state["node_counts"].astype(np.int64), state["leaf_values"].astype(np.float32)
        n_nodes, n_classes = len(state["features"]) + len(state["leaves"]), leaf_values.shape[1]
        n_features, on_bytes = int(state["n_features"]), state["thresholds"].dtype == np.uint8
        fits_small_nodes = on_bytes and n_features <= 2**15 and int(node_counts.max()) + n_classes < 2**15
        node = SMALL_NODE if fits_small_nodes and n_nodes >= _MANY_NODES else NODE
        features, leaves = (state[name].astype(node["feature"], copy=False) for name in ("features", "leaves"))
        in_range, features = state["features"].max(initial=0) < n_features < 2**31, features << 1
        if "missing_goes_right" in state:  # In format 1 they all go left.
            features |= np.unpackbits(state["missing_goes_right"], count=len(features))
        thresholds = state["thresholds"].astype(node["threshold"], copy=False)
        if on_bytes and node == NODE:
            thresholds += 0.5
        is_leaf = np.unpackbits(state["is_leaf"], count=n_nodes).view(bool)
        nodes, leaf_value_counts = np.empty(n_nodes, node), np.empty(len(node_counts), np.int64)
        leaf_threshold = np.inf if node == NODE else 255.0
        if not (
            0 < node_counts.min() <= node_counts.max() <= node_counts.sum() == n_nodes
            and node_counts.ndim == features.ndim == leaves.ndim == 1
            and np.count_nonzero(is_leaf) == len(leaves)
            and thresholds.shape == features.shape
            and in_range
            and state["features"].dtype.kind == "u"
            and leaves.max() <= n_classes
            and link_nodes(
                node_counts, is_leaf, features, thresholds, leaves, leaf_threshold, n_classes, nodes, leaf_value_counts
            )
            and leaf_values.shape == (leaf_value_counts.sum(), n_classes)
        ):
            raise ValueError("a tree points outside its nodes, features or leaves")
        return cls(
            nodes,
            node_counts,
            leaf_values,
            leaf_value_counts,
            n_features,
            state["importances"],
            state["offset"],
            state["scale"],
        )
