"""The entry points: evaluate one recipe, or study it at several numbers of learners."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from os import PathLike
from typing import Any

import numpy as np

from facegrove._utils.options import option
from facegrove._utils.parallel import cluster_client, job_map, slices, thread_count
from facegrove._utils.processes import is_portable, process_map, start_worker
from facegrove.datasets.combining import combine
from facegrove.datasets.prepared import PreparedDataset, table_of_samples
from facegrove.datasets.table import Dataset, check_dataset
from facegrove.errors import FacegroveError
from facegrove.evaluation.baselines import choose_baselines, hog_features
from facegrove.evaluation.breakdown import read_columns
from facegrove.evaluation.held_out import with_test_set
from facegrove.evaluation.plan import Plan, make_plan
from facegrove.evaluation.protocols import Fold
from facegrove.evaluation.provenance import data_record, model_record, recipe_record
from facegrove.evaluation.result import Evaluation
from facegrove.evaluation.scoring import Inputs, score_fold, score_target_fold
from facegrove.evaluation.target_result import TargetEvaluation
from facegrove.evaluation.transfer import score_model, score_target_model
from facegrove.progress import track
from facegrove.recipes import Recipe, get_recipe
from facegrove.recognition.recognizer import Recognizer, model_of

_FACES_THAT_REPAY_A_PROCESS = 2000
# These bound the memory of folds that run side by side.
_FACES_AT_ONCE, _MOST_PROCESSES = 8000, 8


def evaluate(
    dataset: Dataset | PreparedDataset | Sequence[Dataset],
    *,
    test: Dataset | Sequence[Dataset] | None = None,
    recipe: str | Recipe = "default",
    protocol: str | None = None,
    folds: int | None = None,
    repeats: int = 1,
    baselines: str = "default",
    by: str | Sequence[str] = (),
    model: str | PathLike[str] | Recognizer | None = None,
    balance: float | None = None,
    start_from: str | PathLike[str] | Recognizer | None = None,
    seed: int = 0,
    crops: bool | None = None,
    n_jobs: int = -1,
) -> Evaluation | TargetEvaluation:
    """Train and score a recipe and the baselines on the same folds, or score a saved `model` without training.

    Parameters
    ----------
    dataset : Dataset or list of Dataset
        From `load_dataset`. If it has targets, those are learned and scored, beside ridge regression.
    test : Dataset or list of Dataset, optional
        What to score, after training on `dataset`. A picture that lies in both is left out of the test, and counted.
    recipe : {"default", "paper"} or Recipe, default="default"
    protocol : {"subject", "loso", "paper", "given", "fold"}, optional
        By default, the set's own split where no known subject crosses it, and otherwise "subject".
    folds : int, optional
        For the "subject" protocol, which has 10 by default.
    repeats : int, default=1
        How often to run the protocol, with the seeds from `seed` up.
    baselines : {"default", "all", "none"}, default="default"
    by : str or sequence of str, optional
        Columns by which to break the scores down: any of a manifest's, or "subject", "label" or "set".
    model : str, path or Recognizer, optional
        A model to score. The pictures that it was trained on are left out.
    balance : float, optional
        For `model`, in place of its own: at 0 it expects the classes in their training shares, at 1 equally often.
    start_from : str, path or Recognizer, optional
        A model from which each fold's training starts. The pictures that it was trained on are not tested.
    seed : int, default=0
    crops : bool, optional
        Whether all the images are ready-made crops, or all photos. By default each is judged by itself.
    n_jobs : int, default=-1
        How many cores to use; -1 is all. A small set's folds run in several processes. The result is the same.

    Returns
    -------
    Evaluation or TargetEvaluation
    """
    names = choose_baselines(baselines)
    data = dataset if isinstance(dataset, PreparedDataset) else _one_set(dataset)
    table = table_of_samples(data)
    if model is not None:
        trains = recipe != "default" or protocol not in (None, "given") or folds or repeats != 1 or baselines == "all"
        if trains or test is not None or start_from is not None:
            raise FacegroveError(
                "A saved model is not trained, so it takes no recipe, protocol, folds, repeats, baselines, "
                "separate test set or model to start from."
            )
        saved, columns = model_of(model).with_balance(balance), read_columns(table, by)
        scored: Evaluation | TargetEvaluation = (
            score_target_model(table.without_classes(), saved, seed, crops, n_jobs)
            if table.targets
            else score_model(table, saved, seed, crops, n_jobs)
        )
        provenance = _provenance(table, Recipe.of(saved), crops) | {"model": model_record(saved, model)}
        return replace(scored, provenance=provenance, by=columns)
    if balance is not None:
        raise FacegroveError(f"{option('balance')} applies to a saved model, so it needs {option('model')}.")

    recipe, test_notes = get_recipe(recipe), None
    if start_from is not None:
        recipe = recipe.starting_from(model_of(start_from))
    provenance = _provenance(table, recipe, crops, start_from)
    if test is not None:
        if protocol not in (None, "given") or folds:
            raise FacegroveError(f"{option('test')} says what to score, so it takes no protocol or folds.")
        provenance["test_data"] = data_record(test := _one_set(test))
        data, test_notes = with_test_set(table, test)
    columns = read_columns(table_of_samples(data), by)
    plan = make_plan(
        _without_classes(data) if table.targets else data,
        protocol=protocol,
        folds=folds,
        repeats=repeats,
        seed=seed,
        crops=crops,
        n_jobs=n_jobs,
        test_notes=test_notes,
        base=recipe.base,
    )
    [result] = _score_folds(plan, [recipe], names, n_jobs)
    return replace(result, provenance=provenance, by=columns)


def _one_set(given: Dataset | Sequence[Dataset]) -> Dataset:
    return combine(given if isinstance(given, list | tuple) else [check_dataset(given)])


def _without_classes(data: Dataset | PreparedDataset) -> Dataset | PreparedDataset:
    if isinstance(data, Dataset):
        return data.without_classes()
    return replace(data, dataset=data.dataset.without_classes())


def study(
    dataset: Dataset | PreparedDataset,
    *,
    learners: Sequence[int] = (4, 8),
    recipe: str | Recipe = "paper",
    protocol: str | None = "paper",
    folds: int | None = None,
    repeats: int = 10,
    seed: int = 0,
    crops: bool | None = None,
    n_jobs: int = -1,
) -> dict[int, Evaluation]:
    """Evaluate the recipe at each number of learners a layer, on the same folds."""
    if table_of_samples(dataset).targets:
        raise FacegroveError("The study compares numbers of learners on classes, so it takes no targets.")
    if min(learners, default=0) < 1:
        raise FacegroveError("Give one or more numbers of learners, each at least 1.")
    recipe = get_recipe(recipe)
    variants = {count: recipe.with_learners(count) for count in learners}
    plan = make_plan(
        dataset,
        protocol=protocol,
        folds=folds,
        repeats=repeats,
        seed=seed,
        crops=crops,
        n_jobs=n_jobs,
        base=recipe.base,
    )
    results = _score_folds(plan, list(variants.values()), (), n_jobs)
    return {
        count: replace(result, provenance=_provenance(table_of_samples(dataset), variant, crops))
        for (count, variant), result in zip(variants.items(), results, strict=True)
    }


def _provenance(dataset: Dataset, recipe: Recipe, crops: bool | None, start_from: object = None) -> dict[str, Any]:
    return {
        "start_from": recipe.base and model_record(recipe.base, start_from),
        "data": data_record(dataset),
        "settings": recipe_record(recipe, bool(dataset.targets)) | {"crops": crops},
    }


def _inputs(plan: Plan, recipe: Recipe, with_baselines: bool, n_jobs: int) -> Inputs:
    faces, dataset = plan.faces, plan.faces.dataset
    features = recipe.features(faces.crops, faces.landmarks, n_jobs)
    hog = hog_features(faces.crops) if with_baselines and dataset.classes else np.empty(0)
    return Inputs(
        features, hog, faces.labels, faces.shares, plan.groups, dataset.classes, faces.values, dataset.targets
    )


def _score_folds(plan: Plan, recipes: Sequence[Recipe], baselines: Sequence[str], n_jobs: int) -> list[Any]:
    """The recipes share their sources. All their folds are one run of jobs, so that a worker gets the inputs once."""
    jobs = list(product(range(len(recipes)), plan.folds))
    processes = _process_count(len(plan.groups), len(jobs), n_jobs) if is_portable(recipes) else 1
    if processes > 1:
        start_worker(__name__)  # Reading the inputs leaves a core partly idle.
    inputs = _inputs(plan, recipes[0], bool(baselines), n_jobs)
    if processes > 1:
        score = partial(_score_job, recipes, baselines, thread_count(n_jobs) // processes, inputs)
        results = process_map(score, jobs, processes)
    else:
        results = job_map(partial(_score_job, recipes, baselines, n_jobs), jobs, inputs, n_jobs=1)
    scores = list(track(results, "Folds", len(jobs)))
    parts = slices(len(scores), len(plan.folds))
    kind = TargetEvaluation if inputs.targets else Evaluation
    return [kind(plan, recipe.name, scores[part]) for recipe, part in zip(recipes, parts, strict=True)]


def _score_job(
    recipes: Sequence[Recipe], baselines: Sequence[str], n_jobs: int, inputs: Inputs, job: tuple[int, Fold]
) -> Any:
    place, fold = job
    return (score_target_fold if inputs.targets else score_fold)(inputs, fold, recipes[place], baselines, n_jobs)


def _process_count(n_faces: int, n_folds: int, n_jobs: int) -> int:
    """How many folds to score side by side. Small fits are mostly Python, but a large one uses every thread itself."""
    if cluster_client() or n_faces * n_folds < _FACES_THAT_REPAY_A_PROCESS:
        return 1
    return max(1, min(thread_count(n_jobs), n_folds // 2, _FACES_AT_ONCE // n_faces, _MOST_PROCESSES))
