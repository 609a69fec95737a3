"""Finding a video's events table by its name, as BIDS does."""

from collections.abc import Iterator
from pathlib import Path

from facegrove.datasets.tabular.cells import TABLE_SUFFIXES
from facegrove.datasets.text import folded
from facegrove.errors import FacegroveError

_ROOT_MARK = "dataset_description.json"


def events_beside(video: Path) -> Path | None:
    """The nearest `*_events` table whose other name parts are all in the video's name, or in its BIDS folders'."""
    known = {*_parts(video), *(folded(part) for part in video.parts if part.startswith(("sub-", "ses-")))}
    for folder in _folders(video):
        fits = {
            table: (len(parts), table.suffix.lower() == ".tsv")
            for table in sorted(folder.glob("*[Ee][Vv][Ee][Nn][Tt][Ss].*"))
            if table.suffix.lower() in TABLE_SUFFIXES and (parts := _parts(table))[-1] == "events"
            if known.issuperset(parts[:-1])
        }
        best = [table for table, rank in fits.items() if rank == max(fits.values())]
        if len(best) > 1:
            raise FacegroveError(f"{best[0]} and {best[1].name} could each hold the events of {video.name}. Keep one.")
        if best:
            return best[0]
    return None


def _parts(file: Path) -> list[str]:
    return folded(file.stem).split("_")


def _folders(video: Path) -> Iterator[Path]:
    """Within a BIDS data set, a table in a folder above also applies."""
    root = next((depth for depth, folder in enumerate(video.parents) if (folder / _ROOT_MARK).exists()), 0)
    yield from video.parents[: root + 1]
