"""The report's figures."""

from collections.abc import Callable, Sequence
from math import ceil
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.ticker import MaxNLocator

from facegrove.evaluation import Evaluation, TargetEvaluation
from facegrove.report.drawing import (
    AMBER,
    GREEN,
    GREY,
    INK,
    LINE_HEIGHT,
    Drawing,
    Labels,
    as_percent,
    new_axes,
    rendered,
    styled,
)

SCATTER = "scatter_"
"""With a target's number after it, the name of its figure."""
MOST_SUBJECTS_NAMED = 20
MOST_CURVES_TOGETHER = 8
FEW_FACES = 10
"""A bin of confidence with fewer faces is too noisy to join to the others."""

_DIAGONAL: dict[str, Any] = {"color": GREY, "linewidth": 0.8, "linestyle": ":"}
_LONGEST_SHORT_NAME = 1.3  # In inches.


def draw_figures(result: Evaluation | TargetEvaluation) -> dict[str, Drawing]:
    """Each figure that applies to the result."""
    with styled():
        if isinstance(result, TargetEvaluation):
            return {f"{SCATTER}{place + 1}": rendered(_scatter(result, place)) for place in range(len(result.targets))}
        drawn = {name: draw(result) for name, draw in FIGURES.items()}
        return {name: rendered(axes) for name, axes in drawn.items() if axes is not None}


def _scatter(result: TargetEvaluation, place: int) -> Axes:
    truth, predicted, title = (
        result.truth[:, place],
        result.predicted[:, place],
        Labels.of([result.targets[place]], columns=28),
    )
    axes = new_axes("True value", "Predicted value", size=(2.7, 2.7), left=0.85, bottom=0.65, top=0.3 + title.height)
    title.draw(axes, 0, 0.5, 1.07, ha="center", va="bottom", transform=axes.transAxes)
    ends = [min(truth.min(), predicted.min()), max(truth.max(), predicted.max())]
    axes.plot(ends, ends, **_DIAGONAL)
    opacity = float(np.clip(8 / np.sqrt(len(truth)), 0.05, 0.7))
    axes.scatter(truth, predicted, s=14, color=GREEN, alpha=opacity, linewidths=0, rasterized=len(truth) > 2000)
    axes.locator_params(nbins=5)
    axes.grid(True)
    return axes


def _confusion(result: Evaluation) -> Axes:
    counts, count = result.confusion, len(result.classes)
    size = 9.5 if count <= 8 else 8
    names = Labels.of(result.classes, size=size)
    # Names that are too long to slant under the columns are numbered.
    numbered = names.width > _LONGEST_SHORT_NAME
    numbers = Labels.of([str(place) for place in range(1, count + 1)], size=size)
    gap = numbers.width + 0.25 if numbered else 0.1
    cell_width = max(3 / count, 0.23, (len(str(counts.max())) + 1) * size / 110)
    cell_height = max(2.4 / count, names.height + 0.07)
    axes = new_axes(
        "Predicted class, by number" if numbered else "Predicted class",
        "True class",
        size=(count * cell_width, count * cell_height),
        left=0.35 + names.width + gap,
        bottom=0.55 if numbered else 0.5 + 0.72 * names.width,
    )
    shares, edges = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1), np.arange(count + 1) - 0.5
    axes.pcolormesh(
        edges, edges, shares, cmap="Greens", vmin=0, vmax=1.15, edgecolors="white", linewidth=0.8, rasterized=count > 50
    )
    axes.invert_yaxis()
    axes.spines[:].set_visible(False)
    names.beside(axes, gap)
    if numbered:
        numbers.beside(axes)
    (numbers if numbered else names).under(axes, slanted=not numbered)
    for row, column in np.argwhere(counts):
        colour = "white" if shares[row, column] > 0.65 else INK
        axes.text(column, row, str(counts[row, column]), ha="center", va="center", color=colour, size=size)
    return axes


def _roc(result: Evaluation) -> Axes | None:
    if not result.roc_curves:
        return None
    curves, names = list(result.roc_curves.values()), [result.classes[label] for label in result.roc_curves]
    areas = [f"{result.summary['roc_auc'][name]:.3f}" for name in names]
    if len(curves) <= MOST_CURVES_TOGETHER and (labels := Labels.of(names, size=8.5)).width <= _LONGEST_SHORT_NAME:
        return _roc_together(curves, labels, areas)
    return _roc_panels(curves, Labels.of(names, size=8, columns=20), areas)


def _roc_together(curves: Sequence[tuple[np.ndarray, np.ndarray]], labels: Labels, areas: list[str]) -> Axes:
    """The key stands beside the plot, where no curve can cross it."""
    width, height, step = 2.7, 2.7, 0.24
    axes = new_axes("False positive rate", "True positive rate", size=(width, height), right=1.1 + labels.width)
    axes.plot([0, 1], [0, 1], **_DIAGONAL)
    inches = axes.figure.dpi_scale_trans
    left, top = 0.75 + width + 0.25, 0.55 + height
    axes.text(left + 0.28, top - 0.1, "AUC", size=8.5, va="center", transform=inches)
    for place, curve in enumerate(curves):
        [line], y = axes.plot(*curve, linewidth=1.4), top - 0.25 - (place + 0.5) * step
        axes.plot([left, left + 0.2], [y, y], color=line.get_color(), linewidth=2, transform=inches, clip_on=False)
        axes.text(left + 0.28, y, areas[place], size=8.5, va="center", transform=inches)
        labels.draw(axes, place, left + 0.72, y, va="center", transform=inches)
    axes.set(xlim=(-0.02, 1), ylim=(0, 1.02))
    as_percent(axes, "x", "y")
    return axes


def _roc_panels(curves: Sequence[tuple[np.ndarray, np.ndarray]], labels: Labels, areas: list[str]) -> Axes:
    """A small panel for each class. They share one Axes, measured in inches, which draws far faster than many."""
    count, side = len(curves), 1.0
    across, down = max(side, labels.width) + 0.18, side + labels.height + 0.2
    columns = ceil(count / ceil(count / max(8 // across, count**0.5)))
    width, height = max(columns * across, 3), ceil(count / columns) * down
    axes = new_axes(
        "False positive rate (both axes: 0 to 100%)", "True positive rate", size=(width, height), left=0.35, bottom=0.3
    )
    corners = [(place % columns * across, height - (place // columns + 1) * down) for place in range(count)]
    frame, diagonal = np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)]), np.array([(0, 0), (1, 1)])
    for shapes, style in [
        ([frame] * count, {"color": GREY, "linewidth": 0.5}),
        ([diagonal] * count, _DIAGONAL),
        (list(map(np.column_stack, curves)), {"color": GREEN, "linewidth": 1.4}),
    ]:
        lines = [side * shape + corner for shape, corner in zip(shapes, corners, strict=True)]
        axes.add_collection(LineCollection(lines, clip_on=False, **style))
    for place, (x, y) in enumerate(corners):
        labels.draw(axes, place, x, y + side + 0.04, va="bottom")
        axes.text(x + side - 0.04, y + 0.05, f"AUC {areas[place]}", size=7.5, ha="right")
    axes.set(xlim=(0, width), ylim=(0, height), xticks=[], yticks=[])
    axes.spines[:].set_visible(False)
    return axes


def _rank(result: Evaluation) -> Axes:
    rates = result.summary["rank_accuracy"]
    axes = new_axes("Number of predictions, k", "Recognition rate")
    axes.plot(range(1, len(rates) + 1), rates, "o-" if len(rates) <= 30 else "-", color=GREEN, clip_on=False)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    _fit_shares(axes, rates)
    return axes


def _fit_shares(axes: Axes, shares: Sequence[float]) -> None:
    # Some room either side, so that a flat line is not magnified into a trend.
    axes.set_ylim(max(min(shares) - 0.04, -0.005), min(max(shares) + 0.04, 1.005))
    as_percent(axes, "y")


def _key_above(axes: Axes) -> None:
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1.02), borderaxespad=0, borderpad=0)


def _layers(result: Evaluation) -> Axes:
    layers = result.summary["layers"]
    tested, by_fold = layers["accuracy"], layers["out_of_fold_accuracy"]
    trained_label, tested_label = (
        ("Another set: the model's training images, out of fold", "This set")
        if result.plan.protocol == "model"
        else ("Training images, out of fold", "Test images")
    )
    axes = new_axes("Layer", "Accuracy", size=(3.8, 2.3), top=0.55)
    axes.plot(range(1, len(tested) + 1), tested, "o-", color=GREEN, lw=2, clip_on=False, zorder=3, label=tested_label)
    # One broken line draws far faster than a line a fold.
    points = np.array([point for scores in by_fold for point in [*enumerate(scores, start=1), (np.nan, np.nan)]])
    axes.plot(*points.T, ".-", color=GREY, linewidth=0.7, label=trained_label)
    axes.set_xlim(0.7, max(layers["grown"]) + 0.3)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    _key_above(axes)
    _fit_shares(axes, [*tested, *np.concatenate(by_fold)])
    return axes


def _subjects(result: Evaluation) -> Axes | None:
    by_subject = result.summary["subject_accuracy"]
    if by_subject is None:
        return None
    subjects = sorted(by_subject, key=by_subject.get)
    shares = [by_subject[subject] for subject in subjects]
    if len(subjects) <= MOST_SUBJECTS_NAMED:
        axes = _axes_with_rows("Accuracy", Labels.of(subjects, size=8.5), spacing=0.06)
        axes.barh(range(len(subjects)), shares, color=GREEN)
        axes.axvline(result.accuracy, color=AMBER, linestyle="--")
        axes.set_xlim(0, 1.01)
        as_percent(axes, "x")
    else:
        axes = new_axes("Subjects, from lowest to highest", "Accuracy")
        axes.stairs(shares, fill=True, facecolor=(GREEN, 0.25), edgecolor=GREEN, linewidth=1.4)
        axes.axhline(result.accuracy, color=AMBER, linestyle="--")
        axes.set(xlim=(0, len(subjects)), ylim=(0, 1.02))
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        as_percent(axes, "y")
    return axes


def _axes_with_rows(x_label: str, rows: Labels, spacing: float) -> Axes:
    count, left = len(rows.texts), rows.width + 0.2
    axes = new_axes(x_label, "", size=(max(2.8, 4.55 - left), count * (rows.height + spacing)), left=left)
    axes.set_ylim(count - 0.5, -0.5)
    rows.beside(axes)
    return axes


def _calibration(result: Evaluation) -> Axes:
    summary = result.summary
    confidence, accuracy, counts = (
        np.array(summary["calibration"][key]) for key in ("confidence", "accuracy", "counts")
    )
    # Repeats predict the same faces again, which makes a bin no surer.
    sound = counts * summary["tested"] / summary["predictions"] >= FEW_FACES
    outcome = "Share of the votes" if summary["calibration"]["against"] == "votes" else "Accuracy"
    axes = new_axes("Confidence", outcome, size=(3.8, 2.3), top=0.55)
    axes.plot([0, 1], [0, 1], **_DIAGONAL)
    axes.plot(confidence[sound], accuracy[sound], "o-", color=GREEN, clip_on=False, label=f"{FEW_FACES} faces or more")
    axes.plot(
        confidence[~sound], accuracy[~sound], "o", color=GREY, mfc="white", clip_on=False, label="Too few to judge"
    )
    for x, y, count in zip(confidence, accuracy, counts, strict=True):
        axes.text(x, y + (0.035 if y < 0.1 else -0.085), str(count), size=7, ha="center")
    axes.set(xlim=(0, 1), ylim=(0, 1.02))
    _key_above(axes)
    as_percent(axes, "x", "y")
    return axes


def _baselines(result: Evaluation) -> Axes | None:
    if not result.summary["baselines"]:
        return None
    methods = [result.summary | {"title": "Deep forest"}, *result.summary["baselines"].values()]
    titles = Labels.of([method["title"] for method in methods])
    axes = _axes_with_rows("Each method's accuracy, with its 95% interval", titles, spacing=LINE_HEIGHT)
    for row, method in enumerate(methods):
        colour = AMBER if row else GREEN
        if method["interval"]:
            axes.plot(method["interval"], [row, row], color=colour, linewidth=2)
        axes.plot(method["accuracy"], row, "o", color=colour, markersize=7, clip_on=False)
    low, high = axes.get_xlim()
    axes.set_xlim(max(low, 0), min(high, 1))
    as_percent(axes, "x")
    return axes


FIGURES: dict[str, Callable[[Evaluation], Axes | None]] = {
    "confusion": _confusion,
    "roc": _roc,
    "rank": _rank,
    "layers": _layers,
    "subjects": _subjects,
    "calibration": _calibration,
    "baselines": _baselines,
}
