"""FER+'s tables of votes."""

from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from facegrove.datasets.names import standard_name
from facegrove.datasets.shares import NO_CLASSES
from facegrove.datasets.splits import canonical_split
from facegrove.datasets.tabular.cells import as_number, read_lines
from facegrove.datasets.tabular.headings import answer_in, has_column, heading_key
from facegrove.errors import FacegroveError
from facegrove.faces.images import is_image_file

VOTED_CLASSES = ("neutral", "happy", "surprise", "sad", "anger", "disgust", "fear", "contempt")
ANSWERS = (*VOTED_CLASSES, *NO_CLASSES)


@dataclass(frozen=True, slots=True)
class Votes:
    line: int
    image: str
    """Empty where FER+ dropped the image."""
    split: str | None
    counts: dict[str, int]
    """For each of `ANSWERS`."""


def starts_votes(cells: list[str]) -> bool:
    """Whether this is the header of fer2013new.csv, or a row of a label.csv, which has no header."""
    return _is_header(cells) or _is_row(cells)


def read_votes(path: Path) -> list[Votes]:
    lines = read_lines(path, starts_votes)
    start, first = next(lines, (0, []))
    if not first:
        raise FacegroveError(f"{path} holds no votes. FER+ has rows of a file name, a box and ten counts.")
    if headed := _is_header(first):
        keys = _keys(first)
        image, usage, columns = (
            keys.index("imagename"),
            keys.index("usage"),
            [keys.index(heading_key(name)) for name in ANSWERS],
        )
    else:
        image = next(index for index, cell in enumerate(first) if cell)
        box = next((index for index, cell in enumerate(first) if cell.endswith(")")), image)
        usage, columns = None, list(range(box + 1, box + 1 + len(ANSWERS)))
        lines = chain([(start, first)], lines)
    votes = []
    for line, cells in lines:
        if headed and cells == first:
            continue
        beyond, written = any(cells[len(first) if headed else columns[-1] + 1 :]), ",".join(cells)
        cells += [""] * (len(first) + len(ANSWERS))
        counts = tuple(count for column in columns if (count := _count(cells[column])) is not None)
        if beyond or len(counts) < len(ANSWERS) or (cells[image] and not is_image_file(cells[image])):
            raise FacegroveError(
                f"{path}, line {line}: expected ten counts of votes for an image, not {written[:80]!r}."
            )
        split = None if usage is None else canonical_split(cells[usage])
        if usage is not None and not split:
            raise FacegroveError(
                f"{path}, line {line}: {cells[usage][:40]!r} is not Training, PublicTest or PrivateTest."
            )
        votes.append(Votes(line, cells[image], split, dict(zip(ANSWERS, counts, strict=True))))
    return votes


def _keys(header: list[str]) -> list[str]:
    return [heading_key(answer_in(cell[:100])) for cell in header]


def _is_header(cells: list[str]) -> bool:
    return {"imagename", "usage", *map(heading_key, ANSWERS)} <= set(_keys(cells)) and not has_column(cells, "label")


def _is_row(cells: list[str]) -> bool:
    filled = list(filter(None, cells))
    return len(filled) >= len(ANSWERS) and standard_name(filled[0]).known_as == "FER+"


def _count(cell: str) -> int | None:
    number = as_number(cell)
    return int(number) if number is not None and number >= 0 and number.is_integer() else None
