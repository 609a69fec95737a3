"""The box that says which face a row means."""

import re

from facegrove.datasets.tabular.cells import as_number
from facegrove.datasets.tabular.headings import BOX_FORMS
from facegrove.datasets.tabular.rows import NO_VALUE
from facegrove.faces.images import Box


def box_form(columns: dict[str, int]) -> tuple[str, ...]:
    return next((form for form in BOX_FORMS if all(part in columns for part in form)), ())


def read_box(cells: dict[str, str], form: tuple[str, ...]) -> Box | None:
    """x, y, width and height, or None if the cells are blank. A ValueError says what is wrong with any other."""
    texts = [cells[part] for part in form]
    numbers = [number for text in texts if (number := as_number(text)) is not None]
    if len(numbers) < 4:
        if all(text.lower() in NO_VALUE or text == "None" for text in texts):
            return None
        raise ValueError("needs four numbers, or four blank cells")
    for mark in ",.":
        marked = [text for text in texts if mark in text]
        if marked and all(re.fullmatch(r"[1-9][.,]\d{3}", text) for text in marked):
            raise ValueError("may have decimals or thousands. Write it without thousands separators")
    x, y, width, height = numbers
    if "right" in form:
        width, height = width - x, height - y
    if "centre x" in form:
        x, y = x - width / 2, y - height / 2
    if width <= 0 or height <= 0:
        raise ValueError("has no width or no height. Leave the cells blank where there is no box")
    if min(width, height) < 2:
        raise ValueError("seems to be in fractions of the picture. Give it in pixels")
    return x, y, width, height


def same_face(first: Box, second: Box) -> bool:
    """Whether two boxes share more than half of the area that they cover."""
    shared = 1.0
    for axis in 0, 1:
        end = min(box[axis] + box[axis + 2] for box in (first, second))
        shared *= max(0, end - max(first[axis], second[axis]))
    return 2 * shared > first[2] * first[3] + second[2] * second[3] - shared
