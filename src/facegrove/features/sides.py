"""Whether some classes differ by side, as a left wink does from a right one."""

import numpy as np
from scipy.special import bdtrc

_MAX_FACES = 600
_FOLDS = 5
_MIN_SHARE_LOST = 0.2
_MAX_CHANCE = 0.005


def classes_differ_by_side(
    symmetric: np.ndarray, asymmetric: np.ndarray, labels: np.ndarray, groups: np.ndarray, seed: int
) -> bool:
    """They do if a ridge classifier gets held-out faces right that it gets wrong once they are mirrored.

    Mirroring keeps the `symmetric` features and negates the `asymmetric` ones. Where side does not matter, that helps
    as often as it harms.
    """
    rng = np.random.default_rng(seed)
    members = [rng.permutation(np.flatnonzero(labels == label)) for label in np.unique(labels)]
    rows = np.concatenate([each[: max(_FOLDS, _MAX_FACES // len(members))] for each in members])
    labels, groups = (np.unique(ids[rows], return_inverse=True)[1] for ids in (labels, groups))
    folds = rng.permutation(groups.max() + 1)[groups] % _FOLDS
    lost = _lost_by_mirroring(_kernel(symmetric[rows]), _kernel(asymmetric[rows]), labels, folds)
    # One person's or clip's faces of a class go right or wrong together, so they count once.
    _, firsts, cells = np.unique(groups * len(members) + labels, return_index=True, return_inverse=True)
    losses = np.bincount(cells, lost) / np.bincount(cells)
    return any(map(_is_beyond_chance, [losses, *(losses[labels[firsts] == label] for label in range(len(members)))]))


def _kernel(features: np.ndarray) -> np.ndarray:
    rows = features.reshape(len(features), -1).astype(np.float32)
    rows -= rows.mean(axis=0)
    return rows @ rows.T


def _lost_by_mirroring(kept: np.ndarray, negated: np.ndarray, labels: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """1 for a face that only mirroring gets wrong, -1 for one that only mirroring gets right, and otherwise 0."""
    kernel, lost = kept + negated, np.zeros(len(labels))
    penalty = kernel.diagonal().mean() + 1
    for fold in np.unique(folds):
        test, train = np.flatnonzero(folds == fold), np.flatnonzero(folds != fold)
        # Each class weighs the same, so that a rare one can be chosen.
        targets = np.eye(labels.max() + 1)[labels[train]]
        targets /= targets.sum(axis=0).clip(1)
        targets -= targets.sum(axis=0) / max(1, len(train))
        duals = np.linalg.solve(kernel[np.ix_(train, train)] + penalty * np.eye(len(train)), targets)
        for sign in (1, -1):
            scores = (kept[test] + sign * negated[test])[:, train] @ duals
            lost[test] += sign * (scores.argmax(axis=1) == labels[test])
    return lost


def _is_beyond_chance(losses: np.ndarray) -> bool:
    """A sign test, of a loss large enough to matter."""
    chance = bdtrc(np.count_nonzero(losses > 0) - 1, np.count_nonzero(losses), 0.5)
    return bool(losses.mean() >= _MIN_SHARE_LOST and chance < _MAX_CHANCE)
