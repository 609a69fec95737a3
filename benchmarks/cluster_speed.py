"""Two one-thread Dask workers against one, leaving one subject out of CK+, and the bytes that each command moves.

uv run benchmarks/cluster_speed.py CKPLUS [--subjects N] [--bytes-only]

The faces are found beforehand. The times include what the client does alone: the channels and the HOG features.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from unittest.mock import patch

import cloudpickle
import numpy as np
from common import parser_for, timed
from distributed import LocalCluster

from facegrove import Recognizer, evaluate, load_dataset
from facegrove._utils import cluster
from facegrove.datasets.prepared import PreparedDataset, prepare_dataset


@contextmanager
def workers(count: int) -> Iterator[None]:
    with (
        LocalCluster(n_workers=count, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as local,
        cluster.connected(local.scheduler_address),
    ):
        yield


def compare(faces: PreparedDataset) -> None:
    seconds, scores = {}, {}
    for count in 1, 2:
        with workers(count):
            evaluate(faces, folds=2)  # Each worker loads its libraries and kernels.
            seconds[count], result = timed(partial(evaluate, faces, protocol="loso"))
        scores[count] = np.concatenate([score.staged.ravel() for score in result.scores])
        print(f"Workers: {count}. {len(result.scores)} folds in {seconds[count]:.1f} s")
    print(f"Speed-up: {seconds[1] / seconds[2]:.2f}× (target 1.7×). Same results: {np.array_equal(*scores.values())}\n")


def print_traffic(title: str, work: Callable[[], object]) -> None:
    """Pickled sizes, without Dask's own messages, for each run of jobs."""
    cluster_map = cluster.cluster_map

    def size(value: object) -> int:
        return len(cloudpickle.dumps(value))

    def measured(client, function, items, shared):
        items = list(items)
        results = list(cluster_map(client, function, items, shared))
        out, back = (np.mean(list(map(size, values))) for values in (items, results))
        print(f"| {title} | {len(items)} | {size((function, shared)):,} | {out:,.0f} | {back:,.0f} |")
        yield from results

    with patch.object(cluster, "cluster_map", measured):
        work()


def main() -> None:
    parser = parser_for(__doc__, "ckplus")
    parser.add_argument("--subjects", type=int, help="use only this many subjects")
    parser.add_argument("--bytes-only", action="store_true", help="skip the timings")
    arguments = parser.parse_args()
    dataset = load_dataset(arguments.ckplus, classes="six")
    subjects = sorted({sample.subject for sample in dataset.samples})[: arguments.subjects]
    dataset = dataset.with_samples(sample for sample in dataset.samples if sample.subject in subjects)
    faces, model = prepare_dataset(dataset), Recognizer()
    print(f"{len(faces.labels)} faces of {len(subjects)} subjects\n")
    if not arguments.bytes_only:
        compare(faces)
    print("| Work | Tasks | Once to each worker | Out, a task | Back, a task |\n| --- | ---: | ---: | ---: | ---: |")
    with workers(2):
        print_traffic("evaluate", partial(evaluate, faces, folds=min(10, len(subjects))))
        print_traffic("train, one layer", partial(model.fit, dataset))
        print_traffic("predict", lambda: list(model.predict_each(sample.source for sample in dataset.samples)))


if __name__ == "__main__":
    main()
