"""The command line. Each command imports its heavy libraries itself, so that --help is instant."""

import atexit
import gc
import logging
import sys

import typer

from facegrove.cli.console import MessageHandler, err, prepare_output, print_error
from facegrove.cli.demo import demo
from facegrove.cli.evaluate import evaluate
from facegrove.cli.inspect import inspect
from facegrove.cli.predict import predict
from facegrove.cli.serve import serve
from facegrove.cli.study import study
from facegrove.cli.train import train
from facegrove.errors import FacegroveError
from facegrove.progress import showing_progress

app = typer.Typer(
    help="Facial expression recognition with a deep forest.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (demo, train, evaluate, predict, inspect, study, serve):
    app.command()(command)


def main(arguments: list[str] | None = None) -> None:
    atexit.register(gc.freeze)  # Spares a last sweep of the libraries' objects, which is slow for a short run.
    prepare_output()
    logger, handler = logging.getLogger("facegrove"), MessageHandler()
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        with showing_progress(err):
            app(arguments, prog_name="facegrove")
    except (FacegroveError, OSError, MemoryError) as error:
        print_error(str(error) or "out of memory")
        sys.exit(2)
    finally:
        logger.removeHandler(handler)
