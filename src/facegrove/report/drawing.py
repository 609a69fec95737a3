"""What the figures share. Each is sized to hold its text, since automatic layout would draw it twice more."""

import io
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple, cast

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.text import Text
from matplotlib.textpath import text_to_path
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import ScaledTranslation
from rich.cells import cell_len, chop_cells

from facegrove._utils.escaping import printable
from facegrove._utils.fonts import legible

GREEN, AMBER, GREY, INK = "#1f7a55", "#c9781c", "#9aa5a0", "#24302b"
LINE_HEIGHT = 0.17
"""In inches, as all lengths here are, at the usual size of text."""

_TEXT_SIZE, _DPI, _MOST_PIXELS_A_SIDE = 9.5, 200, 6000

_STYLE: dict[Any, Any] = {
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "font.size": _TEXT_SIZE,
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


class Drawing(NamedTuple):
    svg: bytes
    png: bytes
    width: float


@contextmanager
def styled() -> Iterator[None]:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # The SVG keeps such text, for the reader's own fonts.
        yield


def rendered(axes: Axes) -> Drawing:
    figure, svg, png = cast(Figure, axes.figure), io.BytesIO(), io.BytesIO()
    figure.savefig(svg, format="svg", metadata={"Date": None})
    # A PNG file cannot leave a script that no font here has to the reader's fonts.
    for text in axes.texts:
        if not text.get_text().isascii():
            text.set_text(legible(text.get_text())[0])
    dpi = min(_DPI, _MOST_PIXELS_A_SIDE / max(figure.get_size_inches()))
    figure.savefig(png, format="png", dpi=dpi, pil_kwargs={"compress_level": 1})
    return Drawing(svg.getvalue(), png.getvalue(), figure.get_figwidth())


def new_axes(
    x_label: str,
    y_label: str,
    size: tuple[float, float] = (3.8, 2.7),
    left: float = 0.75,
    bottom: float = 0.55,
    right: float = 0.3,
    top: float = 0.15,
) -> Axes:
    """A plot of that size, on a figure that adds the margins."""
    width, height = left + size[0] + right, bottom + size[1] + top
    axes = Figure((width, height)).add_axes((left / width, bottom / height, size[0] / width, size[1] / height))
    # Given positions spare matplotlib from measuring every tick label to place these.
    axes.set_xlabel(x_label, va="bottom")
    axes.xaxis.set_label_coords(0.5, -(bottom - 0.05) / size[1])
    axes.set_ylabel(y_label, va="top")
    axes.yaxis.set_label_coords(-(left - 0.05) / size[0], 0.5)
    axes.set_title("", y=1)
    return axes


def as_percent(axes: Axes, *names: str) -> None:
    for name in names:
        axis = getattr(axes, f"{name}axis")
        axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
        axis.set_major_formatter(lambda share, _: f"{round(100 * share, 2):g}%")
        axis.grid(True)


@dataclass(frozen=True)
class Labels:
    """Users' names, whole: each is wrapped, has a font for its script, and is measured in it."""

    texts: list[str]
    fonts: list[FontProperties]
    width: float
    lines: int

    @classmethod
    def of(cls, names: Sequence[str], size: float = _TEXT_SIZE, columns: int = 36) -> Labels:
        texts = [_wrapped(printable(name), columns) for name in names]
        shown = [legible(text) for text in texts]
        fonts = [FontProperties(fname=font, size=size) for _, font in shown]
        width = max(
            _width(line, font) for (text, _), font in zip(shown, fonts, strict=True) for line in text.split("\n")
        )
        return cls(texts, fonts, width, max(text.count("\n") + 1 for text in texts))

    @property
    def height(self) -> float:
        return self.lines * LINE_HEIGHT * self.fonts[0].get_size() / _TEXT_SIZE

    def draw(self, axes: Axes, place: int, x: float, y: float, **options: Any) -> Text:
        return axes.text(x, y, self.texts[place], fontproperties=self.fonts[place], **options)

    def beside(self, axes: Axes, gap: float = 0.1) -> None:
        """Name the rows 0, 1, 2 and so on."""
        transform = axes.get_yaxis_transform() + ScaledTranslation(-gap, 0, axes.figure.dpi_scale_trans)
        axes.set_yticks([])
        for place in range(len(self.texts)):
            self.draw(axes, place, 0, place, ha="right", va="center", transform=transform)

    def under(self, axes: Axes, slanted: bool) -> None:
        """Name the columns 0, 1, 2 and so on."""
        transform = axes.get_xaxis_transform() + ScaledTranslation(0, -0.12, axes.figure.dpi_scale_trans)
        slant = {"rotation": 45, "rotation_mode": "anchor", "ha": "right"} if slanted else {"ha": "center"}
        axes.set_xticks([])
        for place in range(len(self.texts)):
            self.draw(axes, place, place, 0, va="center", transform=transform, **slant)


def _wrapped(name: str, columns: int) -> str:
    """Break after spaces and joining marks, or else anywhere. An East Asian character takes two columns."""
    lines = [""]
    for word in re.split(r"(?<=[ _/-])", name):
        for piece in chop_cells(word, columns):
            if cell_len(lines[-1] + piece.rstrip()) > columns:
                lines.append("")
            lines[-1] += piece
    return "\n".join(line.rstrip() for line in lines)


def _width(line: str, font: FontProperties) -> float:
    """A browser may draw other scripts in a wider font than the one measured, so those get some room to spare."""
    points = text_to_path.get_text_width_height_descent(line, font, ismath=False)[0]
    return points / 72 * (1.03 if line.isascii() else 1.15)
