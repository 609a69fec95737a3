"""Short digests by which a model knows its training pictures, and copies of them, without holding any."""

import numpy as np

from facegrove._utils.parallel import single_threaded_blas, slices
from facegrove.datasets.prepared import PreparedDataset
from facegrove.faces.detail import MIRRORING_NEGATES, fine_detail
from facegrove.faces.preparation import pixel_digest

_DETAIL_BITS = 128
# Resizing or compressing a photo changes fewer of those bits, and a second shot in the same pose more.
_MAX_CHANGED_BITS = 10
_ROWS_AT_ONCE = 256


def picture_digests(faces: PreparedDataset) -> np.ndarray:
    """Four 64-bit words a picture: a hash of its pixels, one of its aligned crop, and the signs of its fine detail."""
    signs = np.array([fine_detail(crop)[:_DETAIL_BITS] > 0 for crop in faces.crops], bool).reshape(-1, _DETAIL_BITS)
    of_crops = np.array([pixel_digest(crop) for crop in faces.crops], np.uint64)
    return np.column_stack([faces.whole_digests, of_crops, np.packbits(signs, axis=1).view("<u8")])


@single_threaded_blas
def is_known(digests: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Whether each picture is a known one, its exported crop, or a resized, compressed or mirrored copy."""
    found = np.isin(digests[:, 0], known[:, :2]) | np.isin(digests[:, 1], known[:, :2])
    signs, known_signs = _signs(digests), _signs(known)
    for view in (signs, np.where(MIRRORING_NEGATES[:_DETAIL_BITS], -signs, signs)):
        for rows in slices(len(view), _ROWS_AT_ONCE):
            found[rows] |= (view[rows] @ known_signs.T).max(axis=1) >= _DETAIL_BITS - 2 * _MAX_CHANGED_BITS
    return found


def _signs(digests: np.ndarray) -> np.ndarray:
    bits = np.unpackbits(np.ascontiguousarray(digests[:, 2:], "<u8").view(np.uint8), axis=1)
    return 2 * bits.astype(np.float32) - 1
