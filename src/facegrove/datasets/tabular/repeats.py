"""Files that a table lists more than once."""

from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

from facegrove.datasets.classes import class_key
from facegrove.datasets.table import Sample
from facegrove.datasets.tabular.boxes import same_face
from facegrove.datasets.text import counted, log, report_left_out, some, spelling_key
from facegrove.errors import FacegroveError

_COLUMNS = ("label", "subject", "split", "fold", "group")


def listed_once(samples: list[Sample], path: Path) -> list[Sample]:
    """One sample for each face. A face whose rows disagree is left out, since either row may be the wrong one."""
    counts = Counter(sample.name for sample in samples)
    by_file = defaultdict(list)
    for sample in samples:
        if counts[sample.name] > 1:
            by_file[sample.name].append(sample)

    kept, repeats, disputes = {}, [], []
    for name, listed in by_file.items():
        faces, unboxed = _by_face(listed)
        report_left_out(
            [f"line {row.line}" for row in unboxed], f"of {path} with no box to choose a face of {name}", "row"
        )
        for number, (first, *others) in enumerate(faces, start=1):
            if dispute := _dispute([first, *others]):
                disputes.append(dispute)
                continue
            repeats += [f"line {other.line}" for other in others]
            cells = {
                column: next(filter(None, (getattr(row, column) for row in (first, *others))), getattr(first, column))
                for column in (*_COLUMNS, "box")
            }
            kept[first.line] = replace(first, name=name if number == 1 else f"{name}#{number}", **cells)
    once = [kept.get(sample.line, sample) for sample in samples if counts[sample.name] == 1 or sample.line in kept]
    if len(disputes) > len(once):
        raise FacegroveError(f"{path}: the rows disagree about most images: {some(disputes, 3)}. Keep one row a face.")
    if disputes:
        log.warning(
            "Left out %s whose rows in %s disagree: %s.", counted(len(disputes), "image"), path, some(disputes, 20)
        )
    report_left_out(repeats, f"of {path}", "repeated row")
    return once


def _by_face(listed: list[Sample]) -> tuple[list[list[Sample]], list[Sample]]:
    """One file's rows for each face, and the rows that do not say which of several faces they mean."""
    faces: list[list[Sample]] = []
    for sample in listed:
        if sample.box:
            same = (rows for rows in faces if rows[0].box and same_face(rows[0].box, sample.box))
            if (rows := next(same, None)) is None:
                faces.append(rows := [])
            rows.append(sample)
    return ([listed], []) if len(faces) < 2 else (faces, [sample for sample in listed if not sample.box])


def _dispute(rows: list[Sample]) -> str | None:
    for column in _COLUMNS:
        key = class_key if column == "label" else spelling_key
        values = {key(value): f"{value!r} on line {row.line}" for row in rows if (value := getattr(row, column))}
        if len(values) > 1:
            return f"{rows[0].name} (the {column} is {' and '.join(list(values.values())[:2])})"
    for row in rows[1:]:
        if (row.shares, row.values) != (rows[0].shares, rows[0].values):
            return f"{row.name} (the {'values' if row.values else 'votes'} on lines {rows[0].line} and {row.line})"
    return None
