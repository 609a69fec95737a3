"""Vectorised decision forests. This package knows nothing about faces.

Fitting: `binning` turns features into bytes, and `ensemble` shares the trees among threads. For each tree, `bagging`
draws the samples and `grower` splits node after node, where `splitter` and `histogram` find the most gain by
`criterion`. The result is a `predictor`, which holds the trees as arrays of `nodes`.

Predicting: `traversal` sends samples to their leaves, by sample or by block, and `leaf_sums` averages those.

The inner loops are Numba kernels (`jit`, `simd`). They cannot allocate, so their callers hand them named tuples of
working arrays, such as `TreeGrower` and `Splitter`.
"""
