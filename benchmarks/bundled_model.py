"""The bundled model's accuracy on FER+'s test faces, CK+ and the London people that it was not trained on.

uv run benchmarks/bundled_model.py CKPLUS FER2013 LONDON_CSV

It always chooses among its seven classes, and a face of another class counts as wrong.
"""

import sys
from pathlib import Path

import numpy as np
from common import THREADS, parser_for

from facegrove import evaluate, load_dataset
from facegrove.datasets.prepared import prepare_dataset
from facegrove.evaluation.metrics import calibration
from facegrove.model import FaceModel

sys.path.append(str(Path(__file__).parents[1] / "tools"))
from bundled_training import london_halves


def accuracy(scores):
    interval = " to ".join(f"{end:.1%}" for end in scores["interval"] or ())
    people = f", {scores['tested_subjects']} people" if scores["tested_subjects"] else ""
    return f"{scores['accuracy']:.1%} ({interval}) of {scores['tested']} faces{people}"


def show(title, dataset, **options):
    scores = evaluate(dataset, model="bundled", n_jobs=THREADS, **options).summary["unrestricted"]
    recalls = ", ".join(f"{name} {recall:.1%}" for name, recall in scores["recall"].items())
    print(f"{title}: {accuracy(scores)}")
    print(f"    mean recall {scores['balanced_accuracy']:.1%}: {recalls}")
    for column, rows in (scores.get("by") or {}).items():
        print(*(f"    {column} {value}: {accuracy(row)}" for value, row in rows.items()), sep="\n")


def show_calibration(dataset):
    faces, model = prepare_dataset(dataset, n_jobs=THREADS), FaceModel.load().with_balance(0)
    probabilities = model.predict_proba(faces.crops, faces.landmarks, THREADS)
    correct = np.take(model.classes, probabilities.argmax(axis=1)) == np.take(faces.dataset.classes, faces.labels)
    error = calibration(correct, probabilities.max(axis=1)).error
    print(f"    all {len(correct)} faces: {correct.mean():.1%}, expected calibration error {error:.3f}")


if __name__ == "__main__":
    parser = parser_for(__doc__, "ckplus", "fer2013")
    parser.add_argument("london", type=Path, help="the London set's manifest")
    options = parser.parse_args()
    ferplus = load_dataset(options.fer2013 / "ferplus.csv")
    test = ferplus.with_samples(each for each in ferplus.samples if each.split == "test")
    show("FER+ at balance 0", test, balance=0)
    show_calibration(test)
    show("FER+", test)
    show("CK+", load_dataset(options.ckplus, classes="six"))
    london = london_halves(options.london)[1]
    facing = london.with_samples(each for each in london.samples if "profile" not in each.columns["view"])
    show("London, frontal", facing.with_samples(each for each in facing.samples if each.columns["view"] == "front"))
    show("London, without profiles", facing, by=["view", "gender", "ethnicity"])
