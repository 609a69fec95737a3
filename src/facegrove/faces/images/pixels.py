"""From samples of any depth to RGB bytes."""

import numpy as np

from facegrove.errors import FacegroveError

_USUAL_LIMITS = (2**8, 2**10, 2**12, 2**14, 2**16)
_UNIT_LIMIT = 2  # For floats from 0 to 1, which resampling makes overshoot a little.
_SATURATED = 255 * 256
_MOST_STRAYS = 0.01
_PATCH_SIDE = 8


class UnreadableImageError(FacegroveError):
    """The message is the reason alone, so that callers can put it beside the picture's name."""


def to_rgb(array: np.ndarray) -> np.ndarray:
    pixels = array[..., None] if array.ndim == 2 else array
    if pixels.ndim != 3 or pixels.shape[2] not in (1, 3, 4) or pixels.size == 0:
        raise UnreadableImageError(f"expected grey, RGB or RGBA pixels, not an array of shape {array.shape}")
    pixels = to_bytes(pixels)
    colours = pixels[..., :3]
    if pixels.shape[2] == 1:
        return np.dstack([colours] * 3)
    if pixels.shape[2] == 4:
        # What is transparent turns black, like the ground of a cut-out face.
        colours = (colours.astype(np.uint16) * pixels[..., 3:] // 255).astype(np.uint8)
    return np.ascontiguousarray(colours)


def to_bytes(samples: np.ndarray) -> np.ndarray:
    if samples.dtype == np.uint8:
        return samples
    if samples.dtype.kind not in "buif":
        raise UnreadableImageError(f"expected numbers as pixels, not {samples.dtype}")
    if samples.shape[2:] == (4,):  # Opacity may have another range than the colours.
        return np.dstack([to_bytes(samples[..., :3]), to_bytes(samples[..., 3])])
    limit = _limit(samples)
    # Unlike clip, fmax and fmin also replace what is not a number.
    if limit == _UNIT_LIMIT:
        return np.rint(np.fmin(np.fmax(samples, 0), 1) * np.float32(255)).astype(np.uint8)
    if samples.dtype != np.uint16:
        samples = np.fmin(np.fmax(samples, np.float32(0)), 2**16 - 1).astype(np.uint16)
    return np.minimum(samples // (limit // 256), 255).astype(np.uint8)


def inverted(samples: np.ndarray) -> np.ndarray:
    limit = _limit(samples)
    white = 1 if limit == _UNIT_LIMIT else limit - 1
    return white - np.minimum(samples, white)


def _limit(samples: np.ndarray) -> int:
    """The end of the narrowest usual range that holds the picture, since files do not say how many bits they use."""
    limits = (_UNIT_LIMIT, *_USUAL_LIMITS) if samples.dtype.kind in "bf" else _USUAL_LIMITS
    darkest, brightest = float(samples.min()), float(samples.max())
    # Pure white, as of a caption or a border, is white in any range.
    is_white = np.False_ if brightest < _SATURATED else _lie_within(samples, _SATURATED, 2**16)
    for limit in limits:
        if 0 <= darkest <= brightest < limit or _are_strays(~(_lie_within(samples, 0, limit) | is_white)):
            return limit
    raise UnreadableImageError(f"pixel values must lie between 0 and 65535, not {darkest:g} and {brightest:g}")


def _lie_within(samples: np.ndarray, start: int, stop: int) -> np.ndarray:
    """Through floats, since older NumPy crashes on a comparison with an integer that the samples' type cannot hold."""
    return (samples >= np.float32(start)) & (samples < np.float32(stop))


def _are_strays(is_outside: np.ndarray) -> bool:
    """Hot pixels and bad lines are few and thin. A small face in the dark is few pixels too, but it fills a patch."""
    if np.count_nonzero(is_outside) > _MOST_STRAYS * is_outside.size:
        return False
    rows, columns = (side // _PATCH_SIDE for side in is_outside.shape[:2])
    patched = np.atleast_3d(is_outside)[: rows * _PATCH_SIDE, : columns * _PATCH_SIDE]
    strips = patched.reshape(rows, _PATCH_SIDE, *patched.shape[1:]).all(axis=1)
    return not strips.reshape(rows, columns, _PATCH_SIDE, patched.shape[2]).all(axis=2).any()
