"""Tables, figures and the HTML page, drawn from an evaluation result."""

from facegrove.report.folder import check_report_folder, write_report

__all__ = ["check_report_folder", "write_report"]
