"""The argument and options of every command that reads a data set, named as `load_dataset` names them."""

from pathlib import Path
from typing import Annotated

import typer

_PANEL = "Data set"

Data = Annotated[
    Path,
    typer.Argument(metavar="DATA", help="A standard set's folder, class folders, or a CSV or Excel manifest."),
]
Classes = Annotated[
    str,
    typer.Option(
        "--classes", help="all, six (the basic emotions), or names such as happy,sad.", rich_help_panel=_PANEL
    ),
]
SubjectPattern = Annotated[
    str | None,
    typer.Option(
        "--subject-pattern",
        metavar="REGEX",
        help=r"Finds the subject in a file name, as '^(\d+)_' does in 012_03.jpg.",
        rich_help_panel=_PANEL,
    ),
]
Neutral = Annotated[
    bool,
    typer.Option("--neutral", help="CK+: add a first frame of each subject as neutral.", rich_help_panel=_PANEL),
]
Intensities = Annotated[
    str | None,
    typer.Option("--intensities", help="BU-3DFE: peak (the default), all, or some of 1,2,3,4.", rich_help_panel=_PANEL),
]
Angles = Annotated[
    str | None,
    typer.Option(
        "--angles", help="KDEF: frontal (the default), all, or some of FL,HL,S,HR,FR.", rich_help_panel=_PANEL
    ),
]
Crops = Annotated[
    bool | None,
    typer.Option(
        "--crops/--photos",
        help="The images are ready-made face crops, or photos to search. By default the set's images decide.",
        show_default=False,
        rich_help_panel=_PANEL,
    ),
]
