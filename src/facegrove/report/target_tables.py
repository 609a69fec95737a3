"""The tables and sentences of a result for numeric targets."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from facegrove._utils.wording import short_number
from facegrove.datasets.text import counted
from facegrove.report.tables import COLUMN_AND_VALUE, IMAGES, SUBJECT, SUBJECTS, TESTS, Column, Table, decimal
from facegrove.report.wording import UNDEFINED, Summary, resampled

_SCORES = {"r": ("r", decimal), "ccc": ("CCC", decimal), "mae": ("MAE", short_number)}


def intervals_line(summary: Summary) -> str:
    return f"Intervals are from resampling {resampled(summary, summary['resampled_by'])}."


def unscored_line(summary: Summary) -> str | None:
    count = summary["unscored"]
    return f"Not scored: {counted(count, 'picture')} with no face or several." if count else None


def titled_tables(summary: Summary) -> dict[str, Table]:
    """Those that the terminal and the page show."""
    tables = {"Scores": score_table(summary)}
    if summary["baselines"]:
        tables["Ridge regression"] = baseline_table(summary)
        tables["Difference, ridge minus deep forest"] = baseline_difference_table(summary)
    if summary["repeats"]["count"] > 1:
        tables["Each repeat"] = repeat_table(summary)
    for column, parts in summary["by"].items():
        named: dict[tuple, Summary] = {(value or "(empty)",): part for value, part in parts.items()}
        tables[f"By {column}"] = _part_table([Column(column, ("value",))], named)
    return tables


def score_table(summary: Summary) -> Table:
    return _table([], {(): summary["targets"]})


def baseline_table(summary: Summary) -> Table:
    return score_table(summary["baselines"]["ridge"])


def baseline_difference_table(summary: Summary) -> Table:
    return difference_table(summary["baselines"]["ridge"]["difference"])


def difference_table(differences: Summary) -> Table:
    return _table([], {(): differences}, signed=True)


def repeat_table(summary: Summary) -> Table:
    repeats = enumerate(summary["repeats"]["each"], summary["seed"])
    return _table([Column("Seed", ("seed",), str)], {(seed,): each for seed, each in repeats}, intervals=False)


def subject_table(summary: Summary) -> Table:
    scores = {(name, each["predictions"]): each["targets"] for name, each in summary["subject_scores"].items()}
    return _table([SUBJECT, TESTS], scores, intervals=False)


def run_table(comparison: Summary) -> Table:
    scores = {(name.upper(),): comparison[name]["targets"] for name in "ab"}
    return _table([Column("Run", ("run",))], scores, intervals=False)


def all_breakdowns_table(summary: Summary) -> Table:
    parts = {(column, value): part for column, by_value in summary["by"].items() for value, part in by_value.items()}
    return _part_table(COLUMN_AND_VALUE, parts)


def _part_table(names: Sequence[Column], parts: Mapping[Any, Summary]) -> Table:
    scores = {(*name, part["tested"], part["tested_subjects"]): part["targets"] for name, part in parts.items()}
    return _table([*names, IMAGES, SUBJECTS], scores)


def _table(
    leading: Sequence[Column], scores: Mapping[Any, Summary], intervals: bool = True, signed: bool = False
) -> Table:
    """A row for each target under each key of `scores`, which holds the leading cells."""
    columns = {}
    for key, (heading, write) in _SCORES.items():
        columns[key] = Column(heading, (key,), show := _shown(write, signed))
        if intervals:
            columns[f"{key}_interval"] = Column("95% interval", (f"{key}_low", f"{key}_high"), show)
    rows = [
        [*cells, name, *(each[key] for key in columns)]
        for cells, by_target in scores.items()
        for name, each in by_target.items()
    ]
    return Table([*leading, Column("Target", ("target",)), *columns.values()], rows)


def _shown(write: Callable[[float], str], signed: bool) -> Callable[[Any], str]:
    def show(value: float | Sequence[float] | None) -> str:
        if isinstance(value, Sequence):
            return " to ".join(map(show, value))
        return UNDEFINED if value is None else "+" * (signed and value > 0) + write(value)

    return show
