"""Uploads made from a public-domain portrait."""

import io

import numpy as np
from PIL import ExifTags, Image
from skimage import data

PORTRAIT = data.astronaut()[:240, 60:380].copy()
PAIR = np.hstack([PORTRAIT, PORTRAIT[:, ::-1]])
BLANK = np.full((90, 120, 3), 200, np.uint8)


def encoded(pixels, image_format="png", **settings):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, image_format, **settings)
    return file.getvalue()


def stored_sideways(pixels, image_format):
    """With the EXIF note that turns it upright."""
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    return encoded(np.rot90(pixels), image_format, exif=exif.tobytes())
