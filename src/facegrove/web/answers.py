"""What the server says about one picture."""

import io
from dataclasses import replace
from typing import Any

import numpy as np
from fastapi.responses import JSONResponse
from PIL import Image
from pydantic import BaseModel, Field

from facegrove._utils.escaping import data_url
from facegrove.explanation import tint
from facegrove.faces.images import UnreadableImageError, read_image
from facegrove.recognition.predictions import Prediction
from facegrove.recognition.recognizer import Recognizer
from facegrove.web.uploads import Upload

_PREVIEW_SIDE = 1400


class Options(BaseModel, extra="forbid"):
    crops: bool | None = None
    min_confidence: float = Field(0, ge=0, le=1)
    explain: bool = False
    preview: bool = False


def answer(recognizer: Recognizer, upload: Upload, options: Options) -> JSONResponse:
    try:
        image = read_image(io.BytesIO(upload.content))
    except UnreadableImageError as error:
        row = Prediction(upload.name, "unreadable", reason=str(error)).row(recognizer.classes_)
        return JSONResponse({"detail": f"The picture cannot be read: {error}.", "rows": [row]}, 422)
    results = recognizer.predict(
        image, crops=options.crops, min_confidence=options.min_confidence, explain=options.explain
    )
    body: dict[str, Any] = {
        "width": image.shape[1],
        "height": image.shape[0],
        "rows": [replace(result, path=upload.name).row(recognizer.classes_) for result in results],
    }
    if options.explain:
        body["explanations"] = [
            {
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
    picture, encoded = Image.fromarray(pixels), io.BytesIO()
    picture.thumbnail((_PREVIEW_SIDE, _PREVIEW_SIDE))
    picture.save(encoded, image_format, quality=88)
    return data_url(f"image/{image_format}", encoded.getvalue())
