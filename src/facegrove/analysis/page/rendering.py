"""Filling in the page's template."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from importlib.metadata import version
from typing import NamedTuple

from facegrove._utils.escaping import printable
from facegrove._utils.templates import load_template
from facegrove._utils.wording import short_number
from facegrove.analysis.page.timeline import Timeline
from facegrove.analysis.tables import Row
from facegrove.datasets.text import counted
from facegrove.faces.measures import Measures
from facegrove.recognition.outputs import Outputs

MOST_CONDITIONS = 30
_GOLDEN_ANGLE = 137.5  # Hues this far apart stay distinct longest, however many there are.


class Panel(NamedTuple):
    """One measure in every condition, on an axis from `low` to `high`."""

    name: str
    rows: list[Row]
    low: float
    high: float
    decimals: int = 3

    def place(self, value: float) -> str:
        return f"{min(max((value - self.low) / (self.high - self.low), 0), 1):.1%}"


def render_page(
    recordings: Sequence[Row],
    conditions: Sequence[Row],
    timelines: Sequence[Timeline],
    outputs: Outputs,
    settings: Mapping[str, object],
) -> Iterator[str]:
    kinds = list(dict.fromkeys(row["trial_type"] for row in conditions))
    hues = {kind: round(250 + _GOLDEN_ANGLE * index) % 360 for index, kind in enumerate(kinds[:MOST_CONDITIONS])}
    by_measure: defaultdict[str, list[Row]] = defaultdict(list)
    for row in conditions:
        if row["trial_type"] in hues:
            by_measure[row["measure"]].append(row)

    def panels(names: Sequence[str], columns: Sequence[str]) -> list[Panel]:
        pairs = zip(names, columns, strict=True)
        return [_panel(name, by_measure[column], spans.get(name, 1)) for name, column in pairs if column in by_measure]

    def spanning(panel: Panel, low: float, high: float) -> Panel:
        decimals = max(0, 3 - math.ceil(math.log10(spans[panel.name])))
        return panel._replace(low=low, high=high, decimals=decimals)

    template = load_template(__package__, "page", printable=printable, counted=counted, short_number=short_number)
    ranges = dict(zip(outputs.names, outputs.ranges, strict=True))
    spans = {name: high - low for name, (low, high) in ranges.items()}
    changes, measures = panels(outputs.names, outputs.change_columns), [*Measures._fields, "blink_rate"]
    # Every change is drawn to the same share of its output's range.
    reach = min(1, max((max(-panel.low, panel.high) / spans[panel.name] for panel in changes), default=0))
    return template.generate(
        version=version("facegrove"),
        settings=settings,
        outputs=outputs,
        recordings=list(zip(recordings, timelines, strict=True)),
        participants=len({row["participant"] for row in recordings}),
        trials=sum(row["trials"] for row in recordings),
        hues=hues,
        conditions_left_out=len(kinds) - len(hues),
        levels=[spanning(panel, *ranges[panel.name]) for panel in panels(outputs.names, outputs.columns)],
        changes=[spanning(panel, -reach * spans[panel.name], reach * spans[panel.name]) for panel in changes],
        measures=[
            panel._replace(decimals=1) if panel.name == "blink_rate" else panel for panel in panels(measures, measures)
        ],
    )


def _panel(name: str, rows: list[Row], span: float) -> Panel:
    values = [row[end] for row in rows for end in ("low", "mean", "high") if row[end] is not None] or [0]
    margin = 0.05 * (max(values) - min(values)) + 0.001 * span
    return Panel(name, rows, min(values) - margin, max(values) + margin)
