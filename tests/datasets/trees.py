"""Made-up data sets. Reading a layout opens no image, so most files here are empty."""

from pathlib import Path

import cv2
import numpy as np

from facegrove.datasets import Dataset


def touch(folder: Path, *names: str) -> None:
    for name in names:
        write(folder / name, "")


def write(path: Path, text: str, encoding: str = "utf-8") -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode(encoding))
    return path


def column(dataset: Dataset, name: str) -> list:
    return [getattr(sample, name) for sample in dataset.samples]


def texture(seed: int, side: int = 48) -> np.ndarray:
    """A grey picture with detail, unlike that of any other seed."""
    coarse = np.random.default_rng(seed).integers(30, 180, (16, 16), np.uint8)
    return cv2.resize(coarse, (side, side), interpolation=cv2.INTER_CUBIC)
