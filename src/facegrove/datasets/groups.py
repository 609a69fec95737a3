"""Which images must stay on one side of every split."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from facegrove.datasets.prepared import PreparedDataset, shared_ids


def fold_groups(faces: PreparedDataset, duplicates: np.ndarray) -> np.ndarray:
    """An id per image, shared along any chain of one subject, one clip or duplicates."""
    groups = duplicates
    for ids in (faces.clips, shared_ids([sample.subject for sample in faces.dataset.samples])):
        if ids is not None:
            groups = _linked(ids, groups)
    return groups


def _linked(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    first_node = np.unique(first, return_inverse=True)[1]
    second_node = np.unique(second, return_inverse=True)[1] + first_node.max() + 1
    links = coo_array((np.ones(len(first)), (first_node, second_node)), shape=(second_node.max() + 1,) * 2)
    return connected_components(links, directed=False)[1][first_node]


def is_in_lone_group(labels: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Whether each image's class lies wholly in one group."""
    classes_of_pairs = np.unique(np.c_[labels, groups], axis=0)[:, 0]
    return np.bincount(classes_of_pairs)[labels] == 1
