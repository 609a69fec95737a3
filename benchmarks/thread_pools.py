"""facegrove's thread pools, which are kept between calls, against a new executor for each call and against joblib.

uv run benchmarks/thread_pools.py

Each takes the place of `thread_map` throughout the package. They take turns, and the medians are printed.
The plain executor is timed without our handling of Ctrl-C, which it needs in order never to hang.
"""

import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import permutations

import numpy as np
from common import THREADS, load_kernels, parser_for, timed
from joblib import Parallel, delayed
from sklearn.datasets import load_iris

from facegrove import CascadeForestClassifier, ForestClassifier
from facegrove._utils.parallel import thread_count, thread_map


def with_executor(function, items, threads):
    with ThreadPoolExecutor(threads) as pool:
        yield from pool.map(function, items)


def with_joblib(function, items, threads):
    return Parallel(threads, backend="threading", return_as="generator")(map(delayed(function), items))


def unless_serial(threaded_map, function, items, n_jobs):
    """As in `thread_map`, one thread or one item needs no pool."""
    items, threads = list(items), thread_count(n_jobs)
    return map(function, items) if min(threads, len(items)) <= 1 else threaded_map(function, items, threads)


MAPS = {
    "facegrove": thread_map,
    "executor": partial(unless_serial, with_executor),
    "joblib": partial(unless_serial, with_joblib),
}
IMPORTS = {"facegrove": "facegrove._utils.parallel", "executor": "concurrent.futures.thread", "joblib": "joblib"}


def use(chosen_map) -> None:
    for name, module in list(sys.modules.items()):
        if name.startswith("facegrove.") and "thread_map" in vars(module):
            module.thread_map = chosen_map


def workloads() -> dict:
    rng = np.random.default_rng(0)
    pixels = rng.integers(0, 256, (10_000, 48 * 48), np.uint8)
    X, y = pixels[:750], pixels[:750, :20].sum(axis=1) // 400
    tiny = rng.normal(size=(200, 8))
    iris = load_iris(return_X_y=True)
    settings = {"n_jobs": THREADS, "random_state": 0}
    forest, cascade = ForestClassifier(500, **settings).fit(X, y), CascadeForestClassifier(**settings).fit(*iris)
    return {
        "fit 100 trees, 200×8": partial(ForestClassifier(**settings).fit, tiny, tiny[:, 0] * tiny[:, 1] > 0),
        "fit 500 trees, 750×2304": partial(forest.fit, X, y),
        "predict 1 row": partial(forest.predict, X[:1]),
        "predict 200 rows": partial(forest.predict, X[:200]),
        "predict 10,000 rows": partial(forest.predict, pixels),
        "fit a cascade on iris": partial(cascade.fit, *iris),
        "predict iris with it": partial(cascade.predict, iris[0]),
    }


def seconds_to_import(module: str) -> float:
    script = f"import numpy, time; start = time.perf_counter(); import {module}; print(time.perf_counter() - start)"
    return float(subprocess.check_output([sys.executable, "-c", script]))


if __name__ == "__main__":
    parser_for(__doc__).parse_args()
    load_kernels()
    work, times = workloads(), defaultdict(list)
    for order in 2 * list(permutations(MAPS)):
        for title, run in work.items():
            for name in order:
                use(MAPS[name])
                times[title, name].append(timed(run, 0.05)[0])
        for name, module in IMPORTS.items():
            times["import", name].append(seconds_to_import(module))
    print(f"{'milliseconds':26}", *(f"{name:>10}" for name in MAPS))
    for title in [*work, "import"]:
        print(f"{title:26}", *(f"{1000 * np.median(times[title, name]):10.2f}" for name in MAPS))
