"""`predict --annotate` for one file, in one call from Python."""

import os
from contextlib import closing
from pathlib import Path

from facegrove.annotation.copies import annotate_pictures, annotate_video
from facegrove.annotation.places import plan_places
from facegrove.faces.video import is_video_file
from facegrove.progress import track
from facegrove.recognition.outputs import Outputs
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
    """Label a picture or video, and write its annotated copy.

    Parameters
    ----------
    recognizer : Recognizer
    path : str or path
    folder : str or path
        Where the copy goes.
    every, smooth : float, default=0
        For a video, as in `Recognizer.predict_video`.
    min_confidence : float, default=0
    explain : bool, default=False
        For a picture, whether to tint the regions that support each label.
    overwrite : bool, default=False
        Whether to replace an earlier copy.

    Returns
    -------
    list of lists of Prediction
        Each frame's results. A picture has one frame.
    """
    source = Path(path)
    targets = plan_places({source: Path(source.name)}, Path(folder), overwrite)[source]
    if not is_video_file(source):
        results = recognizer.predict(source, min_confidence=min_confidence, explain=explain)
        return list(annotate_pictures([results], targets, 1, overwrite))
    frames = recognizer.predict_video(source, every=every, smooth=smooth, min_confidence=min_confidence)
    written = annotate_video(frames, source, every, Outputs.of(recognizer.model_), *targets, overwrite=overwrite)
    with closing(frames), closing(written):
        return list(track(written, "Labelling frames"))
