"""The study command."""

from typing import Annotated

import typer

from facegrove.cli.console import out, print_json
from facegrove.cli.dataset_options import Angles, Classes, Crops, Data, Intensities, Neutral, SubjectPattern
from facegrove.cli.evaluate import PROTOCOL_HELP, Folds, Repeats, exit_if_unreadable
from facegrove.cli.options import Jobs, Json, RecipeName, Scheduler, Seed, on_cluster
from facegrove.errors import FacegroveError


def study(
    data: Data,
    learners: Annotated[str, typer.Option(help="Numbers of learners a layer to compare, with commas.")] = "4,8",
    recipe: RecipeName = "paper",
    protocol: Annotated[str, typer.Option(help=PROTOCOL_HELP)] = "paper",
    folds: Folds = None,
    repeats: Repeats = 10,
    classes: Classes = "all",
    subject_pattern: SubjectPattern = None,
    neutral: Neutral = False,
    intensities: Intensities = None,
    angles: Angles = None,
    crops: Crops = None,
    seed: Seed = 0,
    jobs: Jobs = -1,
    scheduler: Scheduler = None,
    as_json: Json = False,
) -> None:
    """Repeat the published study: accuracy, layers and time against the number of learners a layer."""
    from facegrove import evaluation
    from facegrove.datasets import load_dataset
    from facegrove.report.terminal import study_text

    try:
        counts = [int(count) for count in learners.split(",")]
    except ValueError:
        raise FacegroveError(f"--learners takes whole numbers with commas, such as 4,8, not {learners!r}.") from None
    dataset = load_dataset(
        data, classes=classes, subject_pattern=subject_pattern, neutral=neutral, intensities=intensities, angles=angles
    )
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
