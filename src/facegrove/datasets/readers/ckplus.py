"""CK+'s official tree: sequences from neutral to peak, and a tree of labels that name the peak frames."""

import logging
from collections import defaultdict
from pathlib import Path

from facegrove._utils.options import option
from facegrove.datasets.classes import is_standard_class, numbered_class
from facegrove.datasets.names import standard_name
from facegrove.datasets.table import Dataset, Sample
from facegrove.datasets.tabular.cells import text_lines
from facegrove.datasets.text import counted, log, report_left_out, some
from facegrove.errors import FacegroveError

LAYOUT = "CK+ official tree"
Sequences = dict[Path, dict[int, Path]]
"""Each sequence's folder, and its frames by number."""


def find_trees(images: list[Path]) -> dict[Path, list[Path]]:
    """The frames in each folder that holds CK+'s subjects. There are none if the user sorted them into classes."""
    trees: dict[Path, list[Path]] = defaultdict(list)
    for sequence, frames in _sequences(images).items():
        trees[sequence.parents[1]] += frames.values()
    return {} if any(is_standard_class(tree.name) for tree in trees) else trees


def read_ckplus(folder: Path, tree: Path, images: list[Path], neutral: bool) -> Dataset:
    sequences = _sequences(images)
    files = _label_files(tree)
    labels = dict(_peaks(files, tree, folder, sequences))
    if not labels:
        raise FacegroveError(f"No sequence in {folder} has a label.")
    frames = {frame for sequence in sequences.values() for frame in sequence.values()}
    labelled = {peak.parent for peak in labels}
    unlabelled = [sequence.relative_to(tree) for sequence in sequences if sequence not in labelled]
    report_left_out(unlabelled, "without a label", "sequence", logging.INFO)
    if neutral:
        labels |= dict.fromkeys(_first_frames(sequences, labels), "neutral")
    if unused := sum(frame.parent in labelled and frame not in labels for frame in frames):
        log.info("Left out %s: a label names only the last frame of its sequence.", counted(unused, "earlier frame"))
    root = folder if folder in tree.parents else tree
    samples = (Sample(frame.relative_to(root).as_posix(), frame, labels[frame]) for frame in sorted(labels))
    return Dataset.of(samples, LAYOUT, files=files)


def _sequences(images: list[Path]) -> Sequences:
    sequences: Sequences = defaultdict(dict)
    for image in images:
        name = standard_name(image.name)
        in_its_folder = name.frame and image.parts[-3:-1] == (name.subject, name.sequence)
        if name.frame and in_its_folder and image.stem.upper() == f"{name.subject}_{name.sequence}_{name.frame}":
            sequences[image.parent][int(name.frame)] = image
    return dict(sequences)


def _label_files(tree: Path) -> list[Path]:
    # The official archives unpack side by side, or each into a folder of its own.
    beside = [parent / name for parent in tree.parents[:2] for name in ("Emotion", "emotion", "Emotion_labels")]
    for place in (tree, *beside):
        if files := sorted(place.rglob("S*_emotion.txt")):
            return files
    raise FacegroveError(f"{tree} holds CK+'s images but not its labels. Put CK+'s folder Emotion beside it.")


def _peaks(files: list[Path], tree: Path, folder: Path, sequences: Sequences) -> list[tuple[Path, str]]:
    """Each labelled frame within `folder`. One that is missing stays, to be reported as unreadable."""
    peaks = []
    for file in files:
        name = standard_name(file.name)
        if not (name.subject and name.sequence and name.frame):
            raise FacegroveError(f"{file} names no frame: CK+'s labels are called like S005_001_00000011_emotion.txt.")
        sequence = tree / name.subject / name.sequence
        if sequence.is_relative_to(folder):
            label = numbered_class("".join(text_lines(file)).strip(), "CK+", str(file))
            expected = sequence / file.name.replace("_emotion.txt", ".png")
            peaks.append((sequences.get(sequence, {}).get(int(name.frame), expected), label))
    return peaks


def _first_frames(sequences: Sequences, labels: dict[Path, str]) -> list[Path]:
    """One neutral frame a subject: a second would be nearly the same picture."""
    by_subject = {frame.parents[1]: frame for frame, label in labels.items() if label == "neutral"}
    for sequence, frames in sequences.items():
        if 1 in frames and frames[1] not in labels:
            by_subject.setdefault(sequence.parent, frames[1])
    if not by_subject:
        raise FacegroveError(
            f"{option('neutral', True)} needs the first frames of CK+'s sequences, and this copy has none of them."
        )
    lacking = sorted({sequence.parent.name for sequence in sequences if sequence.parent not in by_subject})
    if lacking:
        log.warning("No first frame to use as neutral for %s: %s.", counted(len(lacking), "subject"), some(lacking))
    return list(by_subject.values())
