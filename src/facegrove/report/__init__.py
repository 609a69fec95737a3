"""Tables, figures and the HTML page, drawn from an evaluation result."""

from facegrove.report.folder import write_report

__all__ = ["write_report"]
