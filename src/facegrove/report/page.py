"""The HTML page. Figures and faces are embedded, so that it can be sent as one file."""

import io
from collections.abc import Mapping
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from PIL import Image

from facegrove._utils.escaping import data_url
from facegrove.evaluation import Evaluation
from facegrove.report import tables

MISTAKES_SHOWN = 12


def render_page(result: Evaluation, svgs: Mapping[str, bytes], command: str | None, faces: bool) -> str:
    environment = Environment(
        loader=PackageLoader("facegrove.report", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("page.html.jinja").render(
        summary=result.summary,
        tables=tables,
        figures={name: data_url("image/svg+xml", svg) for name, svg in svgs.items()},
        mistakes=_confident_mistakes(result, faces),
        faces=faces,
        command=command,
    )


def _confident_mistakes(result: Evaluation, faces: bool) -> list[dict[str, Any]]:
    wrong = np.flatnonzero(~result.correct)
    wrong = wrong[np.argsort(-result.confidence[wrong], kind="stable")]
    # Repeats make the same mistake again: show each image once.
    first = np.sort(np.unique(result.images[wrong], return_index=True)[1])
    return [
        {
            "sample": result.plan.faces.dataset.samples[result.images[row]],
            "predicted": result.classes[result.predicted[row]],
            "confidence": result.confidence[row],
            "picture": _picture(result.plan.faces.crops[result.images[row]]) if faces else None,
        }
        for row in wrong[first[:MISTAKES_SHOWN]]
    ]


def _picture(crop: np.ndarray) -> str:
    jpeg = io.BytesIO()
    Image.fromarray(crop).save(jpeg, "JPEG", quality=90)
    return data_url("image/jpeg", jpeg.getvalue())
