"""Boxes and labels on a picture."""

import math
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from facegrove._utils.escaping import printable
from facegrove._utils.files import atomic_write
from facegrove._utils.fonts import legible
from facegrove._utils.wording import short_number
from facegrove.datasets.classes import STANDARD_CLASSES
from facegrove.explanation import overlay
from facegrove.recognition.predictions import Prediction

# The standard classes come first, in their order. Each colour is dark enough to carry white text.
_COLOURS = [
    "#c62f3a",
    "#6b7a12",
    "#7d44b3",
    "#12855a",
    "#2467c2",
    "#b85c00",
    "#66738c",
    "#b52f86",
    "#7a5137",
    "#0b7f8f",
]
_UNCERTAIN_COLOUR = "#333333"
_SHORTEST_LONGER_SIDE = 320  # A smaller picture is enlarged, or its label would hide it.

_font = lru_cache(64)(ImageFont.truetype)


def class_colour(label: str, classes: Sequence[str]) -> str:
    """A standard class has the same colour in every model."""
    names = list(dict.fromkeys([*STANDARD_CLASSES, *classes]))
    return _COLOURS[names.index(label) % len(_COLOURS)] if label in names else _UNCERTAIN_COLOUR


def annotated(image: np.ndarray, results: Sequence[Prediction]) -> Image.Image:
    """Draw results on a copy of their picture, with their explanations if they have any.

    Parameters
    ----------
    image : ndarray of shape (height, width, 3)
        Upright RGB bytes, as from `read_image`.
    results : sequence of Prediction

    Returns
    -------
    PIL.Image.Image
    """
    for result in results:
        if result.support is not None and result.square is not None:
            image = overlay(image, result.support, result.square)
    picture = Image.fromarray(image)
    zoom = math.ceil(_SHORTEST_LONGER_SIDE / max(picture.size))
    picture = picture.resize((zoom * picture.width, zoom * picture.height))
    for result in reversed(results):  # The largest face's label ends on top.
        if result.box:
            x, y, width, height = (zoom * length for length in result.box)
            values = [f"{printable(name)} {short_number(value)}" for name, value in result.values.items()]
            name, font = legible("\n".join(values) or result.label or result.status)
            track = "" if result.track is None else f"#{result.track} "
            confidence = f" {result.confidence:.0%}" if result.label else ""
            colour = class_colour(result.label, list(result.probabilities)) if result.label else _UNCERTAIN_COLOUR
            _draw_face(picture, (x, y, x + width, y + height), f"{track}{name}{confidence}", font, colour)
    return picture


def save_picture(picture: Image.Image, path: Path, overwrite: bool = True) -> None:
    with atomic_write(path, overwrite) as file:
        picture.save(file, Image.registered_extensions()[path.suffix.lower()], quality=92, compress_level=3)


def _draw_face(picture: Image.Image, box: tuple[int, int, int, int], text: str, font_file: Path, colour: str) -> None:
    left, top, right, bottom = box
    # The text follows the face's size, between what can be read with the whole picture on screen and what fits.
    longer_side = max(picture.size)
    size = np.clip((right - left) / 7, max(13, longer_side / 90), longer_side / 20)
    lines = text.split("\n")
    longest = max(lines, key=_font(font_file, 100).getlength)
    widest, tallest = (
        100 * picture.width / _font(font_file, 100).getlength(f" {longest} "),
        picture.height / len(lines) / 3,
    )
    size = max(8, round(min(size, widest, tallest) if len(lines) > 1 else min(size, widest)))
    font, draw = _font(font_file, size), ImageDraw.Draw(picture)
    width, height = font.getlength(longest) + 0.6 * size, round(1.45 * size) * len(lines)
    x, y = max(0, min(left, picture.width - width)), top - height
    if y < 0:
        y = min(bottom, picture.height - height)
    draw.rectangle((left, top, right - 1, bottom - 1), outline=colour, width=max(2, size // 7))
    draw.rectangle((x, y, x + width, y + height), fill=colour)
    for place, line in enumerate(lines):
        draw.text((x + width / 2, y + height * (place + 0.5) / len(lines)), line, fill="white", font=font, anchor="mm")
