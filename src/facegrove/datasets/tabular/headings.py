"""Which column of a table holds what."""

import re
from collections.abc import Sequence
from functools import lru_cache

from facegrove._utils.options import option
from facegrove.datasets.classes import canonical_class, class_key, is_standard_class
from facegrove.datasets.options import UnsuitedOptionError
from facegrove.datasets.text import folded, some
from facegrove.errors import FacegroveError

_ID = "(id|no|number|name|code)?"
# The first pattern that fits a heading counts.
_HEADINGS = {
    "path": (
        r"(image|img|photo|picture)?(file)?(path|name)?(?<!^name)|relativepath|pth|subdirectoryfilepath",
        r"(image|img|photo|picture|file)id",
    ),
    "label": (r"(label|class|emotion|expression|category)(name|label)?",),
    "subject": (rf"(subject|person|participant|identity|actor){_ID}",),
    "split": (r"split|usage|set|subset|partition",),
    "fold": (r"(cv|k)?fold(id|no|number)?",),
    "pixels": (r"pixels",),
    # A plain "group" may mean patients and controls.
    "group": (r"foldgroup",),
    "clip": tuple(
        rf"(source)?({word})({_ID}|file|path)" for word in ("video|movie", "recording", "clip", "sequence|seq")
    ),
}
_BOX_PREFIX = "(face|b?box|bb|boundingbox|rect|roi|facerect|faceb?box)?"
_BOX_HEADINGS = {
    "left": "x[01]?|xmin|minx|left",
    "top": "y[01]?|ymin|miny|top",
    "right": "x2|xmax|maxx|right",
    "bottom": "y2|ymax|maxy|bottom",
    "width": "w|width",
    "height": "h|height",
    "centre x": "cx|xc|xcent(er|re)|cent(er|re)x",
    "centre y": "cy|yc|ycent(er|re)|cent(er|re)y",
}
# Beside corners, width and height are the picture's.
BOX_FORMS = (
    ("left", "top", "right", "bottom"),
    ("left", "top", "width", "height"),
    ("centre x", "centre y", "width", "height"),
)
_VOTE_WORD = r"(?:n[ _]?)?votes?|shares?|counts?|percent|pct|prop|proportion"
_VOTE_HEADINGS = (
    re.compile(rf"({_VOTE_WORD})(?: for |[ _.:-]+)(?P<answer>.+)", re.I),
    re.compile(rf"(?P<answer>.+?)[ _.(-]+({_VOTE_WORD}|%)\)?", re.I),
    re.compile(r"(n)[ _.](?P<answer>.+)", re.I),
)


def heading_key(heading: str) -> str:
    return re.sub(r"[\W_]", "", folded(heading))


def has_column(header: list[str], column: str) -> bool:
    return bool(keys_that_fit([heading_key(cell) for cell in header if len(cell) < 100], _HEADINGS[column]))


def is_header(cells: list[str]) -> bool:
    """Whether the cells head a table of images with their labels or votes."""
    if has_column(cells, "path"):
        return has_column(cells, "label") or sum(is_standard_class(answer_in(cell[:100])) for cell in cells) > 1
    return has_column(cells, "label") and has_column(cells, "pixels")


def lists_images(cells: list[str]) -> bool:
    return has_column(cells, "path") or has_column(cells, "pixels")


def says_votes(heading: str) -> str | None:
    """The word by which a heading such as votes_happy or "Sad (%)" says that it holds votes."""
    match = _vote_heading(heading)
    return match and folded(heading[: match.start("answer")] + heading[match.end("answer") :])


@lru_cache(maxsize=1024)
def answer_in(heading: str) -> str:
    """What a column would count the votes for: a class, "unknown" or "not a face". Empty for a total."""
    answer = match["answer"] if (match := _vote_heading(heading)) else heading
    others = {"unknown": "unknown", "notaface": "not a face", "nf": "not a face", "noface": "not a face"}
    others |= dict.fromkeys(("total", "sum", "n", "votes", "raters", "voters"), "")
    return others.get(heading_key(answer), canonical_class(answer))


def _vote_heading(heading: str) -> re.Match[str] | None:
    return next(filter(None, (pattern.fullmatch(heading) for pattern in _VOTE_HEADINGS)), None)


def is_predictions(header: list[str]) -> bool:
    """Whether `facegrove predict` wrote the table."""
    return "status" in header and any(heading.startswith("p_") for heading in header)


def find_columns(header: list[str], subject_column: str | None, where: str) -> dict[str, int]:
    keys = list(map(heading_key, header))
    columns = {}
    if subject_column is not None:
        if not fitting_headings(header, subject_column):
            raise UnsuitedOptionError(_no_column(header, subject_column, "subject_column", where), "subject_column")
        columns["subject"] = named_column(header, subject_column, "subject_column", where)
        keys[columns["subject"]] = ""
    for column, patterns in _HEADINGS.items():
        candidates = [] if column in columns else keys_that_fit(keys, patterns)
        candidates = [index for index in candidates if folded(header[index]) == column] or candidates
        if len(candidates) > 1 and column != "clip":
            headings = " and ".join(repr(header[index]) for index in candidates)
            remedy = (
                f"Name one with {option('subject_column')}"
                if column == "subject"
                else f"Call just one column {column!r}"
            )
            raise FacegroveError(f"{where}: {headings} could each be the {column}. {remedy}.")
        if candidates:
            columns[column] = candidates[0]
    if ("label" not in columns and has_column(header, "label")) or columns.keys().isdisjoint({"path", "pixels"}):
        raise FacegroveError(f"{where}: {subject_column!r} holds the images or their labels, so it is not the subject.")
    if is_predictions(header) and "frame" in header:
        columns["frame"] = header.index("frame")
    return columns | _box_columns(header, keys, where)


def keys_that_fit(keys: list[str], patterns: tuple[str, ...]) -> list[int]:
    fits = ([index for index, key in enumerate(keys) if key and re.fullmatch(pattern, key)] for pattern in patterns)
    return next(filter(None, fits), [])


def fitting_headings(header: Sequence[str], name: str) -> list[int]:
    """The columns called so. Failing that, case and separators do not count, and then a class's spelling."""
    keys = (str.strip, heading_key, class_key)
    fits = ([index for index, cell in enumerate(header) if key(cell) and key(cell) == key(name)] for key in keys)
    return next(filter(None, fits), [])


def named_column(header: list[str], name: str, keyword: str, where: str) -> int:
    """The one column that an option names."""
    if len(found := fitting_headings(header, name)) != 1:
        raise FacegroveError(_no_column(header, name, keyword, where))
    return found[0]


def _no_column(header: list[str], name: str, keyword: str, where: str) -> str:
    columns = some(list(filter(None, header)), 30)
    return f"{where}: {option(keyword)} needs one column called {name!r}, and the columns are {columns}."


def _box_columns(header: list[str], keys: list[str], where: str) -> dict[str, int]:
    """The four columns of a box, if the table has them."""
    if {"x1", "x3"} <= set(keys):  # Landmarks.
        keys = ["" if re.fullmatch(r"[xy]\d+", key) else key for key in keys]
    found: dict[str, list[int]] = {}
    names = dict(_BOX_HEADINGS)
    if keys_that_fit(keys, (f"{_BOX_PREFIX}x0",)):
        names |= {"left": "x0", "top": "y0", "right": "x1", "bottom": "y1"}
    for part, name in names.items():
        # Beside face_width, a plain width is the picture's.
        found[part] = keys_that_fit(keys, (f"{_BOX_PREFIX[:-1]}({name})(px)?", f"({name})(px)?"))
    for form in BOX_FORMS:
        if all(found[part] for part in form):
            if doubtful := next((found[part] for part in form if len(found[part]) > 1), None):
                headings = " and ".join(repr(header[index]) for index in doubtful)
                raise FacegroveError(f"{where}: {headings} could each belong to the face's box. Rename one.")
            return {part: found[part][0] for part in form}
    return {}
