"""Options that several commands share."""

from typing import Annotated

import typer

Jobs = Annotated[int, typer.Option("--jobs", help="Threads to use; -1 is every core.")]
Seed = Annotated[int, typer.Option("--seed", min=0, max=2**31 - 1, help="The same seed gives the same result.")]
RecipeName = Annotated[str, typer.Option("--recipe", help="default, or paper for the published configuration.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object instead of tables.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace what an earlier run wrote there.")]
