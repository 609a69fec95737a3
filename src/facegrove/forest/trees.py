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
    Regression trees have a `scale`, and keep every leaf as a mix of one number: its value less `offset`, over `scale`.
    """

    nodes: np.ndarray
    node_counts: np.ndarray
    mixes: np.ndarray
    """The class shares of the leaves that hold more than one class."""
    mix_counts: np.ndarray
    n_features: int
    importances: np.ndarray
    """Each feature's mean fall in impurity as a share of the largest, in half precision."""
    offset: float = 0.0
    scale: float | None = None

    @property
    def feature_importances(self) -> np.ndarray:
        """Shares that sum to 1, unless all are zero."""
        falls = self.importances.astype(np.float64)
        return falls / (falls.sum() or 1)

    @property
    def n_classes(self) -> int:
        return self.mixes.shape[1]

    def __len__(self) -> int:
        return len(self.node_counts)

    def to_state(self) -> dict[str, Any]:
        """Jumps and mix numbers follow from the order of the nodes, so they are left out."""
        is_leaf = self.nodes["jump"] <= 0
        branches = self.nodes[~is_leaf]
        with np.errstate(invalid="ignore"):
            as_bytes = branches["threshold"].astype(np.uint8)
        on_bytes = np.array_equal(as_bytes + 0.5, branches["threshold"])
        return {
            "node_counts": self.node_counts,
            "is_leaf": np.packbits(is_leaf),
            "features": branches["feature"].astype(np.min_scalar_type(self.n_features - 1)),
            "thresholds": as_bytes if on_bytes else branches["threshold"],
            "leaves": np.minimum(-self.nodes["jump"][is_leaf], self.n_classes).astype(
                np.min_scalar_type(self.n_classes)
            ),
            "mixes": self.mixes if self.scale else self.mixes.astype(np.float16),
            "n_features": self.n_features,
            "importances": self.importances,
            "offset": self.offset,
            "scale": self.scale,
        }

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> "Trees":
        """The kernels check no bounds, so this refuses any state that could lead them outside an array."""
        node_counts, features, leaves = (state[name].astype(np.int64) for name in ("node_counts", "features", "leaves"))
        mixes, n_features = state["mixes"].astype(np.float32), int(state["n_features"])
        n_nodes, n_classes = len(features) + len(leaves), mixes.shape[1]
        if not 0 < node_counts.min() <= node_counts.max() <= node_counts.sum() == n_nodes:
            raise ValueError("the trees' sizes do not match their nodes")
        is_leaf = np.unpackbits(state["is_leaf"], count=n_nodes).view(bool)
        branches, trees = np.flatnonzero(~is_leaf), np.arange(len(node_counts))
        branch_counts = node_counts // 2
        # In a tree, the children of branch k are nodes 2k + 1 and 2k + 2.
        tree_of_branch = np.repeat(trees, branch_counts)
        jumps = 2 * np.arange(len(branches)) + tree_of_branch + 1 - branches
        mixed = np.flatnonzero(leaves == n_classes)
        tree_of_mix = np.repeat(trees, branch_counts + 1)[mixed]
        mix_counts = np.bincount(tree_of_mix, minlength=len(trees))
        roots = np.cumsum(node_counts) - node_counts
        if not (
            np.all(node_counts % 2 == 1)
            and np.all((jumps > 0) & (branches >= roots[tree_of_branch]))
            and np.all((features >= 0) & (features < n_features))
            and np.all((leaves >= 0) & (leaves <= n_classes))
            and mixes.shape == (len(mixed), n_classes)
            and n_features > 0
        ):
            raise ValueError("a tree points outside its nodes, features or leaves")
        leaves[mixed] += np.arange(len(mixed)) - (np.cumsum(mix_counts) - mix_counts)[tree_of_mix]
        nodes = np.zeros(n_nodes, NODE)
        nodes["threshold"] = np.inf
        nodes["jump"][is_leaf] = -leaves
        nodes["feature"][branches], nodes["jump"][branches] = features, jumps
        nodes["threshold"][branches] = (
            state["thresholds"] + 0.5 if state["thresholds"].dtype == np.uint8 else state["thresholds"]
        )
        importances = state["importances"] if "importances" in state else np.zeros(n_features, np.float16)
        offset, scale = state.get("offset", 0.0), state.get("scale")
        return cls(nodes, node_counts, mixes, mix_counts, n_features, importances, offset, scale)
