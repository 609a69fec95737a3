import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from llvmlite.binding import get_host_cpu_features

import facegrove

FINGERPRINT = """
import hashlib, sys
import numpy as np
from facegrove import ForestClassifier, ForestRegressor
from facegrove._utils.model_file import TYPES
from facegrove.forest import histogram, predictor

histogram.LEAST_ROWS = 0
rng, digest = np.random.default_rng(0), hashlib.sha256()
for kind in "random", "extra", "completely_random":
    for n_features, leaf in (9, 1), (9, 3), (1100, 1):
        X, y, weights = rng.normal(size=(300, n_features)), rng.integers(0, 4, 300), rng.random(300)
        forest = ForestClassifier(4, kind=kind, min_samples_leaf=leaf, random_state=0).fit(X, y, weights)
        digest.update(forest._predictor.nodes.tobytes() + forest.predict_proba(X + 0.1).tobytes())
        forest = ForestRegressor(2, kind=kind, min_samples_leaf=leaf, random_state=0).fit(X, X[:, 0] + y, weights)
        digest.update(forest.predict(X + 0.1).tobytes() + forest.feature_importances_.tobytes())
small = ForestClassifier(9, max_depth=3, random_state=0).fit(X[:, :5], y)
digest.update(small.predict_proba(X[:, 5:10]).tobytes())
X = rng.integers(0, 256, (300, 5), np.uint8)
grown = ForestClassifier(9, max_depth=3, random_state=0).fit(X, y)._predictor
for predictor._MANY_NODES in 0, 10**6:
    loaded = grown.from_stored(**dict(zip(TYPES[type(grown)][1], grown.to_stored())))
    digest.update(loaded.predict(X[:1]).tobytes())
print(digest.hexdigest())
print("The compiler was set up:", "numba.np.arraymath" in sys.modules, file=sys.stderr)
"""


def run(prepare=None, **environment):
    command = [sys.executable, "-c", FINGERPRINT]
    return subprocess.run(
        command, env=os.environ | environment, preexec_fn=prepare, capture_output=True, text=True, check=True
    )


@pytest.fixture(scope="module")
def native():
    return run().stdout


def test_a_generic_cpu_grows_the_same_trees_and_compiles_only_once(native, tmp_path):
    first, second = (run(NUMBA_CPU_NAME="generic", NUMBA_CACHE_DIR=str(tmp_path)) for _ in range(2))
    assert first.stdout == second.stdout == native
    assert first.stderr.count("Compiling") == 1
    assert "Compiling" not in second.stderr
    assert "set up: True" in first.stderr
    assert "set up: False" in second.stderr, "If this Numba is new, try raising jit._NEWEST_TESTED_NUMBA."


def test_a_cache_that_cannot_be_written_stops_no_work(native, tmp_path):
    resource = pytest.importorskip("resource")
    full = run(lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000)), NUMBA_CACHE_DIR=str(tmp_path))
    assert full.stdout == native
    assert "Cannot keep" in full.stderr


def test_an_avx2_cpu_grows_the_same_trees(native):
    if platform.machine() not in ("x86_64", "AMD64") or not get_host_cpu_features().get("avx2"):
        pytest.skip("needs a CPU with AVX2")
    assert run(NUMBA_CPU_NAME="haswell", NUMBA_CPU_FEATURES="+avx2").stdout == native


def test_kernels_run_where_no_folder_can_be_written(tmp_path):
    """Files stand where the caches' folders would be made, since permissions do not stop root."""
    package = shutil.copytree(
        Path(facegrove.__file__).parent, tmp_path / "facegrove", ignore=lambda *_: ["__pycache__"]
    )
    for blocked in package / "forest" / "__pycache__", tmp_path / "home":
        blocked.touch()
    script = "from facegrove import ForestClassifier as F; print(F(9).fit([[0], [1]] * 9, [3, 4] * 9).predict([[1]]))"
    environment = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(tmp_path / "home"))
    result = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, env=os.environ | environment, capture_output=True, text=True
    )
    assert result.stdout == "[4]\n"
    assert "set NUMBA_CACHE_DIR" in result.stderr and "reuse" not in result.stderr
