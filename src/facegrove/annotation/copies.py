"""Writing each input's annotated copy while its results pass by."""

from collections.abc import Generator, Iterable, Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from facegrove.annotation.drawing import annotated, save_picture
from facegrove.faces.images import read_image
from facegrove.faces.video import read_frames
from facegrove.parallel import thread_map
from facegrove.predictions import Prediction


def annotate_pictures(
    pictures: Iterable[list[Prediction]], targets: Iterable[Path], n_jobs: int | None
) -> Generator[list[Prediction]]:
    """Each picture is decoded again, since a batch of them would not fit in memory."""

    def write(job: tuple[list[Prediction], Path]) -> list[Prediction]:
        results, target = job
        if results[0].status != "unreadable":
            save_picture(annotated(read_image(str(results[0].path)), results), target)
        return results

    yield from thread_map(write, zip(pictures, targets, strict=True), n_jobs)


def annotate_video(
    frames: Iterable[list[Prediction]], source: Path, every: float, classes: Sequence[str], movie: Path, plot: Path
) -> Generator[list[Prediction]]:
    """Write the frames that were labelled, even if the video then breaks off. With none, write nothing."""
    from facegrove.annotation.movie import writing_video
    from facegrove.annotation.timeline import Timeline

    timeline, add_frame = Timeline(classes), None
    with ExitStack() as stack:
        originals = stack.enter_context(closing(read_frames(source, every)))
        for results in frames:
            if results[0].status != "unreadable":
                _, time, image = next(originals)
                add_frame = add_frame or stack.enter_context(writing_video(movie))
                add_frame(annotated(image, results), time)
                timeline.add(results, time)
            yield results
    if add_frame:
        timeline.save(plot)
