"""Give numbered classes their names, choose among the classes, and refuse labels that are no classes."""

from collections import Counter
from itertools import permutations
from pathlib import Path

from facegrove._utils.options import option
from facegrove.datasets.classes import CLASS_NUMBERS, canonical_class, chosen_classes, class_key, is_standard_class
from facegrove.datasets.options import NoLabelsError, Options
from facegrove.datasets.shares import among_classes
from facegrove.datasets.table import Dataset
from facegrove.datasets.tabular.cells import as_number
from facegrove.datasets.text import counted, log, some, spelling_key
from facegrove.errors import FacegroveError
from facegrove.faces.images import is_image_file

# Copies of these two sets keep their numbers as labels. Copies of CK+ each count in their own way.
_PERCENT_BY_NUMBER = {"FER2013": (14, 2, 14, 25, 17, 11, 17), "RAF-DB": (11, 2, 6, 39, 16, 6, 21)}
_USUAL_CLASSES = 12
_MOST_CLASS_NUMBERS = 30


def class_names(dataset: Dataset) -> dict[str, str]:
    """What each of the set's labels is to be called."""
    names = {label: canonical_class(label) for label in dataset.classes}
    if dataset.known_as not in _PERCENT_BY_NUMBER:
        return names
    meanings = {str(number): name for number, name in CLASS_NUMBERS[dataset.known_as].items()}
    numbers = {label: spelling_key(label) for label in names if not is_standard_class(label)}
    if not numbers or not set(numbers.values()) <= meanings.keys():
        return names
    counts = Counter(numbers.get(sample.label, "") for sample in dataset.samples)
    percent = dict(zip(meanings, _PERCENT_BY_NUMBER[dataset.known_as], strict=True))
    for rare, common in permutations(meanings, 2):
        if percent[common] > 1.4 * percent[rare] and counts[rare] > 1.2 * counts[common] > 100:
            log.warning(
                "The classes keep their numbers, which seem not to be %s's: there %s (%s) is rarer than %s (%s).",
                *(dataset.known_as, rare, meanings[rare], common, meanings[common]),
            )
            return names
    listed = ", ".join(f"{label} {meanings[number]}" for label, number in numbers.items())
    log.info("Reading the classes as %s numbers them: %s.", dataset.known_as, listed)
    return names | {label: meanings[number] for label, number in numbers.items()}


def with_classes(dataset: Dataset, options: Options, path: Path) -> Dataset:
    """The samples of the classes that were asked for, with their shares of those alone."""
    present, asked = dataset.without_undecided().classes, list(options.classes)
    if list(map(class_key, asked)) == ["all"] and not all(sample.label for sample in dataset.samples):
        return dataset
    if not present:
        raise FacegroveError(f"No image of {path} has a label, or a class with over half of its votes.")
    if options.among_several:
        lacking = options.named_classes.difference(map(class_key, present))
        asked = [name for name in asked if class_key(name) not in lacking]
        if options.classes and not asked:
            raise FacegroveError(f"{path} has no class that {option('classes')} asks for, only {some(present, 20)}.")
    chosen = chosen_classes(asked, present) | ({"neutral"} if options.neutral else set())
    by_key = {class_key(name): name for name in chosen}
    kept = dataset.with_samples(filter(None, (among_classes(sample, by_key) for sample in dataset.samples)))
    dropped = len(dataset.without_undecided()) - len(kept.without_undecided())
    if others := [name for name in present if name not in chosen]:
        log.info("Left out %s of classes not asked for: %s.", counted(dropped, "image"), some(others))
    if unclear := len(dataset) - len(kept) - dropped:
        log.info("Left out %s with no majority and at most half the votes for the classes.", counted(unclear, "image"))
    return kept


def check_classes(dataset: Dataset, path: Path) -> None:
    labels = [label for label in dataset.classes if not is_standard_class(label)]
    numbers = [number for label in labels if (number := as_number(label.rstrip("% "))) is not None]
    if 2 * len(numbers) > len(dataset.classes) and not _are_class_numbers(numbers):
        kind = (
            "ratings or other measurements" if dataset.samples[0].line else "ratings or the numbers of storage folders"
        )
    elif 2 * sum(map(is_image_file, labels)) > len(dataset.classes):
        kind = "file names"
    elif len(labels) > _USUAL_CLASSES and 2 * len(labels) > len(dataset):
        kind = "ratings, names or notes, being nearly all different"
    else:
        return
    rated = dataset.samples[0].line and kind.startswith("ratings")
    raise NoLabelsError(
        f"The labels of {path} look like {kind}, not classes: {len(dataset.classes)} values for {len(dataset)} images, "
        f"such as {some([repr(label[:20]) for label in labels], 3)}. Give each image one of a few classes. "
        f"If these are the classes, name them with {option('classes')}."
        + (f" To learn them as numbers, name their column with {option('target')}." if rated else "")
    )


def _are_class_numbers(numbers: list[float]) -> bool:
    """A few codes, or whole numbers that count up from about 0."""
    if not all(number.is_integer() for number in numbers):
        return len(numbers) <= 2
    highest = max(numbers)
    counts_up = highest <= _USUAL_CLASSES or highest <= min(_MOST_CLASS_NUMBERS, len(numbers) + 2)
    return len(numbers) <= 4 or (min(numbers) >= -1 and counts_up)
