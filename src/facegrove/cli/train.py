"""facegrove train"""

from pathlib import Path
from typing import Annotated

import typer

from facegrove._utils.escaping import printable
from facegrove._utils.files import check_writable
from facegrove.cli.console import out
from facegrove.cli.dataset_options import DataSets, Selection, Target, with_selection
from facegrove.cli.imports import importing
from facegrove.cli.options import Crops, Jobs, RecipeName, Scheduler, Seed, StartFrom, on_cluster
from facegrove.errors import FacegroveError


@with_selection
def train(
    data: DataSets,
    selection: Selection,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="MODEL", help="The model file to write.")],
    recipe: RecipeName = "default",
    start_from: StartFrom = None,
    target: Target = None,
    crops: Crops = None,
    splits: Annotated[
        str, typer.Option(help="Which of the set's own splits to train on, such as train,validation.")
    ] = "train",
    balance: Annotated[
        float,
        typer.Option(help="From 0, expect the classes in their training shares, to 1, expect them equally often."),
    ] = 0.0,
    seed: Seed = 0,
    jobs: Jobs = -1,
    scheduler: Scheduler = None,
) -> None:
    """Train a model on labelled faces, or on columns of numbers."""
    with importing():
        from facegrove import Recognizer
        from facegrove._utils.model_file import is_model_file

    check_writable(output)
    if output.exists() and not is_model_file(output):
        raise FacegroveError(f"{output} exists and is not a model, so it will not be replaced.")
    recognizer = Recognizer(recipe, start_from=start_from, seed=seed, n_jobs=jobs)
    dataset = selection.load(data, target)
    with on_cluster(scheduler):
        recognizer.fit(dataset, crops=crops, splits=splits, balance=balance).save(output)
    model = recognizer.describe()
    grown = max(map(len, model["layer_scores"])) if target else len(model["layer_scores"])
    out.print(
        f"Saved {output}: {printable(', '.join(recognizer.classes_ or recognizer.targets_))}, from {model['n']} faces; "
        f"layers grown {grown}, kept {model['layers']}.",
        soft_wrap=True,
    )
    if any(image.status == "unreadable" for image in recognizer.skipped_):
        raise typer.Exit(1)
