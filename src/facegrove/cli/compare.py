"""The compare command."""

from pathlib import Path
from typing import Annotated

import typer

from facegrove.cli.console import out, print_json
from facegrove.cli.imports import importing
from facegrove.cli.options import Json


def compare(
    run_a: Annotated[Path, typer.Argument(metavar="RUN_A", help="A folder that evaluate --out wrote.")],
    run_b: Annotated[Path, typer.Argument(metavar="RUN_B", help="Another, of the same faces.")],
    as_json: Json = False,
) -> None:
    """Compare two evaluations face by face: B's accuracy minus A's, and the faces that changed."""
    with importing():
        from facegrove import evaluation
        from facegrove.report.terminal import comparison_text

    summary = evaluation.compare(run_a, run_b).summary
    if as_json:
        print_json(summary)
    else:
        out.print(*comparison_text(summary), sep="\n", crop=False)
