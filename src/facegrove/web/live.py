"""A camera's frames, tracked and smoothed as a video's are."""

from functools import lru_cache
from threading import Lock

import numpy as np

from facegrove.faces.tracking.tracker import Tracker
from facegrove.model import FaceModel
from facegrove.recognition.extraction import aligned_faces
from facegrove.recognition.inference import Request, label_batch
from facegrove.recognition.predictions import Prediction
from facegrove.recognition.smoothing import Smoother

_SMOOTHING_SECONDS = 0.4
_MOST_CAMERAS = 16


class LiveVideo:
    def __init__(self) -> None:
        self._tracker, self._smoother, self._lock = Tracker(), Smoother(_SMOOTHING_SECONDS), Lock()

    def label(self, model: FaceModel, image: np.ndarray, time: float, request: Request) -> list[Prediction]:
        with self._lock:
            blank = Prediction(None, "no_face", time=time)
            extracted = aligned_faces(blank, image, self._tracker.follow(image, time), model.scope)
            [results] = label_batch(model, [extracted], request, self._smoother, n_jobs=-1)
            return results


@lru_cache(maxsize=_MOST_CAMERAS)
def live_video(camera: str, classes: tuple[str, ...]) -> LiveVideo:
    """The state of one camera. Probabilities of other classes cannot be averaged, so those start afresh."""
    return LiveVideo()
