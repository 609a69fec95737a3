"""What `inspect` prints of a data set or a model."""

from collections import defaultdict
from typing import Any

from rich.table import Table

from facegrove._utils.escaping import printable
from facegrove.cli.console import out
from facegrove.datasets.prepared import picture_kinds
from facegrove.datasets.text import counted, some

_LINES_A_LIST = 10


def _say(line: str = "") -> None:
    out.print(printable(line), soft_wrap=True)  # Paths stay whole, to be copied.


def print_fields(fields: dict[str, Any], indent: str = "") -> None:
    for name, value in fields.items():
        if isinstance(value, dict):
            _say(f"{indent}{name}:")
            print_fields(value, indent + "  ")
        else:
            items = value if isinstance(value, list | tuple) else [value]
            shown = (round(item, 4) if isinstance(item, float) else item for item in items)
            _say(f"{indent}{name}: {', '.join(map(str, shown))}")


def print_summary(summary: dict[str, Any], suggest_sheet: bool) -> None:
    known_as = summary["known_as"] or ""
    _say(f"Layout: {summary['layout']}" + ("" if known_as in summary["layout"] else f" of {known_as}"))
    kinds = picture_kinds(summary["crops"], summary["photos"])
    _say(f"Images: {summary['n']} usable of {summary['listed']}" + (f" ({kinds})" if kinds else ""))
    if summary["voted"] or summary["undecided"]:
        undecided = f", and {summary['undecided']} more with no majority, used only to train" * bool(
            summary["undecided"]
        )
        _say(f"With votes: {summary['voted']}{undecided}")
    _say(f"Subjects: {summary['subjects'] or 'no ids (see --subject-pattern and --subject-column)'}")
    if summary["groups"]:
        _say(f"Groups that stay in one fold, such as clips: {summary['groups']}")
    for name in ("sets", "splits", "folds"):
        if summary[name]:
            _say(f"{name.capitalize()}: {', '.join(f'{part} ({count})' for part, count in summary[name].items())}")
    _say()
    for table in _class_table(summary), _target_table(summary["targets"]):
        if table.rows:
            out.print(table)
            _say()
    if summary["subjects"]:
        _print_list("Images by subject:", _subject_lines(summary["counts_by_subject"]))
    for title, key in (("Unreadable", "unreadable"), ("No face", "no_face"), ("Several faces", "several_faces")):
        _print_list(f"{title}: {len(summary[key])}", [f"{image['name']}: {image['reason']}" for image in summary[key]])
    for title, key in (("Duplicates", "duplicates"), ("Near-duplicates", "near_duplicates")):
        _print_groups(title, summary[key])
    if suggest_sheet:
        _say()
        _say("To see the aligned crops on a contact sheet, add --sheet FILE.png.")


def _class_table(summary: dict[str, Any]) -> Table:
    columns = {"Images": summary["counts"], "Subjects": summary["subjects_by_class"]}
    columns = {title: counts for title, counts in columns.items() if counts}
    table = Table(box=None, pad_edge=False)
    table.add_column("Class", overflow="fold")
    for title in columns:
        table.add_column(title, justify="right")
    for name in summary["classes"]:
        table.add_row(printable(name), *(str(counts[name]) for counts in columns.values()))
    return table


def _target_table(targets: dict[str, dict[str, float]]) -> Table:
    titles = {"min": "Min", "median": "Median", "max": "Max", "mean": "Mean", "sd": "SD", "distinct": "Distinct values"}
    table = Table(box=None, pad_edge=False)
    table.add_column("Target", overflow="fold")
    for title in titles.values():
        table.add_column(title, justify="right")
    for name, statistics in targets.items():
        table.add_row(printable(name), *(f"{statistics[key]:.{6 if key == 'distinct' else 4}g}" for key in titles))
    return table


def _subject_lines(counts_by_subject: dict[str, dict[str, int]]) -> list[str]:
    by_total = defaultdict(list)
    for subject, counts in counts_by_subject.items():
        by_total[sum(counts.values())].append(subject)
    return [
        f"{counted(len(subjects), 'subject')} with {counted(total, 'image')}: {some(subjects)}"
        for total, subjects in sorted(by_total.items())
    ]


def _print_groups(title: str, groups: list[dict[str, list[str]]]) -> None:
    images = sum(len(group["names"]) for group in groups)
    lines = [
        some(group["names"]) + (f" (differ in {' and '.join(group['differ_in'])})" if group["differ_in"] else "")
        for group in sorted(groups, key=lambda group: -len(group["differ_in"]))
    ]
    _print_list(f"{title}: {images}" + (f" images in {counted(len(groups), 'group')}" if groups else ""), lines)


def _print_list(title: str, lines: list[str]) -> None:
    _say(title)
    for line in lines[:_LINES_A_LIST]:
        _say(f"  {line}")
    if len(lines) > _LINES_A_LIST:
        _say(f"  and {len(lines) - _LINES_A_LIST} more, listed by --json")
