import numpy as np

from facegrove._base.folds import assign_folds
from facegrove._base.validation import encode_targets


def test_groups_stay_whole_and_a_rare_class_is_spread_out():
    groups, y = np.arange(120) // 4, np.arange(120) % 2
    y[[0, 9, 18, 27, 36]] = 2
    folds = assign_folds(encode_targets(y, groups=groups)[1], 5, np.random.default_rng(0))
    assert np.all(np.ptp(folds.reshape(30, 4), axis=1) == 0)
    assert sorted(folds[y == 2]) == [0, 1, 2, 3, 4]
    assert np.bincount(folds).tolist() == [24] * 5
