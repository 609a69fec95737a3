"""What evaluation costs beyond fitting: a leave-one-subject-out fold against one fit, and the report against its run.

python benchmarks/evaluation_cost.py path/to/ckplus
"""

import argparse
import statistics
import tempfile
from dataclasses import replace
from pathlib import Path
from time import perf_counter

from common import timed

from facegrove.datasets import load_dataset
from facegrove.datasets.prepared import prepare_dataset
from facegrove.evaluation import evaluate
from facegrove.recipes import get_recipe
from facegrove.report import write_report

FITS = 10


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--classes", default="six")
    parser.add_argument("--recipe", default="default")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--subjects", type=int, help="leave out only among the first N subjects, for a short run")
    options = parser.parse_args()

    recipe, jobs = get_recipe(options.recipe), options.jobs
    dataset = load_dataset(options.data, classes=options.classes)
    subjects = sorted({sample.subject for sample in dataset.samples})[: options.subjects]
    samples = tuple(sample for sample in dataset.samples if sample.subject in subjects)
    faces = prepare_dataset(replace(dataset, samples=samples), n_jobs=jobs)

    def fit(seed: int) -> float:
        def work() -> None:
            features = recipe.features(faces.crops, faces.landmarks, jobs)
            recipe.train(features, faces.labels, faces.dataset.classes, faces.subjects, seed, jobs)

        return timed(work)[0]

    print(f"First fit, which loads or compiles the kernels: {fit(0):.2f} s")
    for baselines in ("none", "default"):
        # Several seeds, since the cascade's depth varies; before and after, since the machine's load may drift.
        fits = [fit(seed) for seed in range(FITS // 2)]
        start = perf_counter()
        summary = evaluate(faces, recipe=recipe, protocol="loso", baselines=baselines, n_jobs=jobs).summary
        per_fold = (perf_counter() - start) / summary["folds"]
        one_fit = statistics.mean(fits + [fit(seed) for seed in range(FITS // 2, FITS)])
        print(
            f"Leave-one-subject-out, {summary['n']} images, {summary['folds']} folds, baselines {baselines}: "
            f"{per_fold:.3f} s a fold, {one_fit:.3f} s a fit, {per_fold / one_fit:.2f}× (target: at most 1.2×)"
        )

    start = perf_counter()
    result = evaluate(dataset, recipe=recipe, protocol="subject", n_jobs=jobs)
    folds = result.summary["folds"]
    run = perf_counter() - start
    with tempfile.TemporaryDirectory() as folder:
        report, _ = timed(lambda: write_report(result, folder))
    print(
        f"{folds} folds, from the image files: {run:.2f} s. The report, with its imports: {report:.2f} s, "
        f"{report / run:.1%} more (target: under 10%)"
    )


if __name__ == "__main__":
    main()
