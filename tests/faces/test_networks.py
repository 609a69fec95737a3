import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from facegrove.faces.networks import NEAR_DETECTOR, Network


def test_threads_do_not_disturb_each_other():
    network = Network(NEAR_DETECTOR, input_size=128, black_level=-1)
    patches = np.random.default_rng(0).integers(256, size=(48, 128, 128, 3), dtype=np.uint8)
    with ThreadPoolExecutor(16) as pool:
        together = [logits for _, logits in pool.map(network.run, patches)]
    np.testing.assert_array_equal(together, [network.run(patch)[1] for patch in patches])


def test_a_fresh_process_is_quiet_and_imports_little(face):
    script = """
import sys, numpy
from facegrove.faces.preparation import prepare_faces
prepare_faces([numpy.zeros((99, 99))], n_jobs=1)
print(sorted({"numba", "sklearn", "unearth", "facegrove.datasets"} & set(sys.modules)), file=sys.stderr)
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr == "[]\n"
