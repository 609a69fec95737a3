"""facegrove demo"""

from pathlib import Path
from typing import Annotated

import typer

from facegrove.cli.console import out
from facegrove.cli.imports import importing

_BAR_WIDTH = 30


def demo(
    folder: Annotated[Path, typer.Option("--out", metavar="DIR", help="Where to save the annotated picture.")] = Path(),
) -> None:
    """Label a public-domain portrait with the bundled model, and save the annotated picture."""
    with importing():
        from rich.table import Table
        from skimage.data import astronaut

        from facegrove._utils.files import check_writable
        from facegrove.annotation.drawing import annotated, save_picture
        from facegrove.faces.images import ANNOTATED_MARK
        from facegrove.recognition.recognizer import Recognizer

    target = folder / f"astronaut{ANNOTATED_MARK}.png"
    check_writable(target)
    portrait = astronaut()
    results = Recognizer.load().predict(portrait)
    for result in results:
        out.print(f"NASA's portrait of the astronaut Eileen Collins: {result.label}\n")
        table = Table("expression", "probability", box=None, pad_edge=False)
        for name, probability in sorted(result.probabilities.items(), key=lambda item: -item[1]):
            table.add_row(name, f"{probability:.2f} {'#' * round(_BAR_WIDTH * probability)}")
        out.print(table)
    save_picture(annotated(portrait, results), target)
    out.print(f"\nSaved the annotated picture as {target.absolute()}", soft_wrap=True)
    out.print("To label your own: facegrove predict PHOTO_OR_VIDEO --annotate DIR", soft_wrap=True)
