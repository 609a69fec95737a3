"""The report's figures. Margins are set by hand: automatic layout would draw each figure twice more."""

import io
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, cast

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.text import Text
from matplotlib.ticker import FuncFormatter, MaxNLocator

from facegrove._utils.escaping import printable
from facegrove._utils.fonts import legible
from facegrove.evaluation import Evaluation

GREEN, AMBER, GREY, INK = "#1f7a55", "#c9781c", "#9aa5a0", "#24302b"
WIDTH, HEIGHT = 4.8, 3.6
MAX_NAMES = 20
"""More classes or subjects than this are drawn without their names."""

_STYLE: dict[Any, Any] = {
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "font.size": 9.5,
    "text.parse_math": False,  # Dollar signs in users' names are text.
    "text.usetex": False,
    "text.color": INK,
    "axes.labelcolor": INK,
    "axes.edgecolor": GREY,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e6ebe8",
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "legend.frameon": False,
    "legend.fontsize": 8.5,
    "lines.markersize": 5,
    "svg.fonttype": "none",
    "svg.hashsalt": "facegrove",
}


def draw_figures(result: Evaluation) -> dict[str, dict[str, bytes]]:
    """The `svg` and `png` file of each figure that applies to the result."""
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # The SVG keeps such text, for the reader's own fonts.
        drawn = {name: draw(result) for name, draw in FIGURES.items()}
        return {name: _files(axes) for name, axes in drawn.items() if axes is not None}


def _files(axes: Axes) -> dict[str, bytes]:
    figure, svg, png = cast(Figure, axes.figure), io.BytesIO(), io.BytesIO()
    figure.savefig(svg, format="svg", metadata={"Date": None})
    _make_legible(axes)
    figure.savefig(png, format="png", dpi=200, pil_kwargs={"compress_level": 1})
    return {"svg": svg.getvalue(), "png": png.getvalue()}


def _make_legible(axes: Axes) -> None:
    """A PNG file cannot leave names in other scripts to the reader's fonts, as an SVG file does."""
    for text in axes.findobj(Text):
        if not text.get_text().isascii():
            shown, font = legible(text.get_text())
            text.set(text=shown, fontproperties=FontProperties(fname=font, size=text.get_fontsize()))
    for axis in (axes.xaxis, axes.yaxis):
        if isinstance(formatter := axis.get_major_formatter(), FuncFormatter):  # It sets its labels at each drawing.
            axis.set_major_formatter(partial(_legible_label, formatter))


def _legible_label(formatter: FuncFormatter, place: float, number: int | None) -> str:
    return legible(formatter(place, number))[0]


def _axes(x_label: str, y_label: str, left: float = 0.75, bottom: float = 0.55, height: float = HEIGHT) -> Axes:
    """Margins and height are in inches."""
    box = (left / WIDTH, bottom / height, 1 - (left + 0.25) / WIDTH, 1 - (bottom + 0.15) / height)
    axes = Figure((WIDTH, height)).add_axes(box)
    # Given positions spare matplotlib from measuring every tick label to place these.
    axes.set_xlabel(x_label, va="bottom")
    axes.xaxis.set_label_coords(0.5, -(bottom - 0.05) / height / box[3])
    axes.set_ylabel(y_label, va="top")
    axes.yaxis.set_label_coords(-(left - 0.05) / WIDTH / box[2], 0.5)
    axes.set_title("", y=1)
    return axes


def _as_percent(axes: Axes, *names: str) -> None:
    for name in names:
        axis = getattr(axes, f"{name}axis")
        axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
        axis.set_major_formatter(lambda share, _: f"{round(100 * share, 2):g}%")
        axis.grid(True)


def _short(names: Sequence[str], limit: int = 16) -> list[str]:
    """Shortened in the middle, since long names often differ only at the end."""
    half = limit // 2
    return [name if len(name) <= limit else f"{name[: half - 1]}…{name[-half:]}" for name in map(printable, names)]


def _inches(names: Sequence[str]) -> float:
    return 0.085 * max(map(len, names))


def _confusion(result: Evaluation) -> Axes:
    counts, names = result.confusion, _short(result.classes)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    axes = _axes("Predicted class", "True class", left=0.45 + _inches(names), bottom=0.45 + 0.6 * _inches(names))
    edges = np.arange(len(names) + 1) - 0.5
    axes.pcolormesh(edges, edges, shares, cmap="Greens", vmin=0, vmax=1.15, edgecolors="white", linewidth=0.8)
    axes.invert_yaxis()
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    if len(names) <= MAX_NAMES:
        size = min(9.5, 110 / len(names))
        axes.set_xticks(range(len(names)), names, rotation=35, ha="right", rotation_mode="anchor", size=size)
        axes.set_yticks(range(len(names)), names, size=size)
        size = min(size, 300 / len(names) / len(str(counts.max())))
        for row, column in np.argwhere(counts):
            colour = "white" if shares[row, column] > 0.65 else INK
            axes.text(column, row, str(counts[row, column]), ha="center", va="center", color=colour, size=size)
    return axes


def _roc(result: Evaluation) -> Axes | None:
    if not result.roc_curves:
        return None
    axes = _axes("False positive rate", "True positive rate")
    axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.8, linestyle=":")
    names = _short(result.classes)
    for label, curve in result.roc_curves.items():
        auc = result.summary["roc_auc"][result.classes[label]]
        axes.plot(*curve, linewidth=1.4, label=f"{auc:.3f}  {names[label]}")
    if len(names) <= 10:  # Beyond that the colours repeat.
        axes.legend(loc="lower right", title="AUC", alignment="left")
    axes.set(xlim=(-0.02, 1), ylim=(0, 1.02))
    _as_percent(axes, "x", "y")
    return axes


def _rank(result: Evaluation) -> Axes:
    rates = result.summary["rank_accuracy"]
    axes = _axes("Number of predictions, k", "Recognition rate")
    axes.plot(range(1, len(rates) + 1), rates, "o-", color=GREEN, clip_on=False)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    _fit_shares(axes, rates)
    return axes


def _fit_shares(axes: Axes, shares: Sequence[float]) -> None:
    # Some room either side, so that a flat line is not magnified into a trend.
    axes.set_ylim(max(min(shares) - 0.04, -0.005), min(max(shares) + 0.04, 1.005))
    _as_percent(axes, "y")


def _layers(result: Evaluation) -> Axes:
    layers = result.summary["layers"]
    tested, by_fold = layers["accuracy"], layers["out_of_fold_accuracy"]
    axes = _axes("Layer", "Accuracy")
    # One broken line draws far faster than a line a fold.
    points = np.array([point for scores in by_fold for point in [*enumerate(scores, start=1), (np.nan, np.nan)]])
    axes.plot(*points.T, ".-", color=GREY, linewidth=0.7, label="Training images, out of fold")
    axes.plot(range(1, len(tested) + 1), tested, "o-", color=GREEN, linewidth=2, clip_on=False, label="Test images")
    axes.set_xlim(0.7, max(layers["grown"]) + 0.3)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.legend(loc="lower right")
    _fit_shares(axes, [*tested, *np.concatenate(by_fold)])
    return axes


def _subjects(result: Evaluation) -> Axes | None:
    by_subject = result.summary["subject_accuracy"]
    if by_subject is None:
        return None
    subjects = sorted(by_subject, key=by_subject.get)
    shares, names = [by_subject[subject] for subject in subjects], _short(subjects)
    if len(names) <= MAX_NAMES:
        axes = _axes("Subject", "Accuracy", bottom=0.45 + _inches(names))
        axes.bar(range(len(names)), shares, color=GREEN)
        axes.set_xticks(range(len(names)), names, rotation=90)
    else:
        axes = _axes("Subjects, from lowest to highest", "Accuracy")
        axes.stairs(shares, fill=True, facecolor=(GREEN, 0.25), edgecolor=GREEN, linewidth=1.4)
        axes.set_xlim(0, len(names))
    axes.axhline(result.accuracy, color=AMBER, linestyle="--")
    axes.set_ylim(0, 1.02)
    _as_percent(axes, "y")
    return axes


def _calibration(result: Evaluation) -> Axes:
    bins = result.summary["calibration"]
    axes = _axes("Confidence", "Accuracy")
    axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.8, linestyle=":")
    axes.plot(bins["confidence"], bins["accuracy"], color=GREEN, linewidth=1)
    areas = 10 + 190 * np.array(bins["counts"]) / max(bins["counts"])
    axes.scatter(bins["confidence"], bins["accuracy"], areas, color=GREEN, edgecolors="white", zorder=3, clip_on=False)
    axes.set(xlim=(0, 1), ylim=(0, 1.02))
    _as_percent(axes, "x", "y")
    return axes


def _baselines(result: Evaluation) -> Axes | None:
    if not result.summary["baselines"]:
        return None
    methods = [result.summary | {"title": "Deep forest"}, *result.summary["baselines"].values()]
    titles = [method["title"] for method in methods]
    axes = _axes("Accuracy and its 95% interval", "", left=_inches(titles), height=0.9 + 0.4 * len(methods))
    for row, method in enumerate(methods):
        colour = AMBER if row else GREEN
        if method["interval"]:
            axes.plot(method["interval"], [row, row], color=colour, linewidth=2)
        axes.plot(method["accuracy"], row, "o", color=colour, markersize=7)
    axes.set_yticks(range(len(methods)), titles)
    axes.set_ylim(len(methods) - 0.5, -0.5)
    _as_percent(axes, "x")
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
