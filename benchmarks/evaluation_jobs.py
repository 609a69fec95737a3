"""`facegrove evaluate` on CK+, two jobs against one: as a whole process, and in a process that has run it before.

uv run benchmarks/evaluation_jobs.py CKPLUS [--repeats N]
"""

import sys
from functools import partial

import numpy as np
from common import parser_for, timed
from processes import run

from facegrove import evaluate, load_dataset


def compare(title, work, rounds):
    """The two take turns, since the machine's load may drift."""
    work(2)
    one, two = np.median([[timed(partial(work, jobs))[0] for jobs in (1, 2)] for _ in range(rounds)], axis=0)
    print(f"{title}: one job {one:.2f} s, two {two:.2f} s, {one / two:.2f}× (target: 1.6×)")


def main() -> None:
    parser = parser_for(__doc__, "ckplus")
    parser.add_argument("--repeats", type=int, default=1, help="of the ten folds")
    parser.add_argument("--rounds", type=int, default=3, help="of each timing")
    options = parser.parse_args()
    command = [sys.executable, "-m", "facegrove", "evaluate", options.ckplus, "--classes", "six"]
    command += ["--repeats", str(options.repeats)]
    compare("Whole process", lambda jobs: run([*command, "--jobs", str(jobs)]), options.rounds)
    dataset, results = load_dataset(options.ckplus, classes="six"), {}

    def in_process(jobs):
        results[jobs] = evaluate(dataset, repeats=options.repeats, n_jobs=jobs)

    compare("Warm, from the image files", in_process, options.rounds)
    same = np.array_equal(results[1].probabilities, results[2].probabilities)
    print(f"Accuracy {results[2].accuracy:.2%}. Same probabilities: {same}")


if __name__ == "__main__":
    main()
