"""Training on CK+ from files to a saved model, against HOG with a linear SVM from the same files.

uv run benchmarks/training_speed.py CKPLUS

Both sides find and align the faces with the same code.
"""

import tempfile
from pathlib import Path

import joblib
from common import THREADS, ckplus_faces, load_kernels, parser_for, timed

from facegrove import Recognizer, load_dataset
from facegrove.evaluation.baselines import hog_classifier, hog_features


def train_ours(folder: Path, model: Path) -> None:
    Recognizer(n_jobs=THREADS).fit(load_dataset(folder, classes="six")).save(model)


def train_hog(folder: Path, model: Path) -> None:
    faces = ckplus_faces(folder)
    joblib.dump(hog_classifier(len(faces.labels)).fit(hog_features(faces.crops), faces.labels), model)


if __name__ == "__main__":
    folder = parser_for(__doc__, "ckplus").parse_args().ckplus
    load_kernels()
    with tempfile.TemporaryDirectory() as scratch:
        ours, _ = timed(lambda: train_ours(folder, Path(scratch, "ours.fgv")), 5)
        hog, _ = timed(lambda: train_hog(folder, Path(scratch, "hog.joblib")), 5)
    print(f"The default recipe {ours:.2f} s, HOG with a linear SVM {hog:.2f} s: {ours / hog:.2f}× the time")
