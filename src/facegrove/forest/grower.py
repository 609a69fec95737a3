"""The kernel that draws a tree's bag and grows it.

Large nodes wait while the small ones before them grow out, breadth first, so that a subtree's rows stay in the cache.
"""

from typing import Any, NamedTuple

import numpy as np

from facegrove.forest.criterion import LANES, SAMPLE, Node, tally_classes, tally_values
from facegrove.forest.jit import inlined, kernel, spliced
from facegrove.forest.predictor import NODE
from facegrove.forest.randomness import random_below
from facegrove.forest.rules import RANDOM, Rules
from facegrove.forest.simd import prefetch
from facegrove.forest.splitter import Scratch, find_split
from facegrove.forest.table import LOOK_AHEAD, Table

_SPAN = np.dtype([(name, np.int32) for name in ("start", "stop", "depth", "origin", "parent_column")], align=True)
# Impurity is counted in whole parts of the root's, so that sums over trees do not depend on their order.
_ROOT_IMPURITY = 2.0**40
_PREFETCHED_SAMPLES = 32
_LARGE_NODE = 4096


class Population(NamedTuple):
    """The rows that bags are drawn from, sorted by target."""

    rows: np.ndarray
    targets: np.ndarray
    weights: np.ndarray
    groups: np.ndarray
    bootstrap: bool
    patches_per_row: int


class Plot(NamedTuple):
    """Room to grow a batch of trees, one after another."""

    draws: np.ndarray
    samples: np.ndarray
    """Two halves. A node's samples lie in one, and its children's at the same place in the other."""
    spans: np.ndarray
    order: np.ndarray
    """The large nodes that wait, and later every node in breadth-first order."""
    draft_nodes: np.ndarray
    draft_mixes: np.ndarray
    nodes: np.ndarray
    node_counts: np.ndarray
    mixes: np.ndarray
    mix_counts: np.ndarray
    impurity_falls: np.ndarray
    """By column, over the whole batch."""


def make_plot(
    n_trees: int, n_samples: int, n_groups: int, n_columns: int, n_classes: int, min_samples_leaf: int
) -> Plot:
    most_leaves = max(1, n_samples // min_samples_leaf)
    most_mixes, width = (min(most_leaves, n_samples // 2), n_classes) if n_classes else (most_leaves, 1)
    return Plot(
        draws=np.empty(n_groups, np.int32),
        samples=np.empty(2 * (n_samples + LOOK_AHEAD), SAMPLE),
        spans=np.empty(2 * most_leaves, _SPAN),
        order=np.empty(2 * most_leaves, np.int32),
        draft_nodes=np.empty(2 * most_leaves, NODE),
        draft_mixes=np.empty((most_mixes, width), np.float32),
        nodes=np.empty(n_trees * 2 * most_leaves, NODE),
        node_counts=np.empty(n_trees, np.int64),
        mixes=np.empty((n_trees * most_mixes, width), np.float32),
        mix_counts=np.empty(n_trees, np.int64),
        impurity_falls=np.zeros(n_columns, np.int64),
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
                sample["weight"], sample["target"] = weight, population.targets[i]
                n_samples += weight > 0
    return n_samples


@inlined
def _partition(
    samples: np.ndarray, values: np.ndarray, threshold: int, past: np.ndarray, parted: np.ndarray
) -> tuple[int, int]:
    """Copy stably, so that both sides stay sorted by target. Returns the left size and the middle of the gap."""
    # `past` counts from the threshold, and the left side wraps round. So the gap's ends are its least and its most.
    room_right, n_left = np.uint8(255 - threshold), np.uint64(0)
    for i in range(len(samples)):
        past[i] = values[np.uint64(samples[i]["offset"])] + room_right
        n_left += np.uint64(past[i] >= room_right)
    left, right, nearest, furthest = np.uint64(0), n_left, 255, 0
    for i in range(len(samples)):
        distance: Any = np.int64(past[i])
        goes_right = np.uint64(distance < room_right)
        parted[left + (right - left) * goes_right] = samples[i]
        left, right = left + (goes_right ^ np.uint64(1)), right + goes_right
        nearest, furthest = min(nearest, distance), max(furthest, distance)
    return int(np.int64(n_left)), threshold + (nearest + furthest - 255) // 2


@inlined
def _prefetch_span(table: Table, samples: np.ndarray, span: np.void, max_features: int) -> None:
    first = table.columns[span["origin"]]
    last = table.columns[min(span["origin"] + max_features, len(table.columns)) - 1]
    for i in range(span["start"], min(span["stop"], span["start"] + _PREFETCHED_SAMPLES)):
        prefetch(table.values, samples[i]["offset"] + first)
        prefetch(table.values, samples[i]["offset"] + last)


@inlined
def _write_mix(node: Node, runs: np.ndarray, mix: np.ndarray) -> None:
    for label in range(len(mix)):
        mix[label] = 0
    for run in range(node.n_runs):
        mix[int(node.samples[runs[run]["stop"] - 1]["target"])] = runs[run]["weight"] / node.weight


@spliced
def _grow_draft(table: Table, n_samples: int, rules: Rules, plot: Plot, scratch: Scratch) -> None:
    nodes, mixes, waiting = plot.draft_nodes, plot.draft_mixes, plot.order
    spans, n_origins = plot.spans, len(table.columns) // LANES if rules.packed else 1
    is_regression, half = len(scratch.tally.runs) == 0, len(plot.samples) // 2
    spans[0]["start"], spans[0]["stop"], spans[0]["depth"] = 0, n_samples, 0
    spans[0]["origin"] = LANES * random_below(scratch.random_state, n_origins)
    n_met, n_waiting, n_nodes, n_mixes, n_prefetched, impurity_unit = 0, 0, 1, 0, 0, 0.0
    while n_met < n_nodes or n_waiting:
        if n_met < n_nodes:
            index, n_met = n_met, n_met + 1
            if spans[index]["stop"] - spans[index]["start"] > _LARGE_NODE:
                waiting[n_waiting] = index
                n_waiting += 1
                continue
        else:
            n_waiting -= 1
            index = waiting[n_waiting]
        entry, span = nodes[index], spans[index]
        samples = plot.samples[span["start"] : span["stop"]]
        mean, column, threshold = samples[0]["target"], -1, 0
        is_pure = samples[0]["target"] == samples[-1]["target"]
        entry["feature"], entry["threshold"], entry["jump"] = 0, np.inf, -int(mean)
        if is_pure and not is_regression:
            continue
        n_runs, weight, impurity = 0, 0.0, 0.0
        if not is_regression:
            n_runs, weight, impurity = tally_classes(samples, scratch.tally.runs)
        elif not is_pure:
            mean, weight, impurity = tally_values(samples, scratch.tally.residuals)
        node = Node(samples, n_runs, weight)
        fills_two_leaves = len(samples) >= 2 * rules.min_samples_leaf and weight >= 2 * rules.min_weight_leaf
        if not is_pure and fills_two_leaves and span["depth"] < rules.max_depth:
            while rules.packed and n_prefetched < min(n_nodes, n_met + 3):
                _prefetch_span(table, plot.samples, spans[n_prefetched], rules.max_features)
                n_prefetched += 1
            column, threshold = find_split(table, node, np.int64(span["origin"]), rules, scratch)
        if index == 0:
            impurity_unit = _ROOT_IMPURITY / impurity if impurity > 0 else 0.0
        else:
            plot.impurity_falls[span["parent_column"]] -= int(impurity * impurity_unit)
        if column < 0:
            if is_regression:
                mixes[n_mixes, 0] = mean
            else:
                _write_mix(node, scratch.tally.runs, mixes[n_mixes])
            entry["jump"] = -(mixes.shape[1] + n_mixes)
            n_mixes += 1
            continue
        plot.impurity_falls[column] += int(impurity * impurity_unit)
        start = span["start"] + (-half if span["start"] >= half else half)
        values = table.values[table.columns[column] :]
        n_left, mid_gap = _partition(samples, values, threshold, scratch.tile, plot.samples[start:])
        entry["feature"], entry["jump"] = column, n_nodes - index
        entry["threshold"] = (mid_gap if rules.kind == RANDOM else threshold) + 0.5
        left, right = spans[n_nodes], spans[n_nodes + 1]
        left["start"], right["stop"] = start, start + len(samples)
        left["stop"] = right["start"] = start + n_left
        for child in left, right:
            child["depth"], child["parent_column"] = span["depth"] + 1, column
            child["origin"] = LANES * random_below(scratch.random_state, n_origins)
        n_nodes += 2


@inlined
def _copy_breadth_first(plot: Plot, nodes: np.ndarray, mixes: np.ndarray) -> tuple[int, int]:
    """Copy the draft into the order that `ForestPredictor` keeps. Returns how many nodes and mixes it has."""
    order, width = plot.order, mixes.shape[1]
    order[0], index, n_nodes, n_mixes = 0, 0, 1, 0
    while index < n_nodes:
        nodes[index] = plot.draft_nodes[order[index]]
        jump = nodes[index]["jump"]
        if jump > 0:
            order[n_nodes], order[n_nodes + 1] = order[index] + jump, order[index] + jump + 1
            nodes[index]["jump"] = n_nodes - index
            n_nodes += 2
        elif -jump >= width:
            for label in range(width):
                mixes[n_mixes, label] = plot.draft_mixes[-jump - width, label]
            nodes[index]["jump"] = -(width + n_mixes)
            n_mixes += 1
        index += 1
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
        _grow_draft(table, n_samples, rules, plot, scratch)
        counts = _copy_breadth_first(plot, plot.nodes[n_nodes:], plot.mixes[n_mixes:])
        plot.node_counts[tree], plot.mix_counts[tree] = counts
        n_nodes += plot.node_counts[tree]
        n_mixes += plot.mix_counts[tree]
