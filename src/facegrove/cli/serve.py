"""facegrove serve"""

import webbrowser
from contextlib import ExitStack, suppress
from pathlib import Path
from threading import Thread
from typing import Annotated

import typer

from facegrove._utils.escaping import printable
from facegrove.cli.console import err
from facegrove.cli.imports import importing
from facegrove.errors import FacegroveError


def serve(
    folder: Annotated[
        Path | None,
        typer.Argument(help="A folder of photos to label, or its manifest. Without one, nothing is stored."),
    ] = None,
    model: Annotated[str, typer.Option("--model", help="A model file, which teaching also starts from.")] = "bundled",
    subject_pattern: Annotated[
        str | None,
        typer.Option("--subject-pattern", help="A regular expression that fills in who is shown from each file name."),
    ] = None,
    port: Annotated[int, typer.Option("--port", min=0, max=65535, help="0 takes any free port.")] = 8421,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Print the address without opening it.")] = False,
) -> None:
    """Open a local page that labels photos and the webcam, or on which you label a folder and teach a model."""
    if folder is None and subject_pattern is not None:
        raise FacegroveError("--subject-pattern needs a folder to label.")
    try:
        with importing():
            from facegrove.web.app import create_app
            from facegrove.web.server import create_server, listen
    except ModuleNotFoundError as error:
        raise FacegroveError(
            f"The web app needs {error.name}. Install facegrove with its web extra, facegrove[web]."
        ) from error
    from facegrove import Recognizer
    from facegrove.labelling.learner import Learner
    from facegrove.labelling.session import open_session
    from facegrove.recipes import get_recipe

    with suppress(KeyboardInterrupt), listen(port) as listener, ExitStack() as stack:
        recognizer, session = Recognizer.load(model), None
        if folder is not None:
            learner = Learner(get_recipe("default").starting_from(recognizer.model_))
            session = stack.enter_context(open_session(folder, learner, subject_pattern))
        server = create_server(create_app(recognizer, Path(model).name, session))
        address = "http://{}:{}/".format(*listener.getsockname())
        err.print(f"Serving on {address} (Ctrl-C stops it)")
        if session:
            err.print(printable(f"Labels are saved in {session.manifest.path}"))
        if not no_browser:
            # With some browsers, opening returns only when they quit.
            Thread(target=webbrowser.open, args=[address], daemon=True).start()
        server.run([listener])
