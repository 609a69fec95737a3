"""A result as it is printed."""

from collections.abc import Iterator, Mapping

from rich import box
from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, Group, RenderableType
from rich.table import Table as RichTable
from rich.text import Text

from facegrove._utils.escaping import printable
from facegrove._utils.options import option
from facegrove.datasets.text import counted, some
from facegrove.report import tables, target_tables, wording
from facegrove.report.tables import Table
from facegrove.report.wording import Summary, layer_count, percent

MAX_UNBROKEN = 16
CHANGES_SHOWN = 30
_GAP = 2  # Between two columns.


def evaluation_text(summary: Summary) -> Iterator[RenderableType]:
    yield from _setting(summary)
    yield from _target_scores(summary) if "targets" in summary else _class_scores(summary)


def _target_scores(summary: Summary) -> Iterator[RenderableType]:
    yield Text(f"\n{target_tables.intervals_line(summary)}")
    if unscored := target_tables.unscored_line(summary):
        yield Text(unscored, style="yellow")
    for title, table in target_tables.titled_tables(summary).items():
        yield _titled(title, table)


def _class_scores(summary: Summary) -> Iterator[RenderableType]:
    yield from _accuracy("Accuracy", summary, summary["resampled_by"])
    if repeats := wording.repeats_line(summary):
        yield Text(repeats)
    yield Text(f"Balanced accuracy {percent(summary['balanced_accuracy'])}, macro F1 {summary['macro_f1']:.3f}")
    yield Text(f"Layers grown {layer_count(summary['layers']['grown'])}, kept {layer_count(summary['layers']['kept'])}")
    if unrestricted := summary["unrestricted"]:
        yield from _accuracy("Unrestricted accuracy", unrestricted, summary["resampled_by"])
        recall = percent(unrestricted["balanced_accuracy"])
        yield Text(printable(f"Mean recall {recall}, {wording.unrestricted_line(summary)}"))
    yield _titled("Recall by class", tables.class_table(summary))
    yield _titled("Confusion matrix (rows are true classes, columns predicted)", tables.narrow_confusion_table(summary))
    for title, table in tables.breakdown_tables(summary).items():
        yield _titled(title, table)
    if summary["baselines"]:
        yield _titled("Baselines (difference: baseline minus deep forest, in points)", tables.baseline_table(summary))
    if summary["published"]:
        yield _titled("Published figures", tables.published_table(summary))


def study_text(summaries: Mapping[int, Summary]) -> Iterator[RenderableType]:
    first = next(iter(summaries.values()))
    yield from _setting(first)
    yield _titled("Learners a layer (SD and range over repeats; median time of a fit)", tables.study_table(summaries))
    if first["published"]:
        yield _titled("Published by Ekundayo and Viriri", tables.published_study_table(first))


def comparison_text(summary: Summary) -> Iterator[RenderableType]:
    for name, run in ("A", summary["a"]), ("B", summary["b"]):
        yield Text(f"{name}: accuracy {percent(run['accuracy'])}" if "accuracy" in run else name, style="bold")
        yield from _origins(run)
        yield Text()
    if paths := summary["left_out"]:
        count = counted(len(paths), "picture")
        yield Text(printable(f"Left out of both runs: {count} that one had been trained on ({some(paths, 3)})."))
    yield from _target_comparison(summary) if "targets" in summary else _class_comparison(summary)


def _target_comparison(summary: Summary) -> Iterator[RenderableType]:
    yield Text(target_tables.intervals_line(summary))
    yield _titled("Scores", target_tables.run_table(summary))
    yield _titled("Difference, B minus A", target_tables.difference_table(summary["targets"]))


def _class_comparison(summary: Summary) -> Iterator[RenderableType]:
    resampled, bounds = wording.resampled(summary, summary["resampled_by"]), summary["interval"]
    yield Text.assemble(
        (f"Difference, B minus A: {wording.difference(summary['difference'])} points", "bold"),
        f" (95% interval {wording.difference(bounds)}, from resampling {resampled})",
    )
    if bounds and bounds[0] <= 0 <= bounds[1]:
        yield Text("The interval includes zero, so these faces do not tell the runs apart.")
    changed = summary["changed"]
    yield Text(
        f"Faces that changed: {len(changed):,} of {summary['tested']:,}. "
        f"B does better on {summary['better']:,} and worse on {summary['worse']:,}."
    )
    if changed:
        yield _titled("Changed faces", tables.change_table(changed[:CHANGES_SHOWN]))
    if more := len(changed[CHANGES_SHOWN:]):
        yield Text(f"and {more:,} more, which {option('json')} lists.")


def _setting(summary: Summary) -> Iterator[Text]:
    yield Text(wording.counts_line(summary), style="bold")
    yield from _origins(summary)


def _origins(summary: Summary) -> Iterator[Text]:
    for heading, line in wording.origins(summary).items():
        yield Text(f"{heading}: {printable(line)}")
    yield Text(summary["separation"], style="" if summary["by_subject"] else "yellow")


def _accuracy(title: str, scores: Summary, unit: str) -> Iterator[Text]:
    yield Text.assemble(
        (f"\n{title} {percent(scores['accuracy'])}", "bold"), f" ({wording.interval_line(scores, unit)})"
    )
    if unscored := wording.unscored_line(scores):
        yield Text(unscored, style="yellow")


def _titled(title: str, table: Table) -> Group:
    return Group(Text(f"\n{printable(title)}", style="bold"), _FittedTable(table))


class _FittedTable:
    """Scores that do not fit the terminal's width go on in a block below, beside the rows' names again."""

    def __init__(self, table: Table) -> None:
        self._columns = table.columns
        self._rows = [list(map(printable, row)) for row in table.rows]
        self._widths = list(map(self._least_width, range(len(table.columns))))

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[RenderableType]:
        first, *others = self._blocks(options.max_width)
        yield self._grid(first)
        for block in others:
            yield Group(Text(), self._grid(block))

    def _least_width(self, index: int) -> int:
        """Only text may wrap: a number broken over two lines would read as two numbers."""
        column = self._columns[index]
        heading, widest = printable(column.heading), max(cell_len(row[index]) for row in self._rows)
        if not column.show:
            return min(max(widest, cell_len(heading)), MAX_UNBROKEN)
        return max(widest, *map(cell_len, heading.split() if len(heading) > 8 else [heading]))

    def _blocks(self, width: int) -> list[list[int]]:
        """The columns of each. An interval stays with its score."""
        names = [index for index, column in enumerate(self._columns) if index == 0 or not column.show]
        scores: list[list[int]] = []
        for index, column in enumerate(self._columns):
            if index in names:
                continue
            if scores and len(column.keys) == 2:
                scores[-1].append(index)
            else:
                scores.append([index])
        blocks = [names]
        for score in scores:
            if blocks[-1] != names and sum(self._widths[index] + _GAP for index in blocks[-1] + score) - _GAP > width:
                blocks.append(names)
            blocks[-1] = sorted(blocks[-1] + score)
        return blocks

    def _grid(self, block: list[int]) -> RichTable:
        grid = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        for index in block:
            heading, width = Text(printable(self._columns[index].heading)), self._widths[index]
            if self._columns[index].show:
                grid.add_column(heading, justify="right", width=width, min_width=width)
            else:
                grid.add_column(heading, overflow="fold", min_width=width)
        for row in self._rows:
            grid.add_row(*(Text(row[index]) for index in block))
        return grid
