"""Write a prepared data set in forms that other tools read."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from PIL import Image

from facegrove._utils.escaping import csv_text
from facegrove._utils.files import check_new_files, check_not_inputs, claimed, replacing
from facegrove.datasets.prepared import PreparedDataset, input_files
from facegrove.datasets.sheet import contact_sheet
from facegrove.datasets.text import folded
from facegrove.errors import FacegroveError
from facegrove.progress import track

_FILES = ("crops.npy", "landmarks.npy", "features.npy", "contact_sheet.png", "index.csv")
# Crops are numbered, not named after their files: no name in a manifest can then lead outside the folder.
_CROP_NAME, _CROP_NAMES = "crops/{:07d}.png", f"crops/{'[0-9]' * 7}.png"


def check_export(folder: Path, overwrite: bool, inputs: Iterable[Path]) -> None:
    if (folder / "crops").is_symlink():
        raise FacegroveError(f"{folder / 'crops'} is a link, which would lead the crops outside {folder}.")
    check_not_inputs(_exported_files(folder), inputs)
    a_crop = next(folder.glob(_CROP_NAMES), folder / _CROP_NAME.format(0))
    check_new_files([*(folder / name for name in _FILES), a_crop], overwrite)


def export(
    prepared: PreparedDataset, features: np.ndarray, groups: np.ndarray, folder: Path, *, overwrite: bool = False
) -> None:
    """Row i of each array, and of the index, is the same face. `groups` is the set's `duplicate_groups`."""
    with claimed(folder):
        check_export(folder, overwrite, input_files(prepared.dataset))
        with replacing(folder, _exported_files(folder)) as new:
            crops_file, landmarks_file, features_file, sheet_file, index_file = (new / name for name in _FILES)
            (new / "crops").mkdir()
            for row, crop in enumerate(track(prepared.crops, "Writing crops")):
                Image.fromarray(crop).save(new / _CROP_NAME.format(row), compress_level=1)
            np.save(crops_file, prepared.crops)
            np.save(landmarks_file, prepared.landmarks)
            np.save(features_file, features)
            contact_sheet(prepared).save(sheet_file)
            index_file.write_bytes(_index(prepared, groups).encode("utf-8-sig", "backslashreplace"))


def _exported_files(folder: Path) -> list[Path]:
    return [*(folder / name for name in _FILES), *folder.glob(_CROP_NAMES)]


def _index(prepared: PreparedDataset, groups: np.ndarray) -> str:
    """The columns make the index a manifest of the exported crops."""
    dataset = prepared.dataset
    samples, rows = dataset.samples, range(len(dataset))
    columns: dict[str, Iterable[object]] = {
        "row": rows,
        "path": map(_CROP_NAME.format, rows),
        "label": ("" if sample.undecided else sample.label for sample in samples),
        "subject": (sample.subject for sample in samples),
        "split": (sample.split for sample in samples),
        "fold": (sample.fold for sample in samples),
        "duplicate_group": groups,
        "source": (sample.name for sample in samples),
        "fold_group": (sample.group for sample in samples),
    }
    if prepared.shares is not None:
        for name in dataset.classes:
            columns[f"share_{name}"] = [sample.shares and sample.shares.get(name, 0) for sample in samples]
    for place, name in enumerate(dataset.targets):
        columns[folded(name) if folded(name) in columns else name] = [sample.values[place] for sample in samples]
    return csv_text([columns, *zip(*columns.values(), strict=True)])
