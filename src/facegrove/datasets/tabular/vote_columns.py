"""A manifest's columns of votes or shares, and how they are told from ratings."""

from collections import Counter
from collections.abc import Collection
from statistics import median

from facegrove._utils.options import option
from facegrove.datasets.classes import class_key, is_standard_class
from facegrove.datasets.shares import NO_CLASSES
from facegrove.datasets.tabular.cells import as_number
from facegrove.datasets.tabular.headings import answer_in, says_votes
from facegrove.datasets.tabular.rows import NO_VALUE, Row, Table
from facegrove.datasets.text import counted, log, some
from facegrove.errors import FacegroveError

Votes = dict[str, float]
"""The count or share of each answer: a class, or one of `NO_CLASSES`."""
Numbers = Collection[list[float]]


def read_vote_columns(table: Table, rows: list[Row], named_classes: Collection[str]) -> dict[int, Votes]:
    """The votes on each line that has any. The columns that hold them are marked as used."""
    headings = _headings(table, rows, named_classes)
    answers = [answer_in(heading) for heading in headings]
    if len(set(answers).difference(NO_CLASSES)) < 2:
        _mention_probabilities(table)
        return {}
    numbers = dict(zip((row.line for row in rows), _numbers(rows, headings), strict=True))
    faulty = [row for row in rows if min(numbers[row.line]) < 0]
    cast = {line: counts for line, counts in numbers.items() if min(counts) >= 0 and any(counts)}
    votes = {line: dict(zip(answers, counts, strict=True)) for line, counts in cast.items()}
    total, disputed = _usual_total(cast.values()), _disputed(rows, votes)
    is_said, where = all(map(says_votes, headings[:2])), f"the columns {some(headings, 12)} of {table.path.name}"

    if not is_said:
        if len(faulty) >= len(cast) or not (total or _may_be_counts(cast.values())):
            return _refused(where, "they hold neither counts nor shares of a whole", answers[0])
        if 2 * len(disputed) > len(votes):
            return _refused(where, "most labels are not the class with the highest number", answers[0])
    if faulty:
        row = faulty[0]
        heading = next(heading for heading in headings if _number(row.columns[heading]) < 0)
        raise FacegroveError(
            f"{table.path}, line {row.line}: {row.columns[heading][:40]!r} under {heading!r} is no count or share "
            "of votes. Give a number from 0 up, or leave the cell blank."
        )
    if len(set(map(class_key, answers))) < len(answers):
        raise FacegroveError(f"Some class has two of {where}. Keep one column of votes for each.")

    totals = {line: sum(counts) for line, counts in cast.items()}
    if is_said or total:
        log.info("Reading %s as votes.", where)
    else:
        log.warning(
            "Reading %s as votes, from %g to %g a face. If they are ratings, rename them, or learn them with %s.",
            *(where, min(totals.values()), max(totals.values()), option("target")),
        )
    if total:
        far = [line for line, own in totals.items() if abs(own - total) > total / 4]
        _warn_of(far, table, f"the votes are far from their usual total of {total}")
    _warn_of(disputed, table, "the label, which is scored, is not the class with most votes, which are trained on")
    table.used.update(headings)
    return votes


def _refused(where: str, why: str, a_class: str) -> dict[int, Votes]:
    log.warning(
        "Not reading %s as votes: %s. If they are votes, give them names like votes_%s. To learn ratings, give %s.",
        *(where, why, a_class, option("target")),
    )
    return {}


def _warn_of(lines: list[int], table: Table, fault: str) -> None:
    if lines:
        places = some([f"line {line}" for line in lines], 3)
        log.warning("In %s of %s %s: %s.", counted(len(lines), "row"), table.path.name, fault, places)


def _headings(table: Table, rows: list[Row], named_classes: Collection[str]) -> list[str]:
    """The headings that name an answer, with those that say "votes" first."""
    labels = {class_key(label) for label in {row.cells["label"] for row in rows} if label.lower() not in NO_VALUE}
    known = {*labels, *named_classes}
    free = [heading for heading in table.other_headings if answer_in(heading)]
    said = [heading for heading in free if says_votes(heading)]
    classes = [
        heading for heading in free if is_standard_class(answer := answer_in(heading)) or class_key(answer) in known
    ]
    # A lone heading such as face_count or total_votes names no class.
    forms = Counter(map(says_votes, said))
    if said and (form := forms.most_common(1)[0])[1] > 1:
        alike = [heading for heading in said if says_votes(heading) == form[0]]
        if not labels or set(alike) & set(classes):
            classes = alike
    found = classes + [heading for heading in free if answer_in(heading) in NO_CLASSES and heading not in classes]
    # Classes of the user's own that no label names show by making up the total.
    if (labels and not found) or _usual_total(_numbers(rows, found)):
        return found
    columns = {heading: [_number(row.columns[heading]) for row in rows] for heading in free if heading not in found}
    widened = found + [heading for heading, numbers in columns.items() if min(numbers, default=1) == 0 and any(numbers)]
    return widened if _usual_total(_numbers(rows, widened)) else found


def _numbers(rows: list[Row], headings: list[str]) -> Numbers:
    return [[_number(row.columns[heading]) for heading in headings] for row in rows]


def _number(cell: str) -> float:
    """Negative for a cell that cannot hold votes."""
    if cell.isascii() and cell.isdigit() and len(cell) < 10:
        return float(cell)
    number = 0.0 if cell.lower() in NO_VALUE else as_number(cell.removesuffix("%"))
    return -1.0 if number is None else number


def _usual_total(numbers: Numbers) -> int | None:
    """What three rows in four add up to, if anything. Shares of 1 or 100 may be rounded."""
    totals = [sum(counts) for counts in numbers if any(counts)]
    usual = round(median(totals)) if totals else 0
    if usual not in (1, 100) and not _are_whole(numbers):
        return None
    slack = 0.04 * usual if usual in (1, 100) else 0
    return usual if usual and 4 * sum(abs(total - usual) <= slack for total in totals) >= 3 * len(totals) else None


def _are_whole(numbers: Numbers) -> bool:
    return all(count.is_integer() for counts in numbers for count in counts)


def _may_be_counts(numbers: Numbers) -> bool:
    """A scale that starts at 1 has no zeros, and mean ratings have fractions."""
    return _are_whole(numbers) and any(0 in counts for counts in numbers)


def _disputed(rows: list[Row], votes: dict[int, Votes]) -> list[int]:
    return [
        row.line
        for row in rows
        if row.line in votes
        and row.cells["label"].lower() not in NO_VALUE
        and class_key(answer_in(row.cells["label"])) not in _leading(votes[row.line])
    ]


def _leading(votes: Votes) -> set[str]:
    most = max(votes.values())
    return {class_key(answer) for answer, count in votes.items() if count == most}


def _mention_probabilities(table: Table) -> None:
    if len(headings := [heading for heading in table.other_headings if heading.startswith("p_")]) > 1:
        log.info(
            "The columns %s of %s are taken for a model's probabilities, not votes. To train on them, "
            "give them names like share_%s.",
            *(some(headings, 3), table.path.name, headings[0].removeprefix("p_")),
        )
