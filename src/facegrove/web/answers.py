"""What the server says about one picture."""

import io
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field

from facegrove._utils.escaping import data_url
from facegrove.explanation import tint
from facegrove.faces.images import UnreadableImageError, read_image
from facegrove.faces.images.listing import SUFFIXES_BY_FORMAT
from facegrove.labelling.photos import encoded
from facegrove.model import FaceModel
from facegrove.recognition.inference import Request, label_pictures
from facegrove.recognition.outputs import target_column
from facegrove.recognition.predictions import Prediction
from facegrove.web.live import live_video
from facegrove.web.uploads import Upload

_PREVIEW_SIDE = 1400


class NamedModel(NamedTuple):
    name: str
    model: FaceModel


class Options(BaseModel, extra="forbid"):
    crops: bool | None = None
    min_confidence: float = Field(0, ge=0, le=1)
    explain: bool = False
    preview: bool = False
    camera: str | None = Field(None, max_length=100)
    taught: bool = False
    time: float = Field(0, ge=0, allow_inf_nan=False)


def answer(named: NamedModel, upload: Upload, options: Options) -> JSONResponse:
    model = named.model
    try:
        image = read_image(io.BytesIO(upload.content))
    except UnreadableImageError as error:
        row = Prediction(upload.name, "unreadable", reason=str(error)).row(model.classes, targets=model.targets)
        detail = f"The picture cannot be read: {error}. These formats work: {', '.join(SUFFIXES_BY_FORMAT)}."
        return JSONResponse({"detail": detail, "model": named.name, "rows": [row]}, 422)
    request = Request(options.crops, min_confidence=options.min_confidence, explain=options.explain).checked_for(model)
    if options.camera is None:
        [results] = label_pictures(model, [image], request, n_jobs=-1)
    else:
        results = live_video(options.camera, model.classes).label(model, image, options.time, request)
    body: dict[str, Any] = {
        "model": named.name,
        "width": image.shape[1],
        "height": image.shape[0],
        "rows": [replace(result, path=upload.name).row(model.classes, targets=model.targets) for result in results],
    }
    if model.targets:
        body["targets"] = [
            {"name": name, "column": target_column(name), "lowest": low, "highest": high}
            for name, (low, high) in model.ranges.items()
        ]
    if options.explain:
        body["explanations"] = [
            {
                "face": result.face,
                "support": result.support.tolist(),
                "square": result.square._asdict(),
                "tint": _picture_url(tint(result.support), "png"),
            }
            for result in results
            if result.support is not None and result.square is not None
        ]
    if options.preview:
        # Browsers cannot draw every format, and may turn a picture otherwise than it was read here.
        body["preview"] = _picture_url(image, "jpeg")
    return JSONResponse(body)


def _picture_url(pixels: np.ndarray, image_format: str) -> str:
    return data_url(f"image/{image_format}", encoded(pixels, _PREVIEW_SIDE, image_format))
