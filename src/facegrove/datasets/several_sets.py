"""Read several sets with one choice of options, each of which may suit only some of them."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from threading import get_ident

from facegrove._utils.options import option
from facegrove.datasets.options import Options, UnsuitedOptionError
from facegrove.datasets.table import Dataset
from facegrove.datasets.text import log, some


def read_each(paths: list[Path], options: Options, read: Callable[[Path, Options], Dataset]) -> list[Dataset]:
    """A set is read without the options that do not suit it. An option that suits no set is an error."""
    sets: list[Dataset] = []
    refusals: dict[str, dict[Path, UnsuitedOptionError]] = {}
    for path in paths:
        own = options
        while True:
            try:
                with _silent_if_unsuited():
                    sets.append(read(path, own))
                break
            except UnsuitedOptionError as error:
                refusals.setdefault(error.keyword, {})[path] = error
                without = replace(own, **{error.keyword: getattr(Options, error.keyword)})
                if without == own or len(refusals[error.keyword]) == len(paths):
                    raise
                own = without
    for keyword, refused in refusals.items():
        log.info("%s does not apply to %s.", option(keyword), some(list(refused)))
    return sets


@contextmanager
def _silent_if_unsuited() -> Iterator[None]:
    """Hold back this thread's messages, and drop those of a reading that will be done again."""
    held, thread = list[logging.LogRecord](), get_ident()

    def hold(record: logging.LogRecord) -> bool:
        if get_ident() == thread:
            held.append(record)
        return get_ident() != thread

    log.addFilter(hold)
    try:
        yield
    except UnsuitedOptionError:
        held.clear()
        raise
    finally:
        log.removeFilter(hold)
        for record in held:
            log.handle(record)
