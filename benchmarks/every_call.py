"""Every public call in a process of its own: its first use, a later use, and a use on ten times the input.

The usual inputs are 300 of FER2013's training faces for the recogniser, 5,000 made-up rows of 50 features for the
forests and cascades, and 1,000 made-up images of 24×24 for scanning. A first use counts compiling but not importing.
"""

import json
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from common import THREADS, USUAL_FACES, fer2013_sample, parser_for, timed
from processes import run

import facegrove

Calls = Iterator[tuple[str, Callable[[], object]]]
TABLE_MODELS = ("ForestClassifier", "ForestRegressor", "CascadeForestClassifier", "CascadeForestRegressor")
IMAGE_MODELS = ("MultiGrainedScanner", "DeepForestClassifier")


def estimator_calls(name: str, times: int, file: Path) -> Calls:
    shape = (5000 * times, 50) if name in TABLE_MODELS else (1000 * times, 24, 24)
    X = np.random.default_rng(0).standard_normal(shape, np.float32)
    y = X.reshape(len(X), -1)[:, :8].sum(axis=1)
    y = y if "Regressor" in name else np.digitize(y, (-2, 0, 2))
    model = getattr(facegrove, name)(n_jobs=THREADS, random_state=0)
    method = "predict" if hasattr(model, "predict") else "transform"
    yield "fit", lambda: model.fit(X, y)
    yield method, lambda: getattr(model, method)(X)
    yield "save_model", lambda: facegrove.save_model(model, file)
    yield "load_model", lambda: facegrove.load_model(file)


def recognizer_calls(fer2013: Path, times: int, file: Path) -> Calls:
    faces, model = fer2013_sample(fer2013, USUAL_FACES * times), facegrove.Recognizer(n_jobs=THREADS)
    yield "fit", lambda: model.fit(faces)
    yield "predict_each", lambda: list(model.predict_each((face.source for face in faces.samples), crops=True))
    yield "save", lambda: model.save(file)
    yield "load", lambda: model.load(file)
    yield "evaluate", lambda: facegrove.evaluate(faces, n_jobs=THREADS)


def time_calls(name: str, fer2013: Path, times: int, uses: int) -> dict[str, list[float]]:
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "model.fgv")
        calls = recognizer_calls(fer2013, times, file) if name == "Recognizer" else estimator_calls(name, times, file)
        return {method: [timed(call)[0] for _ in range(uses)] for method, call in calls}


def main() -> None:
    parser = parser_for(__doc__, "fer2013")
    parser.add_argument("--here", metavar="CLASS", help="time one class in this process, and print JSON")
    options = parser.parse_args()
    if options.here:
        print(json.dumps([time_calls(options.here, options.fer2013, *size) for size in ((1, 2), (10, 1))]))
        return
    print(f"{'':40}{'first use':>11}{'later':>11}{'ten times':>11}")
    for name in *TABLE_MODELS, *IMAGE_MODELS, "Recognizer":
        usual, larger = json.loads(run([sys.executable, __file__, options.fer2013, "--here", name], first_run=True))
        for method in usual:
            (first, later), (more,) = usual[method], larger[method]
            print(f"{f'{name}: {method}':40}{first:9.3f} s{later:9.3f} s{more:9.3f} s {more / later:5.1f}×", flush=True)
    seconds, everything = timed(lambda: facegrove.load_dataset(options.fer2013))
    print(f"load_dataset: {len(everything):,} images in {seconds:.2f} s")


if __name__ == "__main__":
    main()
