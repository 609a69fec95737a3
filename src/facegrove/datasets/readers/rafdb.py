"""RAF-DB: a list of file names and class numbers, beside folders of aligned and original images."""

from pathlib import Path

from facegrove.datasets.classes import numbered_class
from facegrove.datasets.splits import canonical_split
from facegrove.datasets.table import Dataset, Sample
from facegrove.datasets.tabular.cells import text_lines
from facegrove.datasets.tabular.repeats import listed_once
from facegrove.datasets.text import report_left_out
from facegrove.errors import FacegroveError
from facegrove.faces.images import image_files

LIST_NAME = "list_patition_label.txt"  # So spelled in RAF-DB.


def find_lists(folder: Path, files: list[Path]) -> list[Path]:
    """RAF-DB's lists, from a set's root, from above it or from one of its image folders."""
    roots = [place.parent for place in (folder, *folder.parents[:1]) if place.name == "Image"]
    above = [path for root in roots if (path := root / "EmoLabel" / LIST_NAME).is_file()]
    return above + [file for file in files if file.name == LIST_NAME and file.parent.name == "EmoLabel"]


def read_rafdb(listing: Path, folder: Path) -> Dataset:
    """The aligned images, unless `folder` holds only the originals."""
    root = listing.parents[1]
    images = [image for image in image_files(folder) if image.is_relative_to(root)]
    aligned = [image for image in images if image.stem.endswith("_aligned")]
    if not images:
        raise FacegroveError(
            f"{root} holds RAF-DB's labels but no images. Unpack aligned.zip or original.zip in Image."
        )
    unlisted = {image.stem.removesuffix("_aligned"): image for image in aligned or images}
    by_stem, example = dict(unlisted), (aligned or images)[0]

    samples = []
    for line, words in enumerate(map(str.split, text_lines(listing)), start=1):
        if not words:
            continue
        where = f"{listing}, line {line}"
        split = canonical_split(words[0].partition("_")[0])
        if len(words) != 2 or not split:
            raise FacegroveError(f"{where}: expected a line like 'train_00001.jpg 5', not {' '.join(words)[:60]!r}.")
        stem = Path(words[0]).stem.removesuffix("_aligned")
        image = by_stem.get(stem) or example.with_stem(f"{stem}_aligned" if aligned else stem)
        unlisted.pop(stem, None)
        label = numbered_class(words[1], "RAF-DB", where)
        samples.append(Sample(image.relative_to(root).as_posix(), image, label, split=split, line=line))
    if not samples:
        raise FacegroveError(f"{listing} is empty.")
    report_left_out([image.name for image in unlisted.values()], f"not in {listing}")
    layout = f"RAF-DB, {'aligned' if aligned else 'original'} images"
    return Dataset.of(listed_once(samples, listing), layout, "RAF-DB", [listing])
