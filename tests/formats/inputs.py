"""The made-up inputs of the fixtures. Each fixture was written by its format's release, beside the answers it gave."""

from pathlib import Path

import numpy as np
import pandas as pd

import facegrove

HERE = Path(__file__).parent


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
    return pd.DataFrame(X, columns=list("abcd"))


def answers(path):
    name = path.stem.partition("-")[2]
    if name in ("default", "paper"):
        crops, landmarks, _ = faces()
        return facegrove.Recognizer.load(path).model_.predict_proba(crops[::11], landmarks[::11])
    estimator = facegrove.load_model(path)
    if name == "regressor":
        return estimator.predict(table()[0][::10] + 0.01)
    return (estimator.transform if name == "scanner" else estimator.predict_proba)(library_inputs(name)[::10])
