"""Find images so nearly the same that training on one and testing on the other is a leak."""

from collections.abc import Iterator
from itertools import combinations_with_replacement

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from facegrove._utils.parallel import single_threaded_blas, slices, thread_map
from facegrove.datasets.prepared import PreparedDataset
from facegrove.faces.detail import MIRRORING_NEGATES, fine_detail
from facegrove.progress import track

# The correlation from which two faces count as near-duplicates. See docs/datasets.md for what lies on either side.
_THRESHOLD = 0.85
_BLOCK = 1024


def exact_groups(prepared: PreparedDataset) -> np.ndarray:
    """An id per image, shared by images whose decoded pixels are the same."""
    return np.unique(prepared.digests, return_inverse=True)[1]


def duplicate_groups(prepared: PreparedDataset, n_jobs: int | None = -1) -> np.ndarray:
    """An id per image, shared by exact duplicates, near-duplicates, and their near-duplicates in turn."""
    _, distinct, exact = np.unique(prepared.digests, return_index=True, return_inverse=True)
    groups = np.arange(len(distinct))
    # Alignment matches two framings of a photo, but on a tiny crop it can land apart for two copies of it.
    for images in (prepared.crops, prepared.thumbnails):
        if images.any():
            for firsts, seconds in _similar_pairs(*_descriptors(images, distinct), n_jobs):
                groups = _joined(groups, firsts, seconds)
    return groups[exact]


def _descriptors(images: np.ndarray, indexes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each image's detail as a unit vector, in two parts: the one that mirroring keeps and the one that it negates."""
    vectors = np.array([fine_detail(images[index]) for index in indexes]).reshape(-1, len(MIRRORING_NEGATES))
    # The floor keeps a blank image's rounding noise from matching another's.
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1)
    return np.ascontiguousarray(vectors[:, ~MIRRORING_NEGATES]), np.ascontiguousarray(vectors[:, MIRRORING_NEGATES])


def _similar_pairs(even: np.ndarray, odd: np.ndarray, n_jobs: int | None) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Compare all pairs a block at a time, so that memory stays flat even if every image is like every other."""

    def compare(block: tuple[slice, slice]) -> tuple[np.ndarray, np.ndarray]:
        rows, columns = block
        similarity = odd[rows] @ odd[columns].T
        np.abs(similarity, out=similarity)
        similarity += even[rows] @ even[columns].T
        firsts, seconds = np.divmod(np.flatnonzero(similarity >= _THRESHOLD), similarity.shape[1])
        return firsts + rows.start, seconds + columns.start

    blocks = list(combinations_with_replacement(slices(len(even), _BLOCK), 2))
    with single_threaded_blas:
        yield from track(thread_map(compare, blocks, n_jobs), "Finding duplicates", len(blocks))


def _joined(groups: np.ndarray, firsts: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    links = coo_array((np.ones(len(firsts), bool), (groups[firsts], groups[seconds])), shape=(len(groups),) * 2)
    return connected_components(links, directed=False)[1][groups]
