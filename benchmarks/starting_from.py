"""What starting from the bundled model adds, beside that model alone and beside training afresh.

uv run benchmarks/starting_from.py CKPLUS FER2013 LONDON_CSV

Each figure is the mean accuracy on a third of the people, over 20 draws. No set has a face that the bundled model was
trained on. "Renamed" gives the classes names that the bundled model lacks.
"""

import sys
from pathlib import Path

import numpy as np
from common import THREADS, ckplus_faces, parser_for

from facegrove import load_dataset
from facegrove.datasets.prepared import prepare_dataset
from facegrove.features.reading import take
from facegrove.model import FaceModel
from facegrove.recipes import DEFAULT

sys.path.append(str(Path(__file__).parents[1] / "tools"))
from bundled_training import london_halves

DRAWS = 20
BASE = FaceModel.load()
ADAPTING = DEFAULT.starting_from(BASE)


def show(title, faces):
    classes, labels = faces.dataset.classes, faces.labels
    people = np.arange(len(labels)) if faces.subjects is None else faces.subjects
    features = ADAPTING.features(faces.crops, faces.landmarks, THREADS)
    alone = BASE.predict_proba(faces.crops, faces.landmarks, THREADS)[:, list(map(BASE.classes.index, classes))]
    ways = (DEFAULT, classes), (ADAPTING, classes), (ADAPTING, [f"my {name}" for name in classes])
    for count in 1, 5, None:
        rng, scores = np.random.default_rng(0), []
        for _ in range(DRAWS):
            is_test = np.isin(people, rng.permutation(np.unique(people))[::3])
            members = (rng.permutation(np.flatnonzero(~is_test & (labels == label))) for label in range(len(classes)))
            train = np.concatenate([rows[:count] for rows in members])
            models = (
                recipe.train(take(features, train), labels[train], names, people[train], 0, THREADS)
                for recipe, names in ways
            )
            answers = [
                alone[is_test],
                *([*model.staged_predict_proba(take(features, is_test))][-1] for model in models),
            ]
            scores.append([np.mean(each.argmax(axis=1) == labels[is_test]) for each in answers])
        print(
            "|",
            " | ".join([title, str(count or "All"), *(f"{100 * each:.1f}" for each in np.mean(scores, axis=0))]),
            "|",
            flush=True,
        )


parser = parser_for(__doc__, "ckplus", "fer2013")
parser.add_argument("london", type=Path, help="the London set's manifest")
options = parser.parse_args()
print("| | Faces a class | Bundled | Afresh | From bundled | Renamed |")
show("CK+", ckplus_faces(options.ckplus))
london = london_halves(options.london)[1]
show(
    "London",
    prepare_dataset(london.with_samples(each for each in london.samples if "profile" not in each.columns["view"])),
)
ferplus = load_dataset(options.fer2013 / "ferplus.csv", classes=BASE.classes)
validation = [each for each in ferplus.samples if each.split == "validation"]
even = [sample for name in BASE.classes for sample in [each for each in validation if each.label == name][:60]]
show("FER+", prepare_dataset(ferplus.with_samples(even)))
