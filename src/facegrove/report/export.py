"""A result's tables as CSV files of plain numbers, and as LaTeX."""

import re
from collections.abc import Callable

from facegrove._utils.escaping import csv_text, printable
from facegrove.report import tables, target_tables
from facegrove.report.tables import Table
from facegrove.report.wording import Summary

TABLES: dict[str, Callable[[Summary], Table | None]] = {
    "scores": tables.overall_table,
    "classes": tables.class_table,
    "confusion": tables.confusion_table,
    "baselines": lambda summary: tables.baseline_table(summary) if summary["baselines"] else None,
    "subjects": lambda summary: tables.subject_table(summary) if summary["subject_accuracy"] else None,
    "by": lambda summary: tables.all_breakdowns_table(summary["by"]) if summary["by"] else None,
    "by_unrestricted": lambda summary: (
        tables.all_breakdowns_table(summary["unrestricted"]["by"])
        if summary["by"] and summary["unrestricted"]
        else None
    ),
}
TARGET_TABLES: dict[str, Callable[[Summary], Table | None]] = {
    "scores": target_tables.score_table,
    "baselines": lambda summary: target_tables.baseline_table(summary) if summary["baselines"] else None,
    "differences": lambda summary: target_tables.baseline_difference_table(summary) if summary["baselines"] else None,
    "subjects": lambda summary: target_tables.subject_table(summary) if summary["subject_scores"] else None,
    "repeats": lambda summary: target_tables.repeat_table(summary) if summary["repeats"]["count"] > 1 else None,
    "by": lambda summary: target_tables.all_breakdowns_table(summary) if summary["by"] else None,
}

_LATEX = {character: f"\\{character}" for character in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",
    # At the start of a row, these would be read as options of the line break before.
    "[": "{[}",
    "*": "{*}",
}


def table_files(summary: Summary) -> dict[str, str]:
    """By file name, for each table that applies."""
    makers = TARGET_TABLES if "targets" in summary else TABLES
    made = {name: table for name, make in makers.items() if (table := make(summary))}
    return {f"{name}.{suffix}": write(table) for name, table in made.items() for suffix, write in FORMATS.items()}


def _csv(table: Table) -> str:
    rows: list[list[object]] = [[key for column in table.columns for key in column.keys]]
    for values in table.values:
        rows.append([])
        for column, value in zip(table.columns, values, strict=True):
            rows[-1] += [value] if len(column.keys) == 1 else value or (None, None)
    return csv_text(rows)


def _latex(table: Table) -> str:
    """A tabular that needs no package."""
    alignment = "".join("r" if column.show else "l" for column in table.columns)
    header, *rows = (
        " & ".join(map(_latex_text, cells)) + r" \\"
        for cells in [[column.heading for column in table.columns], *table.rows]
    )
    lines = [rf"\begin{{tabular}}{{{alignment}}}", r"\hline", header, r"\hline", *rows, r"\hline", r"\end{tabular}"]
    return "\n".join(lines) + "\n"


def _latex_text(text: str) -> str:
    escaped = "".join(_LATEX.get(character, character) for character in printable(text))
    return re.sub(r"([-',])(?=\1)", r"\1{}", escaped)  # A pair would be joined into a dash or a quotation mark.


FORMATS = {"csv": _csv, "tex": _latex}
