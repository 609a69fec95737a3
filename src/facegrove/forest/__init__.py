"""Vectorised decision forests. This package knows nothing about faces.

Fitting: `binning` turns wide tables into bytes, and `ensemble` shares the trees among threads. For each tree, `bagging`
draws the samples and `grower` splits node after node, where `exact_splitter` (for floats) or `splitter` and `histogram`
(for bytes) find the most gain by `criterion`. The result is a `predictor`, which holds the trees as arrays of `nodes`.

Predicting: `traversal` sends samples to their leaves, by sample, by block or by set, and `leaf_sums` averages those.

The inner loops are Numba kernels (`jit`, `simd`). They cannot allocate, so their callers hand them named tuples of
working arrays, such as `TreeGrower` and `Splitter`.
"""
