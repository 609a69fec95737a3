"""Options that several commands share."""

from contextlib import AbstractContextManager, nullcontext
from typing import Annotated

import typer

from facegrove.errors import FacegroveError

Jobs = Annotated[int, typer.Option("--jobs", help="Threads to use; -1 is every core.")]
Seed = Annotated[int, typer.Option("--seed", min=0, max=2**31 - 1, help="The same seed gives the same result.")]
RecipeName = Annotated[str, typer.Option("--recipe", help="default, or paper for the published configuration.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object instead of tables.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace what an earlier run wrote there.")]
Crops = Annotated[
    bool | None,
    typer.Option(
        "--crops/--photos",
        help="Take every picture on trust as a face crop, or search each as a photo. By default each decides.",
        show_default=False,
    ),
]
StartFrom = Annotated[
    str | None, typer.Option("--from", metavar="MODEL", help="Build on this model file, or on 'bundled'.")
]
Balance = Annotated[
    float | None,
    typer.Option(
        "--balance",
        show_default="the model's own",
        help="From 0, expect the classes in their training shares, to 1, expect them equally often.",
    ),
]
Scheduler = Annotated[
    str | None, typer.Option("--scheduler", metavar="ADDRESS", help="Send the work, and its data, to a Dask cluster.")
]


def on_cluster(scheduler: str | None) -> AbstractContextManager[object]:
    if scheduler is None:
        return nullcontext()
    try:
        from facegrove._utils.cluster import connected
    except ModuleNotFoundError as error:
        raise FacegroveError(
            f"--scheduler needs {error.name}. Install facegrove with its dask extra, facegrove[dask]."
        ) from error
    return connected(scheduler)
