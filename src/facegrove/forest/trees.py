"""Grown trees as flat arrays, and their compact form on disk."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from facegrove.storage import storable

NODE = np.dtype([("feature", np.uint32), ("threshold", np.float32), ("jump", np.int32)], align=True)


@storable
@dataclass
class Trees:
    """Each tree's nodes lie breadth first.

    A branch sends a sample `jump` nodes ahead, or one further if its value is above the threshold. A leaf has an
    infinite threshold, and `-jump` is its class or, from `n_classes` up, its row among that tree's `mixes`.
    """

    nodes: np.ndarray
    node_counts: np.ndarray
    mixes: np.ndarray
    """The class shares of the leaves that hold more than one class."""
    mix_counts: np.ndarray
    n_features: int

    @property
    def n_classes(self) -> int:
        return self.mixes.shape[1]

    def __len__(self) -> int:
        return len(self.node_counts)

    def to_state(self) -> dict[str, Any]:
        """Jumps and mix numbers follow from the order of the nodes, so they are left out."""
        is_leaf = self.nodes["jump"] <= 0
        contents = np.where(is_leaf, np.minimum(-self.nodes["jump"], self.n_classes), self.nodes["feature"])
        thresholds = self.nodes["threshold"][~is_leaf]
        with np.errstate(over="ignore"):
            halves = thresholds.astype(np.float16)
        return {
            "node_counts": self.node_counts,
            "is_leaf": np.packbits(is_leaf),
            "contents": contents.astype(np.min_scalar_type(contents.max())),
            "thresholds": halves if np.array_equal(halves, thresholds) else thresholds,
            "mixes": self.mixes.astype(np.float16),
            "n_features": self.n_features,
        }

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> "Trees":
        """The kernels check no bounds, so this refuses any state that could lead them outside an array."""
        node_counts, contents = state["node_counts"].astype(np.int64), state["contents"].astype(np.int64)
        mixes, n_features = state["mixes"].astype(np.float32), int(state["n_features"])
        n_nodes, n_classes = len(contents), mixes.shape[1]
        if not (0 < node_counts.min() <= node_counts.max() <= node_counts.sum() == n_nodes and contents.min() >= 0):
            raise ValueError("the trees' sizes do not match their nodes")
        is_leaf = np.unpackbits(state["is_leaf"], count=n_nodes).astype(bool)
        is_mix = is_leaf & (contents == n_classes)
        roots = np.cumsum(node_counts) - node_counts

        def earlier_in_tree(flags: np.ndarray) -> np.ndarray:
            earlier = np.cumsum(flags) - flags
            return earlier - np.repeat(earlier[roots], node_counts)

        jumps = 2 * earlier_in_tree(~is_leaf) + 1 - earlier_in_tree(np.ones(n_nodes, bool))
        mix_counts = np.add.reduceat(is_mix, roots, dtype=np.int64)
        if not (
            np.array_equal(2 * np.add.reduceat(~is_leaf, roots, dtype=np.int64) + 1, node_counts)
            and np.all(np.where(is_leaf, contents <= n_classes, (contents < n_features) & (jumps > 0)))
            and mixes.shape == (mix_counts.sum(), n_classes)
            and n_features > 0
        ):
            raise ValueError("a tree points outside its nodes, features or leaves")
        nodes = np.empty(n_nodes, NODE)
        nodes["feature"] = np.where(is_leaf, 0, contents)
        nodes["threshold"] = np.inf
        nodes["threshold"][~is_leaf] = state["thresholds"]
        nodes["jump"] = np.where(is_leaf, -contents - is_mix * earlier_in_tree(is_mix), jumps)
        return cls(nodes, node_counts, mixes, mix_counts, n_features)
