"""The HTML page. Figures and faces are embedded, so that it can be sent as one file."""

import io
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape
from PIL import Image

from facegrove._utils.escaping import data_url, printable
from facegrove.evaluation import Evaluation
from facegrove.evaluation.provenance import shown_path
from facegrove.report import tables, wording
from facegrove.report.drawing import Drawing

MISTAKES_SHOWN = 12

_RIGHT_TO_LEFT = "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u200c\u200d]+"
_RIGHT_TO_LEFT_PHRASE = re.compile(f"{_RIGHT_TO_LEFT}(?:[ _-]+{_RIGHT_TO_LEFT})*")


def render_page(result: Evaluation, figures: Mapping[str, Drawing], command: str | None, faces: bool) -> str:
    environment = Environment(
        loader=PackageLoader("facegrove.report", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["text"] = _text
    mistakes = _mistakes(result)
    return environment.get_template("page.html.jinja").render(
        summary=result.summary,
        tables=tables,
        wording=wording,
        figures=figures,
        data_url=data_url,
        mistakes=[_mistake(result, row, faces) for row in mistakes[:MISTAKES_SHOWN]],
        more_mistakes=len(mistakes[MISTAKES_SHOWN:]),
        faces=faces,
        command=command,
    )


def _text(text: str) -> Markup:
    """Users' text. A Hebrew or Arabic phrase is isolated, or it would reorder the names and numbers around it."""
    return Markup(_RIGHT_TO_LEFT_PHRASE.sub(r"<bdi>\g<0></bdi>", str(escape(printable(text)))))


def _mistakes(result: Evaluation) -> np.ndarray:
    """Rows, from the most confident down. Repeats make the same mistake again, so each image has one."""
    wrong = np.flatnonzero(~result.correct)
    wrong = wrong[np.argsort(-result.confidence[wrong], kind="stable")]
    return wrong[np.sort(np.unique(result.images[wrong], return_index=True)[1])]


def _mistake(result: Evaluation, row: int, faces: bool) -> dict[str, Any]:
    sample = result.outcomes.samples[row]
    return {
        "label": sample.label,
        "path": shown_path(sample.source) if isinstance(sample.source, Path) else sample.name,
        "predicted": result.classes[result.predicted[row]],
        "confidence": result.confidence[row],
        "picture": _picture(result.plan.faces.crops[result.images[row]]) if faces else None,
    }


def _picture(crop: np.ndarray) -> str:
    jpeg = io.BytesIO()
    Image.fromarray(crop).save(jpeg, "JPEG", quality=90)
    return data_url("image/jpeg", jpeg.getvalue())
