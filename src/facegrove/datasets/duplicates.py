"""Find images so nearly the same that training on one and testing on the other is a leak."""

from collections.abc import Iterable, Iterator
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
_BLOCK = 512
_COMPONENTS = 55

Pairs = tuple[np.ndarray, np.ndarray]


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
            groups = _joined(groups, _similar_pairs(*_descriptors(images, distinct), n_jobs))
    return groups[exact]


def _descriptors(images: np.ndarray, indexes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each image's detail as a unit vector, in two parts: the one that mirroring keeps and the one that it negates."""
    vectors = np.array([fine_detail(images[index]) for index in indexes]).reshape(-1, len(MIRRORING_NEGATES))
    # The floor keeps a blank image's rounding noise from matching another's.
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1)
    return np.ascontiguousarray(vectors[:, ~MIRRORING_NEGATES]), np.ascontiguousarray(vectors[:, MIRRORING_NEGATES])


def _similar_pairs(even: np.ndarray, odd: np.ndarray, n_jobs: int | None) -> Iterator[Pairs]:
    """Every similar pair, a block at a time, so that memory stays flat even if every image is like every other."""

    def compare(block: tuple[slice, slice]) -> Pairs:
        rows, columns = block
        # The margin is for rounding. Few images have a partner whose bound is that high.
        bounds, least = sketches[rows] @ sketches[columns].T, _THRESHOLD - 1e-3
        firsts = np.flatnonzero(bounds.max(axis=1) >= least)
        seconds = np.flatnonzero((bounds[firsts] >= least).any(axis=0)) + columns.start
        firsts += rows.start
        similarity = odd[firsts] @ odd[seconds].T
        np.abs(similarity, out=similarity)
        similarity += even[firsts] @ even[seconds].T
        down, across = np.divmod(np.flatnonzero(similarity >= _THRESHOLD), len(seconds))
        return firsts[down], seconds[across]

    blocks = list(combinations_with_replacement(slices(len(even), _BLOCK), 2))
    with single_threaded_blas:
        sketches = _sketches(even, odd)
        yield from track(thread_map(compare, blocks, n_jobs), "Finding duplicates", len(blocks))


def _sketches(even: np.ndarray, odd: np.ndarray) -> np.ndarray:
    """Short vectors whose product is never below their images' similarity.

    They hold the leading principal components of the even part, then the length of all the rest. By the
    Cauchy-Schwarz inequality, the rest adds at most the product of those lengths.
    """
    rotated = even @ np.linalg.eigh(even.T @ even).eigenvectors
    rest, leading = np.hsplit(rotated, [-_COMPONENTS])
    return np.column_stack([leading, np.sqrt(np.vecdot(rest, rest) + np.vecdot(odd, odd))])


def _joined(groups: np.ndarray, blocks: Iterable[Pairs]) -> np.ndarray:
    """Merging takes a pass over all the images, so links wait until there are as many of them."""
    waiting, count = [], 0
    for firsts, seconds in blocks:
        links = np.stack([groups[firsts], groups[seconds]])
        waiting.append(links[:, links[0] != links[1]])
        count += waiting[-1].shape[1]
        if count >= len(groups):
            groups, waiting, count = _merged(groups, np.hstack(waiting)), [], 0
    return _merged(groups, np.hstack(waiting)) if count else groups


def _merged(groups: np.ndarray, links: np.ndarray) -> np.ndarray:
    graph = coo_array((np.ones(links.shape[1], bool), tuple(links)), shape=(len(groups),) * 2)
    return connected_components(graph, directed=False)[1][groups]
