"""The study command."""

from typing import Annotated

import typer

from facegrove.cli.console import out, print_json
from facegrove.cli.dataset_options import Data, Selection, with_selection
from facegrove.cli.evaluate import PROTOCOL_HELP, Folds, Repeats, exit_if_unreadable
from facegrove.cli.imports import importing
from facegrove.cli.options import Crops, Jobs, Json, RecipeName, Scheduler, Seed, on_cluster
from facegrove.errors import FacegroveError


@with_selection
def study(
    data: Data,
    selection: Selection,
    learners: Annotated[str, typer.Option(help="Numbers of learners a layer to compare, with commas.")] = "4,8",
    recipe: RecipeName = "paper",
    protocol: Annotated[str, typer.Option(help=PROTOCOL_HELP)] = "paper",
    folds: Folds = None,
    repeats: Repeats = 10,
    crops: Crops = None,
    seed: Seed = 0,
    jobs: Jobs = -1,
    scheduler: Scheduler = None,
    as_json: Json = False,
) -> None:
    """Repeat the published study: accuracy, layers and time against the number of learners a layer."""
    with importing():
        from facegrove import evaluation
        from facegrove.report.terminal import study_text

    try:
        counts = [int(count) for count in learners.split(",")]
    except ValueError:
        raise FacegroveError(f"--learners takes whole numbers with commas, such as 4,8, not {learners!r}.") from None
    dataset = selection.load(data)
    with on_cluster(scheduler):
        results = evaluation.study(
            dataset,
            learners=counts,
            recipe=recipe,
            protocol=protocol,
            folds=folds,
            repeats=repeats,
            seed=seed,
            crops=crops,
            n_jobs=jobs,
        )
    summaries = {count: result.summary for count, result in results.items()}
    if as_json:
        print_json({"learners": summaries})
    else:
        out.print(*study_text(summaries), sep="\n", crop=False)
    exit_if_unreadable(results[counts[0]])
