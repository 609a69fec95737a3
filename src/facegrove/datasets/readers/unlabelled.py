"""Photos that nothing labels, whose faces can still be exported."""

from pathlib import Path

from facegrove.datasets.table import Dataset, Sample

LAYOUT = "unlabelled images"


def read_unlabelled(folder: Path, images: list[Path]) -> Dataset:
    return Dataset.of((Sample(image.relative_to(folder).as_posix(), image, "") for image in images), LAYOUT)
