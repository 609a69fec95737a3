"""A result's numbers as text, shared by the terminal and the page."""

from collections.abc import Mapping, Sequence
from statistics import mean
from typing import Any, NamedTuple

Summary = Mapping[str, Any]

UNDEFINED = "n/a"


class Table(NamedTuple):
    header: list[str]
    rows: list[list[str]]
    text_columns: Sequence[int] = (0,)
    """The others hold numbers."""


def percent(share: float | None) -> str:
    return UNDEFINED if share is None else f"{share:.2%}"


def interval(bounds: Sequence[float] | None) -> str:
    return UNDEFINED if bounds is None else f"{bounds[0]:.1%} to {bounds[1]:.1%}"


def points(share: float | None, sign: str = "") -> str:
    return UNDEFINED if share is None else f"{100 * share:{sign}.2f}"


def layer_count(counts: Sequence[int]) -> str:
    low, high = min(counts), max(counts)
    return str(low) if low == high else f"{mean(counts):.1f} ({low} to {high})"


def data_line(summary: Summary) -> str:
    parts = [f"{summary['n']:,} images"]
    if summary["tested"] != summary["n"]:
        parts[0] += f" ({summary['tested']:,} tested)"
    if summary["subjects"] is not None:
        parts.append(f"{summary['subjects']:,} subjects")
    parts.append(f"{len(summary['classes'])} classes")
    if summary["skipped"]:
        parts.append(f"{len(summary['skipped']):,} skipped")
    return ", ".join(filter(None, [summary["known_as"], *parts]))


def repeats_line(summary: Summary) -> str | None:
    repeats = summary["repeats"]
    if repeats["count"] == 1:
        return None
    return (
        f"Over {repeats['count']} repeats: mean {percent(repeats['mean'])}, "
        f"standard deviation {points(repeats['std'])} points, "
        f"range {percent(repeats['min'])} to {percent(repeats['max'])}."
    )


def class_table(summary: Summary) -> Table:
    rows = []
    for name, counts in zip(summary["classes"], summary["confusion"], strict=True):
        auc = summary["roc_auc"][name]
        rows.append(
            [name, str(sum(counts)), percent(summary["recall"][name]), UNDEFINED if auc is None else f"{auc:.3f}"]
        )
    return Table(["Class", "Tests", "Recall", "ROC AUC"], rows)


def confusion_table(summary: Summary) -> Table:
    rows = [[name, *map(str, counts)] for name, counts in zip(summary["classes"], summary["confusion"], strict=True)]
    return Table(["", *summary["classes"]], rows)


def baseline_table(summary: Summary) -> Table:
    rows = []
    for baseline in summary["baselines"].values():
        bounds = baseline["difference_interval"]
        difference_interval = " to ".join(points(bound, "+") for bound in bounds) if bounds else UNDEFINED
        rows.append(
            [baseline["title"], percent(baseline["accuracy"]), points(baseline["difference"], "+"), difference_interval]
        )
    return Table(["Baseline", "Accuracy", "Difference", "95% interval"], rows)


def published_table(summary: Summary) -> Table:
    ours = f"{len(summary['classes'])} classes, {summary['n']:,} images, {summary['description']}"
    rows = [["This run", percent(summary["accuracy"]), ours]]
    rows += [[figure["method"], percent(figure["accuracy"]), figure["protocol"]] for figure in summary["published"]]
    return Table(["Method", "Accuracy", "Protocol"], rows, text_columns=(0, 2))


def study_table(summaries: Mapping[int, Summary]) -> Table:
    rows = [
        [
            str(learners),
            percent(summary["accuracy"]),
            points(summary["repeats"]["std"]),
            interval([summary["repeats"]["min"], summary["repeats"]["max"]]),
            layer_count(summary["layers"]["grown"]),
            layer_count(summary["layers"]["kept"]),
            f"{summary['fit_seconds']:.2f} s",
        ]
        for learners, summary in summaries.items()
    ]
    return Table(["Learners", "Accuracy", "SD", "Range", "Layers grown", "Layers kept", "Fit"], rows, text_columns=())


def published_study_table(summary: Summary) -> Table:
    rows = [
        [str(figure["learners"]), percent(figure["accuracy"]), str(figure["layers"]), figure["protocol"]]
        for figure in summary["published"]
        if figure["learners"]
    ]
    return Table(["Learners", "Accuracy", "Layers", "Protocol"], rows, text_columns=(3,))


def lowest_subjects_table(summary: Summary, count: int = 8) -> Table:
    lowest = sorted(summary["subject_accuracy"].items(), key=lambda item: item[1])[:count]
    return Table(["Subject", "Accuracy"], [[subject, percent(share)] for subject, share in lowest])


def skipped_table(summary: Summary) -> Table:
    return Table(["Image", "Reason"], [[image["name"], image["reason"]] for image in summary["skipped"]], (0, 1))
