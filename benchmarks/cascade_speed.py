"""How much faster than DF21 is the cascade, and is it as accurate?

Parts: "same" gives both two layers of four 500-tree forests, scored out of bag, on CK+ pixels (target: 50×).
"bundled" and "fer2013" leave both at their defaults, on scikit-learn's sets and FER2013 pixels (target: 20×, and mean
accuracy no lower). Ours gets two threads; DF21 gets one job or two, whichever is faster on a set's first split.

DF21 is for non-commercial use, and needs an environment of its own:

    python -m venv df21 && df21/bin/pip install deep-forest-py310 "numpy<2" "scikit-learn<1.6"
"""

import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from common import THREADS, Split, ckplus_pixels, fer2013_pixels, load_kernels, parser_for, timed
from sklearn import datasets
from sklearn.model_selection import train_test_split

from facegrove import CascadeForestClassifier, CascadeForestRegressor

BUNDLED = "iris", "wine", "breast_cancer", "digits", "diabetes"

DF21_SCRIPT = """
import json, sys, time
import deepforest, numpy
X, y, X_test, y_test = numpy.load(sys.argv[1]).values()
model = getattr(deepforest, sys.argv[2])(verbose=0, **json.loads(sys.argv[3]))
start = time.perf_counter()
model.fit(X, y)
print(json.dumps([time.perf_counter() - start, model.score(X_test, y_test), model.n_layers_]))
"""


class Run(NamedTuple):
    seconds: float
    score: float
    layers_kept: float


def run_ours(Cascade: Any, split: Split, settings: dict[str, Any]) -> Run:
    seconds, model = timed(lambda: Cascade(n_jobs=THREADS, **settings).fit(split.X, split.y), 0.5)
    return Run(seconds, model.score(split.X_test, split.y_test), model.n_layers_)


def run_df21(python: Path, Cascade: Any, split: Split, settings: dict[str, Any]) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "split.npz"
        np.savez(path, *split._replace(y=as_numbers(split, split.y), y_test=as_numbers(split, split.y_test)))
        command = [python, "-c", DF21_SCRIPT, path, Cascade.__name__, json.dumps(settings)]
        return Run(*json.loads(subprocess.check_output(command).splitlines()[-1]))


def as_numbers(split: Split, y: np.ndarray) -> np.ndarray:
    return y if y.dtype.kind in "if" else np.searchsorted(np.unique(split.y), y)


def compare(
    python: Path,
    name: str,
    splits: list[Split],
    Cascade: Any = CascadeForestClassifier,
    ours: dict[str, Any] | None = None,
    theirs: dict[str, Any] | None = None,
) -> tuple[Run, Run]:
    def df21(seed: int, n_jobs: int) -> Run:
        return run_df21(python, Cascade, splits[seed], {"random_state": seed, "n_jobs": n_jobs, **(theirs or {})})

    first, n_jobs = min((df21(0, n_jobs), n_jobs) for n_jobs in (1, THREADS))
    peer = Run(*np.mean([first, *(df21(seed, n_jobs) for seed in range(1, len(splits)))], axis=0))
    runs = [run_ours(Cascade, split, {"random_state": seed, **(ours or {})}) for seed, split in enumerate(splits)]
    own = Run(*np.mean(runs, axis=0))
    print(
        f"| {name} | {own.seconds:.3f} | {peer.seconds:.2f} ({n_jobs}) | {peer.seconds / own.seconds:.0f}× "
        f"| {own.score:.4f} | {peer.score:.4f} | {own.layers_kept:.1f}, {peer.layers_kept:.1f} |",
        flush=True,
    )
    return own, peer


def bundled_splits(name: str, count: int) -> list[Split]:
    X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
    parts = [train_test_split(X, y, test_size=0.3, random_state=seed) for seed in range(count)]
    return [Split(X, y, X_test, y_test) for X, X_test, y, y_test in parts]


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--df21-python", type=Path, required=True, help="the interpreter that has DF21")
    parser.add_argument("--parts", nargs="+", choices=["same", "bundled", "fer2013"], help="by default, all with data")
    parser.add_argument("--ckplus", type=Path, help="the folder of CK+")
    parser.add_argument("--fer2013", type=Path, help="the folder of FER2013")
    parser.add_argument("--splits", type=int, default=3, help="splits of each bundled set, and folds of CK+ (up to 5)")
    parser.add_argument("--fer-rows", type=int, default=500, help="FER2013's training rows, drawn at random")
    arguments = parser.parse_args()
    python, sources = arguments.df21_python, {"same": arguments.ckplus, "bundled": True, "fer2013": arguments.fer2013}
    parts = arguments.parts or [part for part, source in sources.items() if source]
    if not all(sources[part] for part in parts):
        parser.error("the part 'same' needs --ckplus, and 'fer2013' needs --fer2013")

    load_kernels()
    print("| Set | Our fit, s | DF21's (jobs) | Speed-up | Our score | DF21's | Layers kept |\n" + "| --- " * 7 + "|")
    if "same" in parts:
        ours = {"learners": ("random", "extra") * 2, "n_estimators": 500, "out_of_bag": True, "max_layers": 2}
        ours["validation_fraction"] = None
        theirs = {"n_estimators": 2, "n_trees": 500, "max_layers": 2}
        splits = ckplus_pixels(arguments.ckplus)[: arguments.splits]
        compare(python, "CK+ pixels, same forests", splits, ours=ours, theirs=theirs)
    accuracies = []
    for name in BUNDLED if "bundled" in parts else ():
        splits = bundled_splits(name, arguments.splits)
        if splits[0].y.dtype.kind == "f":
            compare(python, f"{name} (R²)", splits, CascadeForestRegressor)
        else:
            accuracies.append([run.score for run in compare(python, name, splits)])
    if "fer2013" in parts:
        split = fer2013_pixels(arguments.fer2013)
        rows = np.random.default_rng(0).permutation(len(split.y))[: arguments.fer_rows]
        splits = [split._replace(X=split.X[rows], y=split.y[rows])]
        accuracies.append([run.score for run in compare(python, f"FER2013 pixels, {len(rows):,} rows", splits)])
    if accuracies:
        print("\nMean accuracy at the defaults: ours {:.4f}, DF21 {:.4f}".format(*np.mean(accuracies, axis=0)))


if __name__ == "__main__":
    main()
