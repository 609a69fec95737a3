"""A camera's frames, tracked and smoothed as a video's are."""

from dataclasses import replace
from functools import lru_cache
from threading import Lock

import numpy as np

from facegrove.explanation import explain
from facegrove.faces.tracking.tracker import Tracker
from facegrove.model import FaceModel
from facegrove.recognition.extraction import aligned_faces
from facegrove.recognition.inference import Request
from facegrove.recognition.predictions import UNCERTAIN, Prediction
from facegrove.recognition.smoothing import Smoother

_SMOOTHING_SECONDS = 0.4
_MOST_CAMERAS = 16


class LiveVideo:
    def __init__(self) -> None:
        self._tracker, self._smoother, self._lock = Tracker(), Smoother(_SMOOTHING_SECONDS), Lock()

    def label(self, model: FaceModel, image: np.ndarray, time: float, request: Request) -> list[Prediction]:
        with self._lock:
            blank = Prediction(None, "no_face", time=time)
            results, faces, squares = aligned_faces(blank, image, self._tracker.follow(image, time))
            for index, face in enumerate(faces):
                if results[index].status != "ok":
                    continue
                [vector] = model.predict_proba(face.crop[None], face.landmarks[None]).tolist()
                vector = self._smoother.smoothed(results[index], vector)
                likeliest = model.classes[np.argmax(vector)]
                results[index] = replace(
                    results[index],
                    label=likeliest if max(vector) >= request.min_confidence else UNCERTAIN,
                    probabilities=dict(zip(model.classes, vector, strict=True)),
                    support=explain(model, face, likeliest, -1) if request.explain else None,
                    square=squares[index],
                )
            return results


@lru_cache(maxsize=_MOST_CAMERAS)
def live_video(camera: str, classes: tuple[str, ...]) -> LiveVideo:
    """The state of one camera. Probabilities of other classes cannot be averaged, so those start afresh."""
    return LiveVideo()
