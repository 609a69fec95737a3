"""The made-up inputs of the fixtures. Each fixture was written by its format's release, beside the answers it gave."""

from pathlib import Path

import numpy as np
import pandas as pd

import facegrove

HERE = Path(__file__).parent
FACE_MODELS = ("default", "paper", "activations", "based", "targets")


def faces():
    """Crops, landmarks and labels from a formula, so that no generator or network can change them."""
    number, y, x = np.indices((66, 128, 128))
    labels = np.arange(66) % 3
    waves = np.sin((x * (number % 3) + y * (2 - number % 3)) / 9 + number) + np.sin(x * y / (50 + number))
    turns = np.arange(468) * 2.4
    landmarks = 64 + 50 * np.sqrt(np.arange(468) / 468)[:, None] * np.c_[np.cos(turns), np.sin(turns)]
    return (128 + 60 * waves).astype(np.uint8), np.tile(landmarks.astype(np.float32), (66, 1, 1)), labels


def table():
    X = np.sin(np.arange(240).reshape(60, 4) ** 2)
    return X, X[:, 0] * X[:, 1]


def library_inputs(name):
    X = table()[0]
    if name in ("scanner", "deep"):
        return np.sin(np.arange(60 * 36).reshape(60, 6, 6) ** 2) + (X[:, 0] > 0)[:, None, None]
    frame = pd.DataFrame(X, columns=list("abcd"))
    if name == "columns":
        days = pd.Timestamp("2020-01-01") + pd.to_timedelta(np.rint(X[:, 1] * 100), "D")
        return frame.assign(a=np.where(X[:, 0] > 0, "up", "down"), b=days, c=frame.c.where(frame.c > -0.5))
    return frame


def answers(path):
    name = path.stem.partition("-")[2]
    if name in FACE_MODELS:
        model, shown = facegrove.Recognizer.load(path).model_, [each[::11] for each in faces()[:2]]
        return model.predict_values(model.features(*shown)) if model.targets else model.predict_proba(*shown)
    estimator = facegrove.load_model(path)
    if name == "regressor":
        return estimator.predict(table()[0][::10] + 0.01)
    if name == "columns":
        return estimator.predict(library_inputs(name)[::10])
    return (estimator.transform if name == "scanner" else estimator.predict_proba)(library_inputs(name)[::10])
