"""A result as it is printed."""

from collections.abc import Iterator, Mapping

from rich import box
from rich.console import Group, RenderableType
from rich.table import Column
from rich.table import Table as RichTable
from rich.text import Text

from facegrove._utils.escaping import printable
from facegrove.report import tables
from facegrove.report.tables import Summary, Table, interval, layer_count, percent

MAX_UNBROKEN = 16


def evaluation_text(summary: Summary) -> Iterator[RenderableType]:
    yield from _setting(summary)
    yield Text.assemble(
        (f"\nAccuracy {percent(summary['accuracy'])}", "bold"),
        f" (95% interval {interval(summary['interval'])}, resampled by {summary['resampled_by']})",
    )
    if repeats := tables.repeats_line(summary):
        yield Text(repeats)
    yield Text(f"Balanced accuracy {percent(summary['balanced_accuracy'])}, macro F1 {summary['macro_f1']:.3f}")
    yield Text(f"Layers grown {layer_count(summary['layers']['grown'])}, kept {layer_count(summary['layers']['kept'])}")
    yield _titled("Recall by class", tables.class_table(summary))
    yield _titled("Confusion matrix (rows are true classes, columns predicted)", tables.confusion_table(summary))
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


def _setting(summary: Summary) -> Iterator[Text]:
    yield Text(f"Data: {tables.data_line(summary)}")
    yield Text(f"Recipe: {printable(summary['recipe'])}")
    yield Text(f"Protocol: {summary['description']}")
    yield Text(summary["separation"], style="" if summary["by_subject"] else "yellow")


def _titled(title: str, table: Table) -> Group:
    columns = [
        Column(Text(printable(name)), justify="left" if index in table.text_columns else "right", overflow="fold")
        for index, name in enumerate(table.header)
    ]
    for index, column in enumerate(columns):
        # Only long text may wrap: a number broken over two lines would read as two numbers.
        column.min_width = min(max(len(row[index]) for row in table.rows), MAX_UNBROKEN)
    grid = RichTable(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for row in table.rows:
        grid.add_row(*(Text(printable(cell)) for cell in row))
    return Group(Text(f"\n{title}", style="bold"), grid)
