"""Write a prepared data set in forms that other tools read."""

from pathlib import Path

import numpy as np
from PIL import Image

from facegrove.datasets.prepared import PreparedDataset
from facegrove.datasets.sheet import write_sheet
from facegrove.errors import FacegroveError
from facegrove.files import atomic_write, check_new_files
from facegrove.progress import track
from facegrove.quoting import csv_text

_FILES = ("crops.npy", "landmarks.npy", "features.npy", "contact_sheet.png", "index.csv")
# Crops are numbered, not named after their files: no name in a manifest can then lead outside the folder.
_CROP_NAME, _CROP_NAMES = "crops/{:07d}.png", f"crops/{'[0-9]' * 7}.png"


def check_export(folder: Path, overwrite: bool) -> None:
    if (folder / "crops").is_symlink():
        raise FacegroveError(f"{folder / 'crops'} is a link, which would lead the crops outside {folder}.")
    a_crop = next(folder.glob(_CROP_NAMES), folder / _CROP_NAME.format(0))
    check_new_files([*(folder / name for name in _FILES), a_crop], overwrite)


def export(
    prepared: PreparedDataset, features: np.ndarray, groups: np.ndarray, folder: Path, *, overwrite: bool = False
) -> None:
    """Row i of each array, and of the index, is the same face. `groups` is the set's `duplicate_groups`."""
    check_export(folder, overwrite)
    crops_file, landmarks_file, features_file, sheet_file, index_file = (folder / name for name in _FILES)
    try:
        # The index goes first and comes back last, so an export that was cut short cannot pass for a whole one.
        for old in (index_file, *folder.glob(_CROP_NAMES)):
            old.unlink(missing_ok=True)
        (folder / "crops").mkdir(parents=True, exist_ok=True)
        for row, crop in enumerate(track(prepared.crops, "Writing crops")):
            Image.fromarray(crop).save(folder / _CROP_NAME.format(row), compress_level=1)
    except OSError as error:
        raise FacegroveError(f"Cannot write to {folder}: {error.strerror or error}.") from error
    for path, array in {
        crops_file: prepared.crops,
        landmarks_file: prepared.landmarks,
        features_file: features,
    }.items():
        with atomic_write(path) as file:
            np.save(file, array, allow_pickle=False)
    write_sheet(prepared, sheet_file)
    with atomic_write(index_file) as file:
        file.write(_index(prepared, groups).encode("utf-8-sig", "backslashreplace"))


def _index(prepared: PreparedDataset, groups: np.ndarray) -> str:
    """The columns make the index a manifest of the exported crops."""
    rows = (
        (row, _CROP_NAME.format(row), sample.label, sample.subject, sample.split, sample.fold, group, sample.name)
        for row, (sample, group) in enumerate(zip(prepared.dataset.samples, groups, strict=True))
    )
    return csv_text([("row", "path", "label", "subject", "split", "fold", "duplicate_group", "source"), *rows])
