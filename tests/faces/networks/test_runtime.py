import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from facegrove.faces.networks.runtime import NEAR_DETECTOR, Network


def test_threads_do_not_disturb_each_other():
    network = Network(NEAR_DETECTOR, input_size=128, black_level=-1)
    patches = np.random.default_rng(0).integers(256, size=(48, 128, 128, 3), dtype=np.uint8)
    with ThreadPoolExecutor(16) as pool:
        together = [logits for _, logits in pool.map(network.run, patches)]
    np.testing.assert_array_equal(together, [network.run(patch)[1] for patch in patches])


def test_a_profiler_that_keeps_frames_changes_nothing():
    network, frames = Network(NEAR_DETECTOR, input_size=128, black_level=-1), []
    patch = np.random.default_rng(0).integers(256, size=(128, 128, 3), dtype=np.uint8)
    _, expected = network.run(patch)
    sys.setprofile(lambda frame, *_: frames.append(frame))
    try:
        _, logits = network.run(patch)
    finally:
        sys.setprofile(None)
    np.testing.assert_array_equal(logits, expected)


def test_a_fresh_process_is_quiet_and_imports_little(face):
    script = """
import sys, numpy
from facegrove.faces.preparation import prepare_faces
prepare_faces([numpy.zeros((99, 99))], n_jobs=1)
print(sorted({"numba", "sklearn", "filelock", "facegrove.datasets"} & set(sys.modules)), file=sys.stderr)
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr == "[]\n"


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX descriptors")
@pytest.mark.parametrize("from_the_start", [True, False])
def test_faces_are_found_with_standard_error_closed(face, from_the_start):
    script = f"""
import os
from skimage.data import astronaut
from facegrove.faces.finding import find_faces
portrait = astronaut()
{"" if from_the_start else "os.close(2)"}
print(len(find_faces(portrait)))
"""
    close = (lambda: os.close(2)) if from_the_start else None
    assert subprocess.check_output([sys.executable, "-c", script], preexec_fn=close, text=True) == "1\n"
