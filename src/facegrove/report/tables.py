"""A result's tables, shared by the terminal, the page and the exported files."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from rich.cells import cell_len

from facegrove.report.wording import Summary, difference, interval, layer_count, percent, points, shown_as

LOWEST_SUBJECTS_SHOWN = 10
_LONGEST_HEADING = 10


class Column(NamedTuple):
    heading: str
    keys: tuple[str, ...]
    """Its headings in a CSV file. An interval has two."""
    show: Callable[[Any], str] | None = None
    """Writes a number for people. A column of text has none."""


class Table(NamedTuple):
    columns: Sequence[Column]
    values: Sequence[Sequence[Any]]

    @property
    def rows(self) -> list[list[str]]:
        return [
            [column.show(value) if column.show else value for column, value in zip(self.columns, row, strict=True)]
            for row in self.values
        ]


count, decimal = shown_as("{:,}"), shown_as("{:z.3f}")
IMAGES, SUBJECTS = Column("Images", ("images",), count), Column("Subjects", ("subjects",), count)
SUBJECT, TESTS = Column("Subject", ("subject",)), Column("Tests", ("tests",), count)
COLUMN_AND_VALUE = Column("Column", ("column",)), Column("Value", ("value",))
_ACCURACY = Column("Accuracy", ("accuracy",), percent)
_INTERVAL = Column("95% interval", ("accuracy_low", "accuracy_high"), interval)
_PROTOCOL = Column("Protocol", ("protocol",))
_LEARNERS = Column("Learners", ("learners",), str)


def _score_table(names: Sequence[Column], scores: Mapping[tuple[str, ...], Summary]) -> Table:
    columns = {
        "tested": IMAGES,
        "tested_subjects": SUBJECTS,
        "accuracy": _ACCURACY,
        "interval": _INTERVAL,
        "balanced_accuracy": Column("Mean recall", ("balanced_accuracy",), percent),
    }
    if any(each["unscored"] for each in scores.values()):
        columns["unscored"] = Column("Unscored", ("unscored",), count)
        columns["accuracy_with_unscored"] = Column("Accuracy with unscored", ("accuracy_with_unscored",), percent)
    rows = [[*name, *(each[key] for key in columns)] for name, each in scores.items()]
    return Table([*names, *columns.values()], rows)


def overall_table(summary: Summary) -> Table:
    scores: dict[tuple[str, ...], Summary] = {(f"Among {len(summary['classes'])} classes",): summary}
    if summary["unrestricted"]:
        scores["Unrestricted",] = summary["unrestricted"]
    return _score_table([Column("Score", ("score",))], scores)


def breakdown_table(column: str, by_value: Mapping[str, Summary]) -> Table:
    return _score_table([Column(column, ("value",))], {(value or "(empty)",): each for value, each in by_value.items()})


def all_breakdowns_table(by: Mapping[str, Mapping[str, Summary]]) -> Table:
    scores = {(column, value): each for column, by_value in by.items() for value, each in by_value.items()}
    return _score_table(COLUMN_AND_VALUE, scores)  # type: ignore[arg-type]


def breakdown_tables(summary: Summary) -> dict[str, Table]:
    """By title. A saved model's unrestricted scores follow where they differ."""
    tables = {}
    for column, by_value in summary["by"].items():
        tables[f"By {column}"] = breakdown_table(column, by_value)
        if summary["unrestricted"] and (unrestricted := summary["unrestricted"]["by"][column]) != by_value:
            tables[f"By {column}, unrestricted"] = breakdown_table(column, unrestricted)
    return tables


def class_table(summary: Summary) -> Table:
    scores = {
        "recall": Column("Recall", ("recall",), percent),
        "precision": Column("Precision", ("precision",), percent),
        "f1": Column("F1", ("f1",), decimal),
        "roc_auc": Column("ROC AUC", ("roc_auc",), decimal),
    }
    rows = [
        [name, sum(counts), *(summary[key][name] for key in scores)]
        for name, counts in zip(summary["classes"], summary["confusion"], strict=True)
    ]
    return Table([Column("Class", ("class",)), TESTS, *scores.values()], rows)


def confusion_table(summary: Summary, numbered: bool = False) -> Table:
    """Numbers can head the columns in place of names, and then stand before the rows' names too."""
    classes = list(enumerate(summary["classes"], start=1))
    columns = [Column(str(place) if numbered else name, (name,), str) for place, name in classes]
    rows = [[f"{place}. {name}" if numbered else name, *summary["confusion"][place - 1]] for place, name in classes]
    return Table([Column("True class", ("true_class",)), *columns], rows)


def narrow_confusion_table(summary: Summary) -> Table:
    classes = summary["classes"]
    return confusion_table(summary, numbered=len(classes) > 8 or max(map(cell_len, classes)) > _LONGEST_HEADING)


def in_blocks(table: Table, width: int) -> list[Table]:
    """Tables of at most that many columns after the first, which each repeats."""
    return [
        Table(
            [table.columns[0], *table.columns[start : start + width]],
            [[row[0], *row[start : start + width]] for row in table.values],
        )
        for start in range(1, len(table.columns), width)
    ]


def baseline_table(summary: Summary) -> Table:
    columns = {
        "title": Column("Baseline", ("baseline",)),
        "accuracy": _ACCURACY,
        "interval": _INTERVAL._replace(heading="95% interval of the accuracy"),
        "difference": Column("Difference", ("difference",), difference),
        "difference_interval": Column(
            "95% interval of the difference", ("difference_low", "difference_high"), difference
        ),
    }
    return Table([*columns.values()], [[each[key] for key in columns] for each in summary["baselines"].values()])


def published_table(summary: Summary) -> Table:
    ours = f"{len(summary['classes'])} classes, {summary['n']:,} images, {summary['description']}"
    rows = [["This run", summary["accuracy"], ours]]
    rows += [[figure["method"], figure["accuracy"], figure["protocol"]] for figure in summary["published"]]
    return Table([Column("Method", ("method",)), _ACCURACY, _PROTOCOL], rows)


def study_table(summaries: Mapping[int, Summary]) -> Table:
    columns = [
        _LEARNERS,
        _ACCURACY,
        Column("SD", ("sd",), points),
        Column("Range", ("min", "max"), interval),
        Column("Layers grown", ("layers_grown",), layer_count),
        Column("Layers kept", ("layers_kept",), layer_count),
        Column("Fit", ("fit_seconds",), shown_as("{:.2f} s")),
    ]
    rows = [
        [
            learners,
            summary["accuracy"],
            summary["repeats"]["std"],
            [summary["repeats"]["min"], summary["repeats"]["max"]],
            summary["layers"]["grown"],
            summary["layers"]["kept"],
            summary["fit_seconds"],
        ]
        for learners, summary in summaries.items()
    ]
    return Table(columns, rows)


def published_study_table(summary: Summary) -> Table:
    keys = ("learners", "accuracy", "layers", "protocol")
    rows = [[figure[key] for key in keys] for figure in summary["published"] if figure["learners"]]
    return Table([_LEARNERS, _ACCURACY, Column("Layers", ("layers",), str), _PROTOCOL], rows)


def subject_table(summary: Summary) -> Table:
    """From the lowest accuracy up, and among equals from the most tests down."""
    shares, counts = summary["subject_accuracy"], summary["subject_predictions"]
    rows = [
        [subject, round(shares[subject] * counts[subject]), counts[subject], shares[subject]]
        for subject in sorted(shares, key=lambda subject: (shares[subject], -counts[subject]))
    ]
    counted = [Column("Right", ("right",), count), TESTS]
    return Table([SUBJECT, *counted, _ACCURACY], rows)


def lowest_subjects(summary: Summary) -> tuple[Table, str]:
    """The first subjects with a mistake, and a sentence about all the others."""
    table = subject_table(summary)
    mistaken = [row for row in table.values if row[-1] < 1]
    shown, more = mistaken[:LOWEST_SUBJECTS_SHOWN], mistaken[LOWEST_SUBJECTS_SHOWN:]
    rest = f"Subjects with no mistake: {len(table.values) - len(mistaken):,} of {len(table.values):,}."
    if more:
        tied = sum(row[-1] == shown[-1][-1] for row in more)
        ties = f", {tied:,} of them also at {percent(shown[-1][-1])}" if tied else ""
        rest = f"… and {len(more):,} more with a mistake{ties}. {rest}"
    return table._replace(values=shown), rest


def change_table(changed: Sequence[Summary]) -> Table:
    """Over repeats, a face can be right some of the time."""

    def answer(face: Summary, run: str) -> str:
        share = face[f"right_{run}"]
        return face[f"predicted_{run}"] + ("" if share in (0, 1) else f" ({share:.0%} right)")

    rows = [[face["path"], face["label"], answer(face, "a"), answer(face, "b")] for face in changed]
    return Table([Column(heading, (heading.lower(),)) for heading in ("Image", "Label", "A", "B")], rows)
