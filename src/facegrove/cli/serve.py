"""facegrove serve"""

import webbrowser
from contextlib import suppress
from pathlib import Path
from threading import Thread
from typing import Annotated

import typer

from facegrove.cli.console import err
from facegrove.cli.imports import importing
from facegrove.errors import FacegroveError


def serve(
    model: Annotated[str, typer.Option("--model", help="A model file.")] = "bundled",
    port: Annotated[int, typer.Option("--port", min=0, max=65535, help="0 takes any free port.")] = 8421,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Print the address without opening it.")] = False,
) -> None:
    """Open a local page that labels photos and the webcam."""
    try:
        with importing():
            from facegrove.web.app import create_app
            from facegrove.web.server import create_server, listen
    except ModuleNotFoundError as error:
        raise FacegroveError(
            f"The web app needs {error.name}. Install facegrove with its web extra, facegrove[web]."
        ) from error
    from facegrove import Recognizer

    with suppress(KeyboardInterrupt), listen(port) as listener:
        server = create_server(create_app(Recognizer.load(model), Path(model).name))
        address = "http://{}:{}/".format(*listener.getsockname())
        err.print(f"Serving on {address} (Ctrl-C stops it)")
        if not no_browser:
            # With some browsers, opening returns only when they quit.
            Thread(target=webbrowser.open, args=[address], daemon=True).start()
        server.run([listener])
