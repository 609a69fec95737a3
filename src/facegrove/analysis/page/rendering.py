"""Filling in the page's template."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from importlib.metadata import version
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from facegrove._utils.escaping import printable
from facegrove.analysis.page.timeline import Timeline
from facegrove.analysis.tables import Row
from facegrove.datasets.text import counted
from facegrove.faces.measures import Measures

MOST_CONDITIONS = 30
_GOLDEN_ANGLE = 137.5  # Hues this far apart stay distinct longest, however many there are.


class Panel(NamedTuple):
    """One measure in every condition, on an axis from `low` to `high`."""

    name: str
    rows: list[Row]
    low: float
    high: float

    def place(self, value: float) -> str:
        return f"{min(max((value - self.low) / (self.high - self.low), 0), 1):.1%}"


def render_page(
    recordings: Sequence[Row],
    conditions: Sequence[Row],
    timelines: Sequence[Timeline],
    classes: Sequence[str],
    settings: Mapping[str, object],
) -> Iterator[str]:
    kinds = list(dict.fromkeys(row["trial_type"] for row in conditions))
    hues = {kind: round(250 + _GOLDEN_ANGLE * index) % 360 for index, kind in enumerate(kinds[:MOST_CONDITIONS])}
    by_measure: defaultdict[str, list[Row]] = defaultdict(list)
    for row in conditions:
        if row["trial_type"] in hues:
            by_measure[row["measure"]].append(row)

    def panels(prefix: str, names: Sequence[str]) -> list[Panel]:
        return [_panel(name, by_measure[prefix + name]) for name in names if prefix + name in by_measure]

    environment = Environment(
        loader=PackageLoader("facegrove.analysis.page", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"printable": printable, "counted": counted}
    changes = panels("change_", classes)
    reach = max((max(-panel.low, panel.high) for panel in changes), default=0)
    return environment.get_template("page.html.jinja").generate(
        version=version("facegrove"),
        settings=settings,
        classes=classes,
        recordings=list(zip(recordings, timelines, strict=True)),
        participants=len({row["participant"] for row in recordings}),
        trials=sum(row["trials"] for row in recordings),
        hues=hues,
        conditions_left_out=len(kinds) - len(hues),
        probabilities=[panel._replace(low=0, high=1) for panel in panels("p_", classes)],
        changes=[panel._replace(low=-min(reach, 1), high=min(reach, 1)) for panel in changes],
        measures=panels("", [*Measures._fields, "blink_rate"]),
    )


def _panel(name: str, rows: list[Row]) -> Panel:
    values = [row[end] for row in rows for end in ("low", "mean", "high") if row[end] is not None] or [0]
    margin = 0.05 * (max(values) - min(values)) + 0.001
    return Panel(name, rows, min(values) - margin, max(values) + margin)
