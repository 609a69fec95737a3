"""The argument and options of every command that reads a data set, named as `load_dataset` names them."""

from collections.abc import Callable
from functools import wraps
from inspect import Signature, signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import typer

if TYPE_CHECKING:
    from facegrove.datasets import Dataset

_PANEL = "Data set"

Data = Annotated[
    Path,
    typer.Argument(metavar="DATA", help="A standard set's folder, class folders, or a CSV or Excel manifest."),
]
DataSets = Annotated[
    list[Path],
    typer.Argument(metavar="DATA...", help="One or more sets: standard sets, class folders, CSV or Excel manifests."),
]
Target = Annotated[
    str | None,
    typer.Option(
        metavar="COLUMN[,COLUMN]", help="Columns of numbers to learn, in place of classes.", rich_help_panel=_PANEL
    ),
]


class Selection(NamedTuple):
    classes: Annotated[
        str, typer.Option(help="all, six (the basic emotions), or names such as happy,sad.", rich_help_panel=_PANEL)
    ] = "all"
    subject_pattern: Annotated[
        str | None,
        typer.Option(
            metavar="REGEX",
            help=r"Finds the subject in a file name, as '^(\d+)_' does in 012_03.jpg.",
            rich_help_panel=_PANEL,
        ),
    ] = None
    subject_column: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The manifest's column that says who is shown.", rich_help_panel=_PANEL),
    ] = None
    subject_folders: Annotated[
        str | None,
        typer.Option(
            metavar="WHICH",
            help="Which folders are people: inner (happy/ann), outer (ann/happy) or none.",
            rich_help_panel=_PANEL,
        ),
    ] = None
    images: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The folder that the manifest's paths start from.", rich_help_panel=_PANEL),
    ] = None
    neutral: Annotated[
        bool,
        typer.Option("--neutral", help="CK+: add a first frame of each subject as neutral.", rich_help_panel=_PANEL),
    ] = False
    intensities: Annotated[
        str | None, typer.Option(help="BU-3DFE: peak (the default), all, or some of 1,2,3,4.", rich_help_panel=_PANEL)
    ] = None
    angles: Annotated[
        str | None,
        typer.Option(help="KDEF: frontal (the default), all, or some of FL,HL,S,HR,FR.", rich_help_panel=_PANEL),
    ] = None

    def load(self, paths: Path | list[Path], target: str | None = None, need_labels: bool = True) -> "Dataset":
        from facegrove.datasets import load_dataset

        return load_dataset(paths, target=target, need_labels=need_labels, **self._asdict())


def with_selection(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of the command's `selection` as options of its own."""

    @wraps(command)
    def run(**arguments: Any) -> None:
        selection = Selection(*map(arguments.pop, Selection._fields))
        command(selection=selection, **arguments)

    own = [parameter for parameter in signature(command).parameters.values() if parameter.name != "selection"]
    parameters = [*own, *signature(Selection).parameters.values()]
    run.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run
