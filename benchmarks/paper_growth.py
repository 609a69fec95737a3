"""Training the paper recipe on 300 faces of FER2013, and on ten times as many.

uv run benchmarks/paper_growth.py FER2013
"""

from functools import partial

from common import THREADS, USUAL_FACES, fer2013_sample, load_kernels, parser_for, timed

from facegrove.datasets.duplicates import duplicate_groups
from facegrove.datasets.prepared import prepare_dataset
from facegrove.recipes import PAPER


def train(faces):
    features, groups = PAPER.features(faces.crops, faces.landmarks, THREADS), duplicate_groups(faces, THREADS)
    return PAPER.train(features, faces.labels, faces.dataset.classes, groups, 0, THREADS)


def main() -> None:
    folder = parser_for(__doc__, "fer2013").parse_args().fer2013
    load_kernels()
    seconds = []
    for count in USUAL_FACES, 10 * USUAL_FACES:
        aligning, faces = timed(partial(prepare_dataset, fer2013_sample(folder, count), n_jobs=THREADS), 3)
        training, model = timed(partial(train, faces), 6)
        print(f"{count} faces: aligning {aligning:.1f} s, training {training:.1f} s, {len(model.layer_scores)} layers")
        seconds.append((aligning + training, training))
    whole, alone = (large / small for small, large in zip(*seconds, strict=True))
    print(f"From the image files {whole:.1f}×, training alone {alone:.1f}× (target: at most 14×)")


if __name__ == "__main__":
    main()
