"""Writing each input's annotated copy while its results pass by."""

from collections.abc import Generator, Iterable
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from facegrove._utils.parallel import thread_map
from facegrove.annotation.drawing import annotated, save_picture
from facegrove.faces.images import read_image
from facegrove.faces.video import Frame, read_frames
from facegrove.recognition.outputs import Outputs
from facegrove.recognition.predictions import Prediction


def annotate_pictures(
    pictures: Iterable[list[Prediction]], targets: Iterable[Path], n_jobs: int | None, overwrite: bool
) -> Generator[list[Prediction]]:
    """Each picture is decoded again, since a batch of them would not fit in memory."""

    def write(job: tuple[list[Prediction], Path]) -> list[Prediction]:
        results, target = job
        if results[0].status != "unreadable":
            save_picture(annotated(read_image(str(results[0].path)), results), target, overwrite)
        return results

    yield from thread_map(write, zip(pictures, targets, strict=True), n_jobs)


def annotate_video(
    frames: Iterable[list[Prediction]],
    source: Path,
    every: float,
    outputs: Outputs,
    movie: Path,
    plot: Path,
    *,
    overwrite: bool,
) -> Generator[list[Prediction]]:
    """Write the frames that were labelled, even if the video then breaks off. With none, write nothing."""
    from facegrove.annotation.movie import writing_video
    from facegrove.annotation.timeline import Timeline

    timeline, add_frame, shape = Timeline(*outputs), None, None
    with ExitStack() as stack:
        read = stack.enter_context(closing(read_frames(source, every)))
        originals = (frame for frame in read if isinstance(frame, Frame))
        for results in frames:
            if results[0].status != "unreadable":
                _, time, image, _ = next(originals)
                add_frame, shape = (
                    add_frame or stack.enter_context(writing_video(movie, overwrite)),
                    shape or image.shape,
                )
                add_frame(annotated(*_fitted(image, results, shape)), time)
                timeline.add(results, time)
            elif results[0].time is not None:
                timeline.add_gap(results[0].time)
            yield results
    if add_frame:
        timeline.save(plot, overwrite)


def _fitted(
    image: np.ndarray, results: list[Prediction], shape: tuple[int, ...]
) -> tuple[np.ndarray, list[Prediction]]:
    """A video has one shape, so a frame of another is scaled to fit between black bars, along with its boxes."""
    if image.shape == shape:
        return image, results
    size, own_size = np.array(shape[1::-1]), np.array(image.shape[1::-1])
    scale = (size / own_size).min()
    shift = [*(size - scale * own_size) / 2, 0, 0]

    def moved(result: Prediction) -> Prediction:
        return replace(result, box=tuple(np.rint(scale * np.array(result.box) + shift).astype(int).tolist()))

    padded = ImageOps.pad(Image.fromarray(image), (shape[1], shape[0]))
    return np.asarray(padded), [moved(result) if result.box else result for result in results]
