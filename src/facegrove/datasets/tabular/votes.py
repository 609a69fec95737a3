"""FER+'s tables of votes, and its rule for the label."""

from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from facegrove.datasets.classes import canonical_class
from facegrove.datasets.names import standard_name
from facegrove.datasets.splits import canonical_split
from facegrove.datasets.tabular.cells import as_number, read_lines
from facegrove.datasets.tabular.headings import has_column, heading_key
from facegrove.errors import FacegroveError
from facegrove.faces.images import is_image_file

VOTED_CLASSES = ("neutral", "happy", "surprise", "sad", "anger", "disgust", "fear", "contempt")
ANSWERS = (*VOTED_CLASSES, "unknown", "not a face")
_HEADINGS = (*VOTED_CLASSES, "unknown", "nf")


@dataclass(frozen=True, slots=True)
class Votes:
    line: int
    image: str
    """Empty where FER+ dropped the image."""
    split: str | None
    counts: tuple[int, ...]
    """In the order of `ANSWERS`."""

    @property
    def majority(self) -> str | None:
        """The answer with over half of the votes, once single votes are dropped."""
        most = max(self.counts)
        is_clear = most > 1 and 2 * most > sum(count for count in self.counts if count > 1)
        return ANSWERS[self.counts.index(most)] if is_clear else None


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
        image, usage, columns = keys.index("imagename"), keys.index("usage"), list(map(keys.index, _HEADINGS))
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
        votes.append(Votes(line, cells[image], split, counts))
    return votes


def _keys(header: list[str]) -> list[str]:
    return [heading_key(canonical_class(cell[:100])).replace("notaface", "nf") for cell in header]


def _is_header(cells: list[str]) -> bool:
    return {"imagename", "usage", *_HEADINGS} <= set(_keys(cells)) and not has_column(cells, "label")


def _is_row(cells: list[str]) -> bool:
    filled = list(filter(None, cells))
    return len(filled) >= len(ANSWERS) and standard_name(filled[0]).known_as == "FER+"


def _count(cell: str) -> int | None:
    number = as_number(cell)
    return int(number) if number is not None and number >= 0 and number.is_integer() else None
