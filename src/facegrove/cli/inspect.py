"""facegrove inspect: what a data set or a model holds."""

from collections import defaultdict
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.table import Table

from facegrove.cli.console import err, out, print_json
from facegrove.cli.dataset_options import Crops, Selection, with_selection
from facegrove.cli.imports import importing
from facegrove.cli.options import Jobs, Json, Overwrite, RecipeName
from facegrove.errors import FacegroveError
from facegrove.files import check_new_files
from facegrove.quoting import printable

_LINES_A_LIST = 10


@with_selection
def inspect(
    path: Annotated[Path, typer.Argument(metavar="DATA_OR_MODEL", help="A data set, a model file, or 'bundled'.")],
    selection: Selection,
    crops: Crops = None,
    sheet: Annotated[
        Path | None, typer.Option(metavar="FILE.png", help="Write a contact sheet of the aligned crops.")
    ] = None,
    export: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write the crops, landmarks and the recipe's features.")
    ] = None,
    recipe: RecipeName = "default",
    overwrite: Overwrite = False,
    jobs: Jobs = -1,
    as_json: Json = False,
) -> None:
    """Show a data set's layout, counts, bad files and duplicates, or what a model holds."""
    from facegrove.storage import is_model_file

    if (str(path) == "bundled" and not path.is_dir()) or is_model_file(path):
        if sheet or export:
            raise FacegroveError(f"--sheet and --export need a data set, and {path} is a model.")
        _inspect_model(path, as_json)
        return

    with importing():
        from facegrove.datasets import export as exporting
        from facegrove.datasets.duplicates import duplicate_groups
        from facegrove.datasets.prepared import prepare_dataset
        from facegrove.datasets.sheet import write_sheet
        from facegrove.datasets.summary import summarise

    if export:  # Only features need the learners' libraries.
        from facegrove.recipes import get_recipe

        settings = get_recipe(recipe)
    if sheet:
        if sheet.suffix.lower() != ".png":
            raise FacegroveError(f"The contact sheet is a PNG file: end {sheet} with .png.")
        check_new_files([sheet], overwrite)
    if export:
        if export.resolve().is_relative_to(path.resolve()):
            raise FacegroveError(f"Export to a folder outside {path}: inside it, the crops would join the data set.")
        exporting.check_export(export, overwrite)

    dataset = selection.load(path)
    faces = prepare_dataset(dataset, crops=crops, n_jobs=jobs)
    groups = duplicate_groups(faces, jobs)
    summary = summarise(faces, groups)
    if as_json:
        print_json(summary)
    else:
        _print_summary(summary, suggest_sheet=not (sheet or export))

    if not faces.dataset.samples:
        raise FacegroveError(f"No image of {path} can be used.")
    if export:
        exporting.export(
            faces, settings.features(faces.crops, faces.landmarks, jobs), groups, export, overwrite=overwrite
        )
        err.print(f"Wrote the crops, landmarks, features, index and contact sheet to {export}.")
    if sheet:
        write_sheet(faces, sheet)
        err.print(f"Wrote the contact sheet to {sheet}.")
    if summary["unreadable"]:
        raise typer.Exit(1)


def _inspect_model(path: Path, as_json: bool) -> None:
    with importing():
        from facegrove.recognizer import Recognizer

    description = Recognizer.load(str(path)).describe()
    if as_json:
        print_json(description)
    else:
        _print_fields(description)


def _say(line: str = "") -> None:
    out.print(printable(line), soft_wrap=True)  # Paths stay whole, to be copied.


def _print_fields(fields: dict[str, Any], indent: str = "") -> None:
    for name, value in fields.items():
        if isinstance(value, dict):
            _say(f"{indent}{name}:")
            _print_fields(value, indent + "  ")
        else:
            items = value if isinstance(value, list | tuple) else [value]
            shown = (round(item, 4) if isinstance(item, float) else item for item in items)
            _say(f"{indent}{name}: {', '.join(map(str, shown))}")


def _print_summary(summary: dict[str, Any], suggest_sheet: bool) -> None:
    known_as = summary["known_as"] or ""
    _say(f"Layout: {summary['layout']}" + ("" if known_as in summary["layout"] else f" of {known_as}"))
    kind = "ready-made crops" if summary["ready_made"] else "photos"
    _say(f"Images: {summary['n']} usable of {summary['listed']}, {kind}")
    _say(f"Subjects: {summary['subjects'] or 'no ids (see --subject-pattern)'}")
    for name in ("splits", "folds"):
        if summary[name]:
            _say(f"{name.capitalize()}: {', '.join(f'{part} ({count})' for part, count in summary[name].items())}")
    _say()
    out.print(_class_table(summary))
    _say()
    if summary["subjects"]:
        _print_list("Images by subject:", _subject_lines(summary["counts_by_subject"]))
    for title, key in (("Unreadable", "unreadable"), ("No face", "no_face")):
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


def _subject_lines(counts_by_subject: dict[str, dict[str, int]]) -> list[str]:
    from facegrove.datasets.text import counted, some

    by_total = defaultdict(list)
    for subject, counts in counts_by_subject.items():
        by_total[sum(counts.values())].append(subject)
    return [
        f"{counted(len(subjects), 'subject')} with {counted(total, 'image')}: {some(subjects)}"
        for total, subjects in sorted(by_total.items())
    ]


def _print_groups(title: str, groups: list[dict[str, list[str]]]) -> None:
    from facegrove.datasets.text import counted, some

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
