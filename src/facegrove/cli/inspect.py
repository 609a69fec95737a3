"""facegrove inspect: what a data set or a model holds."""

from pathlib import Path
from typing import Annotated

import typer

from facegrove._utils.files import check_new_files, check_not_inputs
from facegrove.cli.console import err, print_json
from facegrove.cli.dataset_options import Selection, Target, with_selection
from facegrove.cli.imports import importing
from facegrove.cli.options import Crops, Jobs, Json, Overwrite, RecipeName
from facegrove.errors import FacegroveError


@with_selection
def inspect(
    paths: Annotated[
        list[Path],
        typer.Argument(metavar="DATA_OR_MODEL...", help="One or more data sets, a model file, or 'bundled'."),
    ],
    selection: Selection,
    target: Target = None,
    crops: Crops = None,
    sheet: Annotated[
        Path | None, typer.Option(metavar="FILE.png", help="Write a contact sheet of the aligned crops.")
    ] = None,
    export: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Write the crops, landmarks and the recipe's features. Needs no labels."),
    ] = None,
    recipe: RecipeName = "default",
    overwrite: Overwrite = False,
    jobs: Jobs = -1,
    as_json: Json = False,
) -> None:
    """Show a data set's layout, counts, bad files and duplicates, or what a model holds."""
    from facegrove._utils.model_file import is_model_file

    if models := [path for path in paths if (str(path) == "bundled" and not path.is_dir()) or is_model_file(path)]:
        if sheet or export or target:
            raise FacegroveError(f"--sheet, --export and --target need a data set, and {models[0]} is a model.")
        if len(paths) > 1:
            raise FacegroveError(f"{models[0]} is a model. Inspect it by itself.")
        _inspect_model(models[0], as_json)
        return

    with importing():
        from facegrove.cli.contents import print_summary
        from facegrove.datasets import export as exporting
        from facegrove.datasets.duplicates import duplicate_groups
        from facegrove.datasets.prepared import input_files, prepare_dataset
        from facegrove.datasets.sheet import write_sheet
        from facegrove.datasets.summary import summarise
        from facegrove.datasets.text import some

    if export or recipe != "default":  # Otherwise the learners' libraries are not needed.
        with importing():
            from facegrove.features.reading import read_features
            from facegrove.recipes import get_recipe

        settings = get_recipe(recipe)
    if sheet and sheet.suffix.lower() != ".png":
        raise FacegroveError(f"The contact sheet is a PNG file: end {sheet} with .png.")
    for path in paths:
        if export and export.resolve().is_relative_to(path.resolve()):
            raise FacegroveError(f"Export to a folder outside {path}: inside it, the crops would join the data set.")

    dataset = selection.load(paths, target, need_labels=not export).with_undecided()
    if sheet:
        check_not_inputs([sheet], input_files(dataset))
        check_new_files([sheet], overwrite)
    if export:
        exporting.check_export(export, overwrite, input_files(dataset))
    faces = prepare_dataset(dataset, crops=crops, n_jobs=jobs)
    groups = duplicate_groups(faces, jobs)
    summary = summarise(faces, groups)
    if as_json:
        print_json(summary)
    else:
        print_summary(summary, suggest_sheet=not (sheet or export))

    if not faces.dataset.samples:
        raise FacegroveError(f"No image of {some(paths)} can be used.")
    if export:
        [features] = read_features(settings.sources[:1], faces.crops, faces.landmarks, jobs).values()
        exporting.export(faces, features, groups, export, overwrite=overwrite)
        err.print(f"Wrote the crops, landmarks, features, index and contact sheet to {export}.")
    if sheet:
        write_sheet(faces, sheet, overwrite)
        err.print(f"Wrote the contact sheet to {sheet}.")
    if summary["unreadable"]:
        raise typer.Exit(1)


def _inspect_model(path: Path, as_json: bool) -> None:
    with importing():
        from facegrove.cli.contents import print_fields
        from facegrove.recognition.recognizer import Recognizer

    description = Recognizer.load(str(path)).describe()
    if as_json:
        print_json(description)
    else:
        print_fields(description)
