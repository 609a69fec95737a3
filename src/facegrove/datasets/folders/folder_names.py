"""What the name of a folder, or the start of a file's name, says about the images."""

import re
from collections.abc import Callable, Collection

from facegrove.datasets.classes import is_standard_class
from facegrove.datasets.text import folded, words

_STORAGE = """image images img imgs pic pics picture pictures photo photos file files faces frame frames data
    dataset db set part batch chunk shard folder dir archive zip disk vol volume upload download export copy
    jpg jpeg png tif tiff bmp dcim dsc dscn dscf pxl"""
_CLIPS = """clip take session sess ses video vid movie mov mvi mp avi seq sequence trial run shot shoot scene rec
    recording cam camera day week visit block round rep repeat segment seg burst sample capture screenshot wave"""
_KINDS = """male female men women man woman boys girls adult adults children kids young left right front frontal
    profile side low medium high mild strong weak posed spontaneous real fake original originals raw crop crops cropped
    aligned resized augmented aug flipped grey gray color colour indoor outdoor glasses mask masked open closed
    new old misc more extra other all face lab web online internet google
    patients controls control healthy holdout ck ckplus fer ferplus jaffe kdef raf rafdb affectnet"""
_PEOPLE = """s p f m id pp sub subj subject person participant actor actress model user speaker poser patient child
    volunteer"""
_EXPRESSIONS = """smile smiling frown frowning laugh laughing cry crying pain bored boredom calm confused confusion
    engaged tired sleepy drowsy alert yawn blink wink serious positive negative pleasant unpleasant stressed relaxed
    amused excited interested frustrated pride shame embarrassed"""
_STORAGE_WORDS, _CLIP_WORDS, _KIND_WORDS, _PEOPLE_WORDS, _EXPRESSION_WORDS = (
    frozenset(listed.split()) for listed in (_STORAGE, _CLIPS, _KINDS, _PEOPLE, _EXPRESSIONS)
)
_DATE = re.compile(r"(?<!\d)(19|20)\d\d[-_.]?(0\d|1[0-2])[-_.]?[0-3]\d|\d\d?[-_.]\d\d?[-_.](19|20)\d\d")


def mostly(test: Callable[[str], object], names: Collection[str]) -> bool:
    return 2 * sum(bool(test(name)) for name in names) > len(names)


def is_storage(name: str) -> bool:
    """As images, part1 and batch_b."""
    return _made_of(name, _STORAGE_WORDS)


def is_clip(name: str) -> bool:
    """As clip_1, Session B, ann_take2 and 2024-05-01."""
    is_given_name = len(name) <= 3 and name.isalpha()  # Cam, Day
    return (not is_given_name and not _CLIP_WORDS.isdisjoint(words(name))) or bool(_DATE.search(name))


def is_kind(name: str) -> bool:
    """As female, cropped and images: a sort of picture, and neither a person nor a recording."""
    return (
        _made_of(name, _KIND_WORDS | _STORAGE_WORDS)
        and not (is_storage(name) and is_numbered(name))
        and not is_id(name)
    )


def is_id(name: str) -> bool:
    """As S01, actor_7 and female_03."""
    found = words(name)
    is_person = bool(found) and found[0] in {*_PEOPLE_WORDS, "male", "female", "man", "woman"}
    return is_person and is_numbered(name) and not is_clip(name)


def is_expression(name: str) -> bool:
    """Joy is also a person."""
    return any(word in _EXPRESSION_WORDS or (is_standard_class(word) and word != "joy") for word in words(name))


def is_numbered(name: str) -> bool:
    return bool(re.search(r"\d|[ _-][a-z]$", folded(name)))


def is_no_class(name: str) -> bool:
    """Whether the name says where files are kept, or whose they are, and not what they show."""
    return (is_storage(name) or is_clip(name) or is_id(name)) and not is_expression(name)


def is_meaningless(name: str) -> bool:
    """Also a bare number or letter, which may be a class, but is not known to be one."""
    return (
        is_no_class(name)
        or not words(name)
        or bool(re.fullmatch(r"[a-z]|[\da-f]{2}|[a-z]{1,2}[ _-]?\d+", folded(name)))
    )


def _made_of(name: str, known: frozenset[str]) -> bool:
    found = [word for word in words(name) if len(word) > 1]
    return bool(found) and known.issuperset(found)
