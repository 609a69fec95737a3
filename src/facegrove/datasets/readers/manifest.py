"""A table that lists image files with their labels, votes or targets, and perhaps subjects, splits, folds and boxes."""

import logging
import os
from collections.abc import Container, Iterable
from pathlib import Path

import numpy as np

from facegrove._utils.options import option
from facegrove.datasets.names import standard_name
from facegrove.datasets.options import NoLabelsError, Options, UnsuitedOptionError
from facegrove.datasets.shares import NO_CLASSES, majority, with_votes
from facegrove.datasets.splits import canonical_split
from facegrove.datasets.table import Dataset, Sample
from facegrove.datasets.tabular.boxes import box_form, read_box
from facegrove.datasets.tabular.headings import answer_in, is_predictions
from facegrove.datasets.tabular.paths import Locator, written_path
from facegrove.datasets.tabular.repeats import listed_once
from facegrove.datasets.tabular.rows import NO_VALUE, Row, Table
from facegrove.datasets.tabular.targets import target_headings, with_values
from facegrove.datasets.tabular.vote_columns import Votes, read_vote_columns
from facegrove.datasets.text import log, report_left_out
from facegrove.errors import FacegroveError
from facegrove.faces.images import Box

LAYOUT = "manifest"
_NO_SUBJECT = (NO_VALUE - {"na", "nan"}) | {"unknown", "none"}  # NA is someone's initials, and Nan a name.


def read_manifest(table: Table, options: Options, alone: bool) -> Dataset:
    """`alone` is false where the caller reports the other files that lie among the images."""
    path = table.path
    use_targets(table, options)
    rows, votes = list(table), {}
    if not options.targets:
        votes = read_vote_columns(table, rows, options.named_classes)
        _label_by_votes(rows, votes)
    need_label = not options.targets and (options.need_labels or any(map(has_label, rows)))
    labelled = list(usable_rows(table, rows, need_label, votes))
    if is_predictions(table.header):
        labelled = _predicted_stills(table, labelled)
    if not labelled:
        if need_label and "label" not in table.columns:
            raise NoLabelsError(
                f"{path} has no label column and no votes, in columns such as votes_happy. A manifest needs the "
                f"columns path and label. To learn a column of numbers, give {option('target')}."
            )
        raise NoLabelsError(f"{path} has no row with {'both an image and a label' if need_label else 'an image'}.")
    locator, cells = Locator(path, options.images), [row.cells["path"] for row in rows if row.cells["path"]]
    # The folder that is meant for another set may hold namesakes of this one's files.
    if alone and options.among_several and options.images and os.path.isfile(path.parent / written_path(cells[0])):  # noqa: PTH113 (pathlib raises at a long name)
        raise UnsuitedOptionError(
            f"Among several sets, {option('images')} applies only to a table whose paths lead nowhere without it.",
            "images",
        )
    files = dict(zip(cells, locator.locate(cells), strict=True))
    locator.report_unlisted(list(files.values()), only_images=not alone)

    has_subjects = bool(options.subject_pattern) or any(
        subject_of(row) or standard_name(row.cells["path"]).subject for row in labelled
    )
    # Clips are often numbered afresh for each person, whose images stay together anyway.
    by_clip = "clip" in table.columns and not has_subjects and not any(row.cells.get("group") for row in labelled)
    if by_clip:
        log.info("Images that share a value of %r stay in one fold.", table.header[table.columns["clip"]])
    table.report_unused_columns(*([] if by_clip else ["clip"]), has_subjects=has_subjects)

    samples, form = [], box_form(table.columns)
    for row in labelled:
        try:
            box = read_box(row.cells, form) if form else None
        except ValueError as error:
            values = ", ".join(f"{table.header[table.columns[part]]} {row.cells[part][:20]!r}" for part in form)
            raise FacegroveError(f"{path}, line {row.line}: the box ({values}) {error}.") from None
        if by_clip:
            row.cells["group"] = row.cells["clip"]
        file = files[row.cells["path"]]
        samples.append(row_sample(path, row, locator.name(file), Path(file), box))
    if votes:
        samples = _with_votes(samples, votes, path)
    samples = with_values(samples, options.targets, path)
    return Dataset.of(listed_once(samples, path), LAYOUT, files=[path])


def use_targets(table: Table, options: Options) -> None:
    """Call this before the rows are read: a label column that is a target holds no labels."""
    table.used.update(target_headings(table.header, options.targets, table.path))
    if "label" in table.columns and table.header[table.columns["label"]] in table.used:
        del table.columns["label"]


def usable_rows(table: Table, rows: Iterable[Row], need_label: bool, voted: Container[int] = ()) -> Iterable[Row]:
    """A missing label is made blank. `voted` are the lines with votes, which need none."""
    image, others = "path" if "path" in table.columns else "pixels", []
    for row in rows:
        if not has_label(row):
            row.cells["label"] = ""
        if row.cells[image] and (row.cells["label"] or row.line in voted or not need_label):
            yield row
        else:
            others.append(f"line {row.line}")
    if need_label and "label" not in table.columns and not voted:
        return
    report_left_out(others, f"of {table.path} with no image{' or no label' * need_label}", "row")


def has_label(row: Row) -> bool:
    return row.cells["label"].lower() not in NO_VALUE - {"-"}  # + and - may be classes.


def _label_by_votes(rows: list[Row], votes: dict[int, Votes]) -> None:
    """Where the table has labels, a blank one stays blank: its author's rule found no majority."""
    has_labels = any(map(has_label, rows))
    for row in rows:
        if row.line in votes:
            label = row.cells["label"] if has_labels else majority(votes[row.line]) or ""
            row.cells["label"] = "" if answer_in(label) in NO_CLASSES else label


def _with_votes(samples: list[Sample], votes: dict[int, Votes], path: Path) -> list[Sample]:
    voted = {each.line: with_votes(each, votes[each.line]) if each.line in votes else each for each in samples}
    lines = [f"line {line}" for line, sample in voted.items() if sample is None]
    report_left_out(lines, f"of {path} voted unknown or not a face", "row", logging.INFO)
    return list(filter(None, voted.values()))


def row_sample(path: Path, row: Row, name: str, source: Path | np.ndarray, box: Box | None = None) -> Sample:
    split, fold, group = (row.cells.get(column) or None for column in ("split", "fold", "group"))
    if split and not canonical_split(split):
        raise FacegroveError(
            f"{path}, line {row.line}: the split {split!r} is not train, validation or test. "
            "If the column holds folds, call it 'fold'."
        )
    if group and group.lower() in NO_VALUE:
        group = None
    split = split and canonical_split(split)
    return Sample(
        name, source, row.cells["label"], subject_of(row), split, fold, row.line, box, group, columns=row.columns
    )


def subject_of(row: Row) -> str | None:
    subject = row.cells.get("subject", "")
    return None if subject.lower() in _NO_SUBJECT or subject in ("nan", "NaN") else subject


def _predicted_stills(table: Table, rows: list[Row]) -> list[Row]:
    frames = {row.line for row in rows if row.cells.get("frame")}
    unsure = {row.line for row in rows if row.cells["label"] == "uncertain" and "p_uncertain" not in table.header}
    for lines, why in (frames, "for frames of a video"), (unsure - frames, "whose label is uncertain"):
        report_left_out([f"line {line}" for line in sorted(lines)], f"of {table.path} {why}", "row")
    return [row for row in rows if row.line not in frames and row.line not in unsure]
