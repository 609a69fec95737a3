"""`predict --annotate` for one file, in one call from Python."""

import os
from contextlib import closing
from pathlib import Path

from facegrove.annotation.copies import annotate_pictures, annotate_video
from facegrove.annotation.places import plan_places
from facegrove.faces.video import is_video_file
from facegrove.progress import track
from facegrove.recognition.predictions import Prediction
from facegrove.recognition.recognizer import Recognizer


def annotate(
    recognizer: Recognizer,
    path: str | os.PathLike[str],
    folder: str | os.PathLike[str],
    *,
    every: float = 0,
    smooth: float = 0,
    min_confidence: float = 0,
    explain: bool = False,
    overwrite: bool = False,
) -> list[list[Prediction]]:
    """Write a picture's or video's annotated copy in `folder`. Return each frame's results; a picture has one frame.

    `explain` applies to a picture, `every` and `smooth` to a video.
    """
    source = Path(path)
    targets = plan_places({source: Path(source.name)}, Path(folder), overwrite)[source]
    if not is_video_file(source):
        results = recognizer.predict(source, min_confidence=min_confidence, explain=explain)
        return list(annotate_pictures([results], targets, n_jobs=1))
    frames = recognizer.predict_video(source, every=every, smooth=smooth, min_confidence=min_confidence)
    with closing(frames), closing(annotate_video(frames, source, every, recognizer.classes_, *targets)) as written:
        return list(track(written, "Labelling frames"))
