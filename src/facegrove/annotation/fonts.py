"""A font that can show a class's name, in whatever script it is written."""

import logging
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

import matplotlib
from matplotlib.ft2font import FT2Font

_USUAL_FONT = Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")


@cache
def legible(name: str) -> tuple[str, Path]:
    """The text to draw, and its font. Escapes at least tell two names apart, which empty boxes would not."""
    for path in _fonts():
        with suppress(OSError, RuntimeError):  # A font that FreeType cannot read.
            font = FT2Font(str(path))
            if font.scalable and all(font.get_char_index(ord(character)) for character in f"{name} #0123456789%"):
                return name, path
    logging.getLogger("facegrove").warning("No installed font can show %r, so it is drawn as escapes.", name)
    return ascii(name)[1:-1], _USUAL_FONT


def _fonts() -> Iterator[Path]:
    yield _USUAL_FONT
    from matplotlib.font_manager import findSystemFonts

    yield from map(Path, sorted(findSystemFonts()))
