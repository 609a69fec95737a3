"""Where windows lie in an image, and pooling what they say."""

import numpy as np

_PATCHES_AT_ONCE = 16_384


def window_grid(image_shape: tuple[int, ...], size: int, stride: int) -> tuple[np.ndarray, np.ndarray]:
    """Flat offsets into one (height, width, channels) image: of each window's corner, and of a window's values.

    A window is square, but no larger than the image's shorter side in that direction.
    """
    offsets = np.arange(np.prod(image_shape)).reshape(image_shape)
    height, width = image_shape[:2]
    if not 1 <= size <= max(height, width):
        raise ValueError(f"A window of size {size} does not fit in images or sequences of {height}×{width}.")
    corners = offsets[: max(height - size, 0) + 1 : stride, : max(width - size, 0) + 1 : stride, 0]
    return corners, offsets[:size, :size].reshape(-1)


def images_at_once(image_shape: tuple[int, ...], stride: int) -> int:
    """How many images to scan in one task, so that their unpooled vectors stay in the cache."""
    return min(256, max(1, _PATCHES_AT_ONCE * stride**2 // (image_shape[0] * image_shape[1])))


def pooled(vectors: np.ndarray, size: int) -> np.ndarray:
    """Average (images, rows, columns, classes) over squares of positions. Squares at the far edges may be smaller."""
    for axis in 1, 2:
        starts = np.arange(0, vectors.shape[axis], size)
        counts = np.diff(starts, append=vectors.shape[axis])
        vectors = np.add.reduceat(vectors, starts, axis) / counts.reshape(-1, *[1] * (3 - axis))
    return vectors
