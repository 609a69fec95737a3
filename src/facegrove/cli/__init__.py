"""The command line. Each command imports its heavy libraries itself, so that --help is instant."""

import atexit
import gc
import logging
import os
import re
import sys
from contextlib import nullcontext
from typing import Annotated

import typer

from facegrove._utils.options import naming_shell_options
from facegrove.cli.analyse import analyse
from facegrove.cli.compare import compare
from facegrove.cli.console import MessageHandler, err, prepare_output, print_error, print_line
from facegrove.cli.demo import demo
from facegrove.cli.evaluate import evaluate
from facegrove.cli.inspect import inspect
from facegrove.cli.predict import predict
from facegrove.cli.serve import serve
from facegrove.cli.study import study
from facegrove.cli.train import train
from facegrove.errors import FacegroveError
from facegrove.progress import showing_progress

_OPENCV_OUT_OF_MEMORY = re.compile("Insufficient memory|bad.alloc")

app = typer.Typer(
    help="Facial expression recognition with a deep forest.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (demo, train, evaluate, compare, predict, analyse, inspect, study, serve):
    app.command()(command)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print_line(f"facegrove {version('facegrove')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    pass


def main(arguments: list[str] | None = None) -> None:
    atexit.register(gc.freeze)  # Spares a last sweep of the libraries' objects, which is slow for a short run.
    prepare_output()
    # Matplotlib and pip need a temporary folder, and a read-only container may have only this one.
    if not os.access("/tmp", os.W_OK) and os.access("/dev/shm", os.W_OK):
        os.environ.setdefault("TMPDIR", "/dev/shm")
    logger, handler = logging.getLogger("facegrove"), MessageHandler()
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        with showing_progress(err.console) if sys.stderr.isatty() else nullcontext(), naming_shell_options():
            app(arguments, prog_name="facegrove")
    except Exception as error:
        if _is_lack_of_memory(error):
            print_error("out of memory. Close other programs, or give a lower --jobs.")
        elif isinstance(error, FacegroveError | OSError):
            print_error(str(error))
        else:
            raise
        sys.exit(2)
    finally:
        logger.removeHandler(handler)


def _is_lack_of_memory(error: Exception) -> bool:
    """OpenCV has one type for all its errors."""
    is_from_opencv = type(error).__module__ == "cv2"
    return isinstance(error, MemoryError) or (is_from_opencv and bool(_OPENCV_OUT_OF_MEMORY.search(str(error))))
