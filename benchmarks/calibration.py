"""Accuracy and calibration of the default recipe and the bundled model, beside logistic regression.

uv run benchmarks/calibration.py CKPLUS FER2013 LONDON

CK+ is scored in 10 subject folds under 3 seeds. For FER2013's private test, logistic regression is trained on the
bundled model's training images. On the London set the bundled model chooses among all seven classes.
"""

from collections import Counter
from dataclasses import replace

import numpy as np
from common import THREADS, ckplus_faces, parser_for
from sklearn.metrics import log_loss

from facegrove import Recognizer, evaluate, load_dataset
from facegrove.datasets.prepared import prepare_dataset
from facegrove.deep.linear.logistic import LogisticLearner
from facegrove.evaluation.metrics import calibration
from facegrove.features.orientations import Orientations
from facegrove.features.reading import read_features
from facegrove.model import FaceModel


def report(title: str, probabilities: np.ndarray, labels: np.ndarray) -> None:
    correct, loss = (
        probabilities.argmax(axis=1) == labels,
        log_loss(labels, probabilities, labels=range(probabilities.shape[1])),
    )
    error = calibration(correct, probabilities.max(axis=1)).error
    print(f"{title}: accuracy {correct.mean():.2%}, log loss {loss:.3f}, expected error {error:.3f}")


def orientation_table(faces) -> np.ndarray:
    [images] = read_features([Orientations()], faces.crops, faces.landmarks, THREADS).values()
    return images.reshape(len(images), -1)


def on_ckplus(folder) -> None:
    faces = ckplus_faces(folder)
    result = evaluate(faces, repeats=3, n_jobs=THREADS)
    X, y = orientation_table(faces), faces.labels
    folds = result.plan.folds
    logistic = [LogisticLearner().fit(X[fold.train], y[fold.train]).predict_proba(X[fold.test]) for fold in folds]
    report("CK+, default recipe", result.probabilities, y[result.images])
    report("CK+, logistic regression", np.vstack(logistic), np.concatenate([y[fold.test] for fold in folds]))


def on_fer2013(folder, bundled: FaceModel) -> None:
    faces = prepare_dataset(load_dataset(folder), n_jobs=THREADS)
    X, y = orientation_table(faces), faces.labels
    test = np.array([sample.split == "test" for sample in faces.dataset.samples])
    for title, model in ("bundled model", bundled), ("bundled model at balance 0", replace(bundled, balance=0)):
        report(f"FER2013, {title}", model.predict_proba(faces.crops[test], faces.landmarks[test], THREADS), y[test])
    report("FER2013, logistic regression", LogisticLearner().fit(X[~test], y[~test]).predict_proba(X[test]), y[test])


def on_london(folder, bundled: Recognizer) -> None:
    dataset = load_dataset(folder)
    for name in dataset.classes:
        pictures = [sample.source for sample in dataset.samples if sample.label == name]
        print(f"London, {name}:", dict(Counter(faces[0].label for faces in bundled.predict_each(pictures))))


if __name__ == "__main__":
    options = parser_for(__doc__, "ckplus", "fer2013", "london").parse_args()
    on_ckplus(options.ckplus)
    on_london(options.london, Recognizer.load())
    on_fer2013(options.fer2013, FaceModel.load())
