"""Reading many faces with a recipe's feature sources."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from facegrove._utils.parallel import single_threaded_blas, slices, thread_map
from facegrove.faces.alignment import AlignedFace
from facegrove.features.orientations import Asymmetry, Orientations
from facegrove.progress import track

FeatureSource = Callable[[AlignedFace], np.ndarray]
"""A frozen dataclass that turns a face into an image of bytes."""
Features = dict[FeatureSource | str, np.ndarray]
"""Each source's images, one for each face. What a base model makes of the faces stands under a name."""


@single_threaded_blas
def read_features(
    sources: Sequence[FeatureSource], crops: np.ndarray, landmarks: np.ndarray, n_jobs: int | None
) -> Features:
    def read(rows: slice) -> list[np.ndarray]:
        faces = map(AlignedFace, crops[rows], landmarks[rows], strict=True)
        return list(map(np.stack, zip(*(_read_face(sources, face) for face in faces), strict=True)))

    batches = slices(len(crops), 16)
    parts = zip(*track(thread_map(read, batches, n_jobs), "Reading faces", len(batches)), strict=True)
    return dict(zip(sources, map(np.vstack, parts), strict=True))


def _read_face(sources: Sequence[FeatureSource], face: AlignedFace) -> Iterator[np.ndarray]:
    """Orientations and their asymmetry share their costly step."""
    strengths: dict[Orientations, np.ndarray] = {}
    for source in sources:
        if type(source) is Orientations or type(source) is Asymmetry:  # A subclass may read in its own way.
            shared = source.orientations if isinstance(source, Asymmetry) else source
            if shared not in strengths:
                strengths[shared] = shared.strengths(face)
            yield source.from_strengths(strengths[shared])
        else:
            yield source(face)


def take(features: Features, rows: np.ndarray) -> Features:
    return {source: images[rows] for source, images in features.items()}
