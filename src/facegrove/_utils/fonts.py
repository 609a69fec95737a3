"""A font that can show a class's name, in whatever script it is written."""

import logging
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path


@cache
def legible(name: str) -> tuple[str, Path]:
    """The text to draw, and its font. Escapes at least tell two names apart, which empty boxes would not."""
    from matplotlib.ft2font import FT2Font

    needed = set(f"{name} #0123456789%") - {"\n"}
    for path in _fonts():
        with suppress(OSError, RuntimeError):  # A font that FreeType cannot read.
            font = FT2Font(str(path))
            if font.scalable and all(font.get_char_index(ord(character)) for character in needed):
                return name, path
    logging.getLogger("facegrove").warning("No installed font can show %r, so it is drawn as escapes.", name)
    return "\n".join(ascii(line)[1:-1] for line in name.split("\n")), next(_fonts())


def _fonts() -> Iterator[Path]:
    from matplotlib import get_data_path

    yield Path(get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")
    from matplotlib.font_manager import findSystemFonts

    yield from map(Path, sorted(findSystemFonts()))
