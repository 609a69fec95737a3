"""Whether a further feature source is worth keeping, by a ridge classifier's scores on held-out training faces."""

from collections.abc import Sequence

import numpy as np
from scipy.special import bdtrc

_FOLDS = 5
_FACES_FOR_SIDES, _FACES_FOR_GAIN = 600, 1500
_MIN_SHARE_LOST = 0.2
_MAX_CHANCE = 0.005
_STANDARD_ERRORS = 2


def adds_to_scores(first: np.ndarray, other: np.ndarray, labels: np.ndarray, groups: np.ndarray, seed: int) -> bool:
    """Whether held-out scores are closer to the truth with the `other` features than with the `first` alone."""
    rows, labels, groups, folds = _sample(labels, groups, _FACES_FOR_GAIN, seed)
    alone, added = (kernel / (kernel.diagonal().mean() or 1) for kernel in (_kernel(first[rows]), _kernel(other[rows])))
    truth = np.eye(labels.max() + 1)[labels]
    errors = [
        ((_held_out_scores(kernel, [kernel], truth, folds, 1)[0] - truth) ** 2).sum(axis=1)
        for kernel in (alone + 1, (alone + added) / 2 + 1)  # The 1 is an intercept.
    ]
    gains = np.bincount(groups, errors[0] - errors[1]) / np.bincount(groups)
    return len(gains) >= 2 * _FOLDS and bool(gains.mean() > _STANDARD_ERRORS * gains.std(ddof=1) / len(gains) ** 0.5)


def classes_differ_by_side(
    symmetric: np.ndarray, asymmetric: np.ndarray, labels: np.ndarray, groups: np.ndarray, seed: int
) -> bool:
    """They do, as a left wink and a right one, if held-out faces that are got right go wrong once they are mirrored.

    Mirroring keeps the `symmetric` features and negates the `asymmetric` ones. Where side does not matter, that helps
    as often as it harms.
    """
    rows, labels, groups, folds = _sample(labels, groups, _FACES_FOR_SIDES, seed)
    kept, negated, n_classes = _kernel(symmetric[rows]), _kernel(asymmetric[rows]), labels.max() + 1
    kernel = kept + negated
    scores = _held_out_scores(
        kernel, [kernel, kept - negated], np.eye(n_classes)[labels], folds, kernel.diagonal().mean() + 1, balanced=True
    )
    is_right, is_right_mirrored = scores.argmax(axis=2) == labels
    # One person's or clip's faces of a class go right or wrong together, so they count once.
    _, firsts, cells = np.unique(groups * n_classes + labels, return_index=True, return_inverse=True)
    losses = np.bincount(cells, 1.0 * is_right - is_right_mirrored) / np.bincount(cells)
    return any(map(_is_beyond_chance, [losses, *(losses[labels[firsts] == label] for label in range(n_classes))]))


def _sample(labels: np.ndarray, groups: np.ndarray, size: int, seed: int) -> tuple[np.ndarray, ...]:
    """At most about `size` rows, shared evenly among the classes, with their labels, groups and folds."""
    rng = np.random.default_rng(seed)
    members = [rng.permutation(np.flatnonzero(labels == label)) for label in np.unique(labels)]
    rows = np.concatenate([each[: max(_FOLDS, size // len(members))] for each in members])
    labels, groups = (np.unique(ids[rows], return_inverse=True)[1] for ids in (labels, groups))
    return rows, labels, groups, rng.permutation(groups.max() + 1)[groups] % _FOLDS


def _kernel(features: np.ndarray) -> np.ndarray:
    rows = features.reshape(len(features), -1).astype(np.float32)
    rows -= rows.mean(axis=0)
    return rows @ rows.T


def _held_out_scores(
    kernel: np.ndarray,
    tested: Sequence[np.ndarray],
    truth: np.ndarray,
    folds: np.ndarray,
    penalty: float,
    balanced: bool = False,
) -> np.ndarray:
    """Each row's class scores under each of the `tested` kernels, from a fit of `kernel` to the other folds."""
    scores = np.zeros((len(tested), *truth.shape))
    for fold in np.unique(folds):
        test, train = np.flatnonzero(folds == fold), np.flatnonzero(folds != fold)
        targets = truth[train]
        if balanced:  # Each class weighs the same, so that a rare one can be chosen.
            targets /= targets.sum(axis=0).clip(1)
            targets -= targets.sum(axis=0) / max(1, len(train))
        duals = np.linalg.solve(kernel[np.ix_(train, train)] + penalty * np.eye(len(train)), targets)
        scores[:, test] = [each[np.ix_(test, train)] @ duals for each in tested]
    return scores


def _is_beyond_chance(losses: np.ndarray) -> bool:
    """A sign test, of a loss large enough to matter."""
    chance = bdtrc(np.count_nonzero(losses > 0) - 1, np.count_nonzero(losses), 0.5)
    return bool(losses.mean() >= _MIN_SHARE_LOST and chance < _MAX_CHANCE)
