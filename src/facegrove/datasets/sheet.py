"""A contact sheet of aligned crops by class, to check labels and alignment by eye."""

import math
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from facegrove._utils.files import atomic_write
from facegrove._utils.fonts import legible
from facegrove.datasets.prepared import PreparedDataset
from facegrove.datasets.text import counted, log

_TILE, _STEP, _HEADING, _MARGIN = 64, 66, 30, 10
_COLUMNS, _MAX_ROWS, _MAX_ROWS_A_CLASS = 18, 48, 5


def contact_sheet(prepared: PreparedDataset) -> Image.Image:
    """A large class shows an even sample of its images, so that the sheet stays small for any set."""
    classes = prepared.dataset.classes[:_MAX_ROWS]
    if len(classes) < len(prepared.dataset.classes):
        log.warning(
            "The contact sheet shows only the first %d of %d classes.", _MAX_ROWS, len(prepared.dataset.classes)
        )
    labels = np.where(prepared.undecided, -1, prepared.labels)
    members = [(name, np.flatnonzero(labels == label)) for label, name in (*enumerate(classes), (-1, "No label"))]
    members = [(name, indexes) for name, indexes in members if len(indexes)]
    room = _COLUMNS * np.clip(_MAX_ROWS // len(members), 1, _MAX_ROWS_A_CLASS)
    panels = [np.asarray(_panel(prepared.crops, name, indexes, room)) for name, indexes in members]
    return Image.fromarray(np.pad(np.vstack(panels), _MARGIN, constant_values=255))


def write_sheet(prepared: PreparedDataset, path: Path, overwrite: bool) -> None:
    with atomic_write(path, overwrite) as file:
        contact_sheet(prepared).save(file, "PNG")


def _panel(crops: np.ndarray, name: str, members: np.ndarray, room: int) -> Image.Image:
    shown = members[np.linspace(0, len(members) - 1, min(len(members), room)).round().astype(int)]
    panel = Image.new("L", (_COLUMNS * _STEP, _HEADING + math.ceil(len(shown) / _COLUMNS) * _STEP), 255)
    share = f"{len(shown)} of " if len(shown) < len(members) else ""
    heading, font_file = legible(f"{name}: {share}{counted(len(members), 'image')}")
    font = ImageFont.truetype(font_file, 16)
    ImageDraw.Draw(panel).text((0, _HEADING - 7), heading, fill=0, font=font, anchor="ls")
    for place, index in enumerate(shown):
        row, column = divmod(place, _COLUMNS)
        tile = Image.fromarray(crops[index]).resize((_TILE, _TILE), Image.Resampling.BOX)
        panel.paste(tile, (column * _STEP, _HEADING + row * _STEP))
    return panel
