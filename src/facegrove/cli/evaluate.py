"""The evaluate command."""

import shlex
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from facegrove.cli.console import err, out, print_json
from facegrove.cli.dataset_options import DataSets, Selection, Target, with_selection
from facegrove.cli.imports import importing
from facegrove.cli.options import Balance, Crops, Jobs, Json, Overwrite, RecipeName, Scheduler, Seed, on_cluster

if TYPE_CHECKING:
    from facegrove.datasets import Dataset
    from facegrove.evaluation.base_result import BaseEvaluation

PROTOCOL_HELP = (
    "subject (folds that share no subject), loso (leave one subject out), paper (a random 80/20 split), "
    "given (the set's own split) or fold (the manifest's fold column)."
)
Folds = Annotated[int | None, typer.Option("--folds", min=2, show_default="10", help="Folds of the subject protocol.")]
Repeats = Annotated[
    int, typer.Option("--repeats", min=1, help="Run the protocol this often, with seeds from --seed up.")
]


@with_selection
def evaluate(
    context: typer.Context,
    data: DataSets,
    selection: Selection,
    test: Annotated[
        list[Path] | None, typer.Option(metavar="DATA", help="Train on DATA... and score this other set.")
    ] = None,
    target: Target = None,
    recipe: RecipeName = "default",
    protocol: Annotated[
        str | None, typer.Option(show_default="given where no subject crosses it, else subject", help=PROTOCOL_HELP)
    ] = None,
    folds: Folds = None,
    repeats: Repeats = 1,
    baselines: Annotated[
        str,
        typer.Option(help="default (HOG with a linear SVM, and logistic regression), all or none. Targets get ridge."),
    ] = "default",
    by: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="Break the scores down by a manifest's column. Give it once for each."),
    ] = None,
    model: Annotated[str | None, typer.Option(help="Score this model file, or 'bundled', and train nothing.")] = None,
    balance: Balance = None,
    start_from: Annotated[
        str | None,
        typer.Option("--from", metavar="MODEL", help="Start each fold's training from this model, or 'bundled'."),
    ] = None,
    folder: Annotated[Path | None, typer.Option("--out", help="Write a report into this folder.")] = None,
    no_faces: Annotated[bool, typer.Option("--no-faces", help="Leave pictures of people out of the report.")] = False,
    overwrite: Overwrite = False,
    crops: Crops = None,
    seed: Seed = 0,
    jobs: Jobs = -1,
    scheduler: Scheduler = None,
    as_json: Json = False,
) -> None:
    """Measure accuracy on labelled sets, or agreement with columns of numbers, beside baselines on the same folds."""
    from facegrove._utils.parallel import thread_count
    from facegrove._utils.processes import start_worker

    if not (model or scheduler) and thread_count(jobs) > 1:
        start_worker("facegrove.evaluation")  # It imports while this process does.
    with importing():
        from facegrove import evaluation
        from facegrove.report.folder import check_report_spares, reserved_for_report, write_report
        from facegrove.report.terminal import evaluation_text

    with reserved_for_report(folder, overwrite) if folder else nullcontext(), on_cluster(scheduler):
        # Together, so that an option need suit only one of them.
        dataset = selection.load([*data, *(test or ())], target)
        if folder:
            check_report_spares(dataset, folder)
        training, test_set = _divided(dataset, len(data)) if test else (dataset, None)
        result = evaluation.evaluate(
            training,
            test=test_set,
            recipe=recipe,
            protocol=protocol,
            folds=folds,
            repeats=repeats,
            baselines=baselines,
            by=by or (),
            model=model,
            balance=balance,
            start_from=start_from,
            seed=seed,
            crops=crops,
            n_jobs=jobs,
        )
        command = _command_line(context)
        if as_json:
            print_json(result.summary | {"command": command})
        else:
            out.print(*evaluation_text(result.summary), sep="\n", crop=False)
        if folder:
            page = write_report(result, folder, command=command, faces=not no_faces, overwrite=overwrite)
            err.print(f"Wrote {page}")
    exit_if_unreadable(result)


def _divided(dataset: "Dataset", count: int) -> tuple["Dataset", "Dataset"]:
    """The first `count` of the sets that were combined, and the others."""
    first, samples = list(dataset.paths)[:count], dataset.with_undecided().samples
    return (
        dataset.with_samples(each for each in samples if each.set_name in first).without_undecided(),
        dataset.with_samples(each for each in samples if each.set_name not in first).without_undecided(),
    )


def exit_if_unreadable(result: "BaseEvaluation") -> None:
    if any(image.status == "unreadable" for image in result.plan.faces.skipped):
        raise typer.Exit(1)


def _command_line(context: typer.Context) -> str:
    """The command that gives the same scores, quoted for a POSIX shell. It writes no report, so it replaces none."""
    paths = map(str, context.params["data"])
    words = ["facegrove", "evaluate", *(f"./{path}" if path.startswith("-") else path for path in paths)]
    for option in context.command.params:
        value = context.params[str(option.name)]
        if option.name in ("data", "folder", "no_faces", "overwrite", "jobs", "scheduler", "as_json"):
            continue
        if value == option.default and option.name != "seed":
            continue
        if isinstance(value, bool):
            words.append((option.opts if value else option.secondary_opts)[0])
        else:
            for each in value if isinstance(value, list | tuple) else [value]:
                words += [option.opts[0], str(each)]
    return shlex.join(words)
