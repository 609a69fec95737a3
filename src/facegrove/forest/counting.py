"""Adding up the leaves that samples reach. Votes are added in tree order, so the sums never depend on the batch."""

from typing import NamedTuple

import numpy as np

from facegrove.forest.jit import inlined


class Voters(NamedTuple):
    """The arrays of `ForestPredictor`, as kernels take them."""

    nodes: np.ndarray
    node_counts: np.ndarray
    mixes: np.ndarray
    mix_counts: np.ndarray
    is_regression: bool


class Urn(NamedTuple):
    """The votes of some rows' samples. A sample has one ballot, or with more `n_ballots` one for each tree."""

    first_row: int
    n_rows: int
    n_ballots: int
    abstention: float
    """What a ballot holds if no tree votes on it."""
    votes: np.ndarray
    n_mixes: np.ndarray
    """How many mixed leaves each ballot got. In a regression, all are."""


@inlined
def cast_vote(urn: Urn, ballot: int, leaf: int, mixes: np.ndarray, first_mix: int) -> None:
    place, n_classes = np.uint64(ballot), urn.votes.shape[1]
    if leaf < n_classes:
        urn.votes[place, np.uint64(leaf)] += 1
        return
    mix = np.uint64(first_mix + leaf - n_classes)
    urn.n_mixes[place] += 1
    if n_classes == 1:  # Spares a regression the start of a vectorised loop.
        urn.votes[place, 0] += mixes[mix, 0]
        return
    for label in range(n_classes):
        urn.votes[place, label] += mixes[mix, label]


@inlined
def average_votes(urn: Urn, is_regression: bool) -> None:
    votes = urn.votes
    for ballot in range(len(votes)):
        # Mixes are rounded, so class shares are divided by their own sum.
        total = 0.0
        for label in range(votes.shape[1]):
            total += votes[ballot, label]
        total = urn.n_mixes[ballot] if is_regression else total
        for label in range(votes.shape[1]):
            votes[ballot, label] = votes[ballot, label] / total if total > 0 else urn.abstention
