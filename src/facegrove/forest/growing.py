"""The kernel that draws a tree's bag and grows it, breadth first."""

from typing import NamedTuple

import numpy as np

from facegrove.forest.compiling import inlined, kernel
from facegrove.forest.randomness import random_below
from facegrove.forest.splitting import LANES, RANDOM, SAMPLE, Rules, Scratch, find_runs, find_split
from facegrove.forest.table import Table
from facegrove.forest.trees import NODE
from facegrove.forest.vectors import prefetch

_SPAN = np.dtype([("start", np.int32), ("stop", np.int32), ("depth", np.int32), ("origin", np.int32)], align=True)
_PREFETCHED_SAMPLES = 32


class Population(NamedTuple):
    """The rows that bags are drawn from, sorted by label."""

    rows: np.ndarray
    labels: np.ndarray
    weights: np.ndarray
    groups: np.ndarray
    bootstrap: bool
    patches_per_row: int


class Plot(NamedTuple):
    """Room to grow a batch of trees, one after another."""

    draws: np.ndarray
    samples: np.ndarray
    spill: np.ndarray
    spans: np.ndarray
    nodes: np.ndarray
    node_counts: np.ndarray
    mixes: np.ndarray
    mix_counts: np.ndarray


def make_plot(n_trees: int, n_samples: int, n_groups: int, n_classes: int, min_samples_leaf: int) -> Plot:
    most_leaves = max(1, n_samples // min_samples_leaf)
    return Plot(
        draws=np.empty(n_groups, np.int32),
        samples=np.empty(n_samples, SAMPLE),
        spill=np.empty(n_samples, SAMPLE),
        spans=np.empty(2 * most_leaves, _SPAN),
        nodes=np.empty(n_trees * 2 * most_leaves, NODE),
        node_counts=np.empty(n_trees, np.int64),
        mixes=np.empty((n_trees * min(most_leaves, n_samples // 2), n_classes), np.float32),
        mix_counts=np.empty(n_trees, np.int64),
    )


@inlined
def _draw_bag(table: Table, population: Population, plot: Plot, random_state: np.ndarray) -> int:
    """Fill `plot.samples`. A group drawn twice counts double rather than appearing twice."""
    draws, n_patches, n_samples = plot.draws, len(table.patches), 0
    while n_samples == 0:
        for group in range(len(draws)):
            draws[group] = not population.bootstrap
        for _ in range(len(draws) * population.bootstrap):
            draws[random_below(random_state, len(draws))] += 1
        for i in range(len(population.rows)):
            weight = population.weights[i] * draws[population.groups[i]]
            for k in range(population.patches_per_row):
                patch = k
                if population.patches_per_row < n_patches:
                    patch = (k * n_patches + random_below(random_state, n_patches)) // population.patches_per_row
                sample = plot.samples[n_samples]
                sample["offset"] = population.rows[i] * table.row_stride + table.patches[patch]
                sample["weight"], sample["label"] = weight, population.labels[i]
                n_samples += weight > 0
    return n_samples


@inlined
def _partition(samples: np.ndarray, tile: np.ndarray, threshold: int, spill: np.ndarray) -> tuple[int, int]:
    """Split stably, so that both sides stay sorted by label. Returns the left size and the middle of the gap."""
    n_left, n_right, left_top, right_bottom = 0, 0, 0, 255
    for i in range(len(samples)):
        value = np.int64(tile[np.uint64(i * LANES)])
        goes_right = np.int64(value > threshold)
        spill[np.uint64(n_right)] = samples[i]
        samples[np.uint64(n_left)] = samples[i]
        n_right += goes_right
        n_left += 1 - goes_right
        left_top = max(left_top, value - 256 * goes_right)
        right_bottom = min(right_bottom, value + 256 * (1 - goes_right))
    for i in range(n_right):
        samples[np.uint64(n_left + i)] = spill[i]
    return n_left, (left_top + right_bottom - 1) // 2


@inlined
def _queue(span: np.void, start: int, stop: int, depth: int, n_origins: int, random_state: np.ndarray) -> None:
    span["start"], span["stop"], span["depth"] = start, stop, depth
    span["origin"] = LANES * random_below(random_state, n_origins)


@inlined
def _prefetch_span(table: Table, samples: np.ndarray, span: np.void, max_features: int) -> None:
    first = table.columns[span["origin"]]
    last = table.columns[min(span["origin"] + max_features, len(table.columns)) - 1]
    for i in range(span["start"], min(span["stop"], span["start"] + _PREFETCHED_SAMPLES)):
        prefetch(table.values, samples[i]["offset"] + first)
        prefetch(table.values, samples[i]["offset"] + last)


@inlined
def _write_mix(samples: np.ndarray, runs: np.ndarray, mix: np.ndarray) -> None:
    total = 0.0
    for run in runs:
        total += run["weight"]
    for label in range(len(mix)):
        mix[label] = 0
    for run in runs:
        mix[samples[run["stop"] - 1]["label"]] = run["weight"] / total


@inlined
def _grow_tree(
    table: Table, n_samples: int, rules: Rules, plot: Plot, scratch: Scratch, nodes: np.ndarray, mixes: np.ndarray
) -> tuple[int, int]:
    spans, n_origins = plot.spans, len(table.columns) // LANES if rules.packed else 1
    _queue(spans[0], 0, n_samples, 0, n_origins, scratch.random_state)
    index, n_nodes, n_mixes, n_prefetched = -1, 1, 0, 0
    while index + 1 < n_nodes:
        index += 1
        node, span = nodes[index], spans[index]
        samples = plot.samples[span["start"] : span["stop"]]
        node["feature"], node["threshold"], node["jump"] = 0, np.inf, -samples[0]["label"]
        if samples[0]["label"] == samples[-1]["label"]:
            continue
        while rules.packed and n_prefetched < min(n_nodes, index + 4):
            _prefetch_span(table, plot.samples, spans[n_prefetched], rules.max_features)
            n_prefetched += 1
        runs = scratch.runs[: find_runs(samples, scratch.runs)]
        column, threshold = -1, 0
        if span["depth"] < rules.max_depth and len(samples) >= 2 * rules.min_samples_leaf:
            column, threshold = find_split(table, samples, runs, np.int64(span["origin"]), rules, scratch)
        if column < 0:
            _write_mix(samples, runs, mixes[n_mixes])
            node["jump"] = -(mixes.shape[1] + n_mixes)
            n_mixes += 1
            continue
        n_left, mid_gap = _partition(samples, scratch.tile, threshold, plot.spill)
        node["feature"], node["jump"] = column, n_nodes - index
        node["threshold"] = (mid_gap if rules.kind == RANDOM else threshold) + 0.5
        start, stop, depth = np.int64(span["start"]), np.int64(span["stop"]), span["depth"] + 1
        _queue(spans[n_nodes], start, start + n_left, depth, n_origins, scratch.random_state)
        _queue(spans[n_nodes + 1], start + n_left, stop, depth, n_origins, scratch.random_state)
        n_nodes += 2
    return n_nodes, n_mixes


@kernel
def grow_trees(
    table: Table,
    population: Population,
    rules: Rules,
    seeds: np.ndarray,
    plot: Plot,
    scratch: Scratch,
    in_bag: np.ndarray,
) -> None:
    """Grow a tree from each seed into `plot`, and mark in `in_bag` which groups it saw."""
    n_nodes, n_mixes = 0, 0
    for tree in range(len(seeds)):
        scratch.random_state[0] = seeds[tree]
        for column in range(len(table.columns)):
            scratch.column_order[column] = column
        n_samples = _draw_bag(table, population, plot, scratch.random_state)
        for group in range(len(plot.draws)):
            in_bag[tree, group] = plot.draws[group] > 0
        plot.node_counts[tree], plot.mix_counts[tree] = _grow_tree(
            table, n_samples, rules, plot, scratch, plot.nodes[n_nodes:], plot.mixes[n_mixes:]
        )
        n_nodes += plot.node_counts[tree]
        n_mixes += plot.mix_counts[tree]
