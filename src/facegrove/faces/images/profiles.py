"""Undoing ICC profiles, so that a picture has the tones that a viewer shows."""

import io
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

if TYPE_CHECKING:
    from PIL.ImageCms import ImageCmsTransform

_SKIN_TONES = np.array([[(70, 45, 35), (120, 80, 60), (170, 120, 95), (210, 165, 140), (240, 210, 190)]], np.uint8)
_UNNOTICED_SHIFT = 6  # In grey levels. It spares the photos of phones and cameras a conversion as slow as decoding.


def in_srgb(image: Image.Image, profile: object) -> Image.Image:
    """A profile that is damaged, or is for other channels than the picture's, is ignored."""
    if not isinstance(profile, bytes) or not profile:
        return image
    mode = "CMYK" if image.mode == "CMYK" else "L" if image.mode in ("L", "LA") else "RGB"
    if (transform := _transform(profile, mode)) is None:
        return image
    if not image.has_transparency_data:
        return transform.apply(image if image.mode == mode else image.convert(mode))
    image = image.convert("RGBA")
    converted = transform.apply(image.convert(mode))
    converted.putalpha(image.getchannel("A"))
    return converted


@lru_cache(maxsize=16)
def _transform(profile: bytes, mode: str) -> "ImageCmsTransform | None":
    from PIL import ImageCms

    try:  # Without its cache of the last pixel, a transform can be shared by threads.
        srgb = ImageCms.createProfile("sRGB")
        transform = ImageCms.buildTransform(io.BytesIO(profile), srgb, mode, "RGB", flags=ImageCms.Flags.NOCACHE)
    except ImageCms.PyCMSError:
        return None
    probe = Image.fromarray(_SKIN_TONES).convert(mode)
    shifts = np.asarray(transform.apply(probe).convert("L"), int) - np.asarray(probe.convert("L"))
    return transform if np.abs(shifts).max() > _UNNOTICED_SHIFT else None
