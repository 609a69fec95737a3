"""A result's numbers and sentences, shared by the terminal and the page."""

from collections.abc import Callable, Mapping, Sequence
from statistics import mean
from typing import Any

from facegrove.datasets.text import counted

Summary = Mapping[str, Any]

UNDEFINED = "n/a"


def shown_as(pattern: str) -> Callable[[float | None], str]:
    return lambda value: UNDEFINED if value is None else pattern.format(value)


percent = shown_as("{:.2%}")


def interval(bounds: Sequence[float] | None) -> str:
    return UNDEFINED if bounds is None else f"{bounds[0]:.1%} to {bounds[1]:.1%}"


def points(share: float | None) -> str:
    return UNDEFINED if share is None else f"{100 * share:.2f}"


def difference(shares: float | Sequence[float] | None) -> str:
    """A difference or its interval, in points with a sign."""
    if isinstance(shares, Sequence):
        return " to ".join(map(difference, shares))
    return UNDEFINED if shares is None else f"{100 * shares:+z.2f}"


def layer_count(counts: Sequence[int]) -> str:
    low, high = min(counts), max(counts)
    return str(low) if low == high else f"{mean(counts):.1f} ({low} to {high})"


def resampled(scores: Summary, unit: str) -> str:
    """How many people an interval rests on, or else how many groups or images."""
    count, people = scores["resampled"], scores["tested_subjects"]
    if unit != "subject":
        return f"{counted(count, 'group' if unit == 'group' else 'distinct image')} of an unknown number of people"
    return counted(people, "subject") + (f" in {counted(count, 'group')}" if count != people else "")


def interval_line(scores: Summary, unit: str) -> str:
    if scores["interval"] is None:
        return f"no interval from {resampled(scores, unit)}"
    return f"95% interval {interval(scores['interval'])}, from resampling {resampled(scores, unit)}"


def unscored_line(scores: Summary) -> str | None:
    if not scores["unscored"]:
        return None
    return (
        f"{percent(scores['accuracy_with_unscored'])} if the {counted(scores['unscored'], 'picture')} "
        f"with no face or several count{'s' * (scores['unscored'] == 1)} as wrong"
    )


def unrestricted_line(summary: Summary) -> str:
    """What a saved model's unrestricted accuracy measures."""
    classes = summary["model"]["classes"]
    lacking = [name for name in summary["unrestricted"]["recall"] if name not in classes]
    wrong = f", with every face of {', '.join(lacking)} counted wrong" if lacking else ""
    return f"choosing among all {len(classes)} of the model's classes{wrong}"


def repeats_line(summary: Summary) -> str | None:
    repeats = summary["repeats"]
    if repeats["count"] == 1:
        return None
    return (
        f"Over {repeats['count']} repeats: mean {percent(repeats['mean'])}, "
        f"standard deviation {points(repeats['std'])} points, "
        f"range {percent(repeats['min'])} to {percent(repeats['max'])}."
    )


def counts_line(summary: Summary) -> str:
    parts = [f"{summary['n']:,} images"]
    if summary["tested"] != summary["n"]:
        parts[0] += f" ({summary['tested']:,} tested)"
    if summary["subjects"] is not None:
        parts.append(f"{summary['subjects']:,} subjects")
        if summary["tested_subjects"] != summary["subjects"]:
            parts[-1] += f" ({summary['tested_subjects']:,} tested)"
    parts.append(_outputs(summary))
    if summary["undecided"]:
        parts.append(f"{summary['undecided']:,} more images with votes but no label")
    if summary["skipped"]:
        parts.append(f"{len(summary['skipped']):,} skipped")
    return ", ".join(filter(None, [summary["known_as"], *parts]))


def origins(summary: Summary) -> dict[str, str]:
    """The data, the model and the protocol, by heading."""
    lines = {
        "Data": summary["data"] and _data_line(summary["data"]),
        "Test data": summary["test_data"] and _data_line(summary["test_data"]),
        "Model": summary["model"] and _model_line(summary["model"], "a model in memory"),
        "Started from": summary["start_from"] and _model_line(summary["start_from"], "another model"),
        "Recipe": summary["recipe"],
        "Protocol": summary["description"],
    }
    return {heading: line for heading, line in lines.items() if line}


def settings_line(summary: Summary) -> str:
    settings = summary["settings"]
    pictures = {None: "each judged a crop or a photo", True: "all taken as crops", False: "all searched as photos"}
    return (
        f"Seed {summary['seed']}. Pictures: {pictures[settings['crops']]}. "
        f"Features: {', '.join(settings['features'])}. {settings.get('classifier') or settings['regressor']}"
    )


def _data_line(data: Summary) -> str:
    return ", ".join(data["paths"]) or "a set in memory"


def _model_line(model: Summary, unnamed: str) -> str:
    trained = f", trained on {model['n']:,} faces" if "n" in model else ""
    name = model["path"] or unnamed
    balance = "" if "targets" in model else f", balance {model['balance']:g}"
    return f"{name} ({_outputs(model)}{trained}{balance})"


def _outputs(record: Summary) -> str:
    return counted(len(record["targets"]), "target") if "targets" in record else f"{len(record['classes'])} classes"
