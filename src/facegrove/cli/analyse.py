"""facegrove analyse"""

import os
from pathlib import Path
from typing import Annotated

import typer

from facegrove._utils.escaping import printable
from facegrove.cli.console import print_line
from facegrove.cli.imports import importing
from facegrove.cli.options import Balance, Jobs, Scheduler, on_cluster


def analyse(
    videos: Annotated[list[Path], typer.Argument(metavar="VIDEO...", help="Videos, or folders of them.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the tables go. A later run there resumes.")],
    events: Annotated[
        Path | None,
        typer.Option(
            metavar="TABLE",
            show_default="each video's *_events.tsv",
            help="The trials: onset and duration in seconds, trial_type, and file if there are several recordings.",
        ),
    ] = None,
    baseline: Annotated[
        str | None, typer.Option(metavar="TRIAL_TYPE", help="Add each trial's change from these trials.")
    ] = None,
    model: Annotated[str, typer.Option("--model", help="A model file.")] = "bundled",
    balance: Balance = None,
    every: Annotated[float, typer.Option(metavar="SECONDS", help="Label one frame in this long.")] = 0.0,
    if_unsure: Annotated[
        str | None,
        typer.Option(
            metavar="WHO",
            help="Where the participant cannot be told, follow the left, right, larger or longer-seen face (longer), "
            "or take faces that never meet for one person (same).",
        ),
    ] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace files there that no analysis wrote.")] = False,
    jobs: Jobs = -1,
    scheduler: Scheduler = None,
) -> None:
    """Turn recordings into tables of frames, trials and conditions."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # As in predict.
    with importing():
        from facegrove.analysis import run
        from facegrove.datasets.text import counted

    with on_cluster(scheduler):
        analysis = run.analyse(
            videos,
            out,
            events=events,
            baseline=baseline,
            model=model,
            balance=balance,
            every=every,
            if_unsure=if_unsure,
            overwrite=overwrite,
            n_jobs=jobs,
        )
    for row in analysis.recordings:
        facts = f"{row['seconds']:.1f} s, {row['usable']:.0%} usable, {counted(row['trials'], 'trial')}"
        print_line(printable(f"{row['file']}: {facts}"))
    if not analysis.trials:
        print_line("No events were found, so there is no table of trials. Name theirs with --events.")
    print_line(printable(f"Wrote the tables and {out / run.PAGE}."))
    if analysis.incomplete:
        raise typer.Exit(1)
