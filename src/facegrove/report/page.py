"""The HTML page. Figures and faces are embedded, so that it can be sent as one file."""

import io
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from markupsafe import Markup, escape
from PIL import Image

from facegrove._utils.escaping import data_url, printable
from facegrove._utils.templates import load_template
from facegrove._utils.wording import short_number
from facegrove.evaluation import Evaluation, TargetEvaluation
from facegrove.evaluation.base_result import BaseEvaluation
from facegrove.evaluation.provenance import shown_path
from facegrove.report import tables, target_tables, wording
from facegrove.report.drawing import Drawing

MISTAKES_SHOWN = 12

_RIGHT_TO_LEFT = "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u200c\u200d]+"
_RIGHT_TO_LEFT_PHRASE = re.compile(f"{_RIGHT_TO_LEFT}(?:[ _-]+{_RIGHT_TO_LEFT})*")


def render_page(
    result: Evaluation | TargetEvaluation, figures: Mapping[str, Drawing], command: str | None, faces: bool
) -> str:
    if isinstance(result, Evaluation):
        template, mistakes = "classes", _mistakes(result)
        shown = [_mistake(result, row, faces) for row in mistakes[:MISTAKES_SHOWN]]
        own = {"tables": tables, "mistakes": shown, "more_mistakes": len(mistakes[MISTAKES_SHOWN:])}
    else:
        template, own = "targets", {"tables": target_tables, "errors": _largest_errors(result, faces)}
    return load_template(__package__, template, text=_text).render(
        own,
        summary=result.summary,
        wording=wording,
        figures=figures,
        data_url=data_url,
        short_number=short_number,
        faces=faces,
        command=command,
    )


def _text(text: str) -> Markup:
    """Users' text. A Hebrew or Arabic phrase is isolated, or it would reorder the names and numbers around it."""
    return Markup(_RIGHT_TO_LEFT_PHRASE.sub(r"<bdi>\g<0></bdi>", str(escape(printable(text)))))


def _mistakes(result: Evaluation) -> np.ndarray:
    """Rows, from the most confident down."""
    wrong = np.flatnonzero(~result.correct)
    return _once_each(result, wrong[np.argsort(-result.confidence[wrong], kind="stable")])


def _once_each(result: BaseEvaluation, rows: np.ndarray) -> np.ndarray:
    """Repeats make the same mistake again, so each image keeps only its first row."""
    return rows[np.sort(np.unique(result.images[rows], return_index=True)[1])]


def _mistake(result: Evaluation, row: int, faces: bool) -> dict[str, Any]:
    answer = {"predicted": result.classes[result.predicted[row]], "confidence": result.confidence[row]}
    return _face(result, row, faces) | answer | {"label": result.samples[row].label}


def _largest_errors(result: TargetEvaluation, faces: bool) -> list[dict[str, Any]]:
    """Each face is ranked by its worst target, in that target's standard deviations."""
    spreads = result.truth.std(axis=0)
    errors = np.abs(result.predicted - result.truth) / np.where(spreads > 0, spreads, np.inf)
    rows = _once_each(result, np.argsort(-errors.max(axis=1), kind="stable"))[:MISTAKES_SHOWN]
    return [
        _face(result, row, faces)
        | {"target": result.targets[place], "true": result.truth[row, place], "predicted": result.predicted[row, place]}
        for row, place in zip(rows, errors[rows].argmax(axis=1), strict=True)
    ]


def _face(result: BaseEvaluation, row: int, with_picture: bool) -> dict[str, Any]:
    sample = result.samples[row]
    return {
        "path": shown_path(sample.source) if isinstance(sample.source, Path) else sample.name,
        "picture": _picture(result.plan.faces.crops[result.images[row]]) if with_picture else None,
    }


def _picture(crop: np.ndarray) -> str:
    jpeg = io.BytesIO()
    Image.fromarray(crop).save(jpeg, "JPEG", quality=90)
    return data_url("image/jpeg", jpeg.getvalue())
