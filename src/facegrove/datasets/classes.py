"""Class names: their usual spellings, their order, and which of them the user asked for."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from facegrove._utils.options import option
from facegrove.datasets.text import Choice, choices, folded, log, some, spelling_key, tidy
from facegrove.errors import FacegroveError

_OTHER_SPELLINGS = {
    "anger": ("angry", "angriness"),
    "disgust": ("disgusted",),
    "fear": ("fearful", "afraid", "scared"),
    "happy": ("happiness", "joy"),
    "sad": ("sadness",),
    "surprise": ("surprised", "suprise", "suprised"),
    "neutral": ("neutrality",),
    "contempt": ("contemptuous",),
}
_STANDARD_NAMES = {spelling: name for name, others in _OTHER_SPELLINGS.items() for spelling in (name, *others)}
STANDARD_CLASSES = tuple(_OTHER_SPELLINGS)
SIX_CLASSES = STANDARD_CLASSES[:6]

CLASS_NUMBERS = {
    "CK+": dict(enumerate(("neutral", "anger", "contempt", "disgust", "fear", "happy", "sad", "surprise"))),
    "FER2013": dict(enumerate(("anger", "disgust", "fear", "happy", "sad", "surprise", "neutral"))),
    "RAF-DB": dict(enumerate(("surprise", "fear", "disgust", "happy", "sad", "anger", "neutral"), start=1)),
    "AffectNet": dict(enumerate(("neutral", "happy", "sad", "surprise", "fear", "disgust", "anger", "contempt"))),
}


def canonical_class(name: str) -> str:
    """The standard spelling of a standard class. Any other name stays as it is."""
    return _STANDARD_NAMES.get(folded(name).rstrip("."), tidy(name))


@lru_cache(maxsize=4096)
def class_key(name: str) -> str:
    """Equal for all spellings of one class."""
    return spelling_key(canonical_class(name))


def is_standard_class(name: str) -> bool:
    return canonical_class(name) in STANDARD_CLASSES


def ordered_classes(labels: Iterable[str]) -> tuple[str, ...]:
    present = set(labels) - {""}
    return (*(name for name in STANDARD_CLASSES if name in present), *sorted(present.difference(STANDARD_CLASSES)))


def numbered_class(number: str, known_as: str, where: str) -> str:
    """The class that a known set means by a number, written as `3` or as `3.0000000e+00`."""
    classes: dict[float, str] = dict(CLASS_NUMBERS[known_as].items())
    try:
        return classes[float(number)]
    except KeyError, ValueError:
        raise FacegroveError(
            f"{where}: {number[:40]!r} is not one of {known_as}'s class numbers, {min(classes)} to {max(classes)}."
        ) from None


def chosen_classes(asked: Choice, present: Sequence[str]) -> set[str]:
    by_spelling = {class_key(name): name for name in present}
    names = choices(asked)
    if not names:
        raise FacegroveError(f"{option('classes')} is empty: give all, six, or class names with commas between them.")
    chosen: set[str] = set()
    for name in names:
        if (spelling := class_key(name)) in by_spelling:
            chosen.add(by_spelling[spelling])
        elif spelling == "all":
            chosen.update(present)
        elif spelling == "six" and (found := set(SIX_CLASSES).intersection(present)):
            chosen.update(found)
            if lacking := [name for name in SIX_CLASSES if name not in found]:
                log.warning("Of the six basic classes, the set has no image of %s.", ", ".join(lacking))
        else:
            raise FacegroveError(
                f"{option('classes')} asks for {name!r}, but the set's classes are {some(present, 20)}."
            )
    return chosen
