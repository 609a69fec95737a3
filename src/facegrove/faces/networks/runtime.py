"""Google's face networks (Apache-2.0), run by LiteRT from any thread."""

import threading
from collections.abc import Sequence
from queue import Empty, SimpleQueue
from typing import Any

import numpy as np

from facegrove._utils.streams import fill_closed_streams, without_stderr
from facegrove.faces.networks.downloading import NetworkFile, Wheel, read_network
from facegrove.faces.networks.editing import rewired

NEAR_DETECTOR = NetworkFile(
    "mediapipe/modules/face_detection/face_detection_short_range.tflite",
    "bbff11cebd1eb27a1e004cae0b0e63ec8c551cbf34a4451148b4908b8db3eca8",
)
FAR_DETECTOR = NetworkFile(
    "mediapipe/modules/face_detection/face_detection_full_range_sparse.tflite",
    "2c3728e6da56f21e21a320433396fb06d40d9088f2247c05e5635a688d45dfe1",
)
LANDMARKER = NetworkFile(
    "mediapipe/modules/face_landmark/face_landmark.tflite",
    "1055cb9d4a9ca8b8c688902a3a5194311138ba256bcc94e336d8373a5f30c814",
)
WHEEL = Wheel(
    "mediapipe-0.10.21-cp311-cp311-manylinux_2_28_x86_64.whl",
    "05dc4a9e593655a79558d05d6227d31018c2537a4bd3362b51e230cf22aecfe3",
    (NEAR_DETECTOR, FAR_DETECTOR, LANDMARKER),
)

_loading = threading.Lock()
fill_closed_streams()  # Before any picture is opened, so that none is taken for standard error and silenced.


class Network:
    """A network that loads on first use. An interpreter serves one call at a time, so idle ones wait in a pool.

    `outputs` numbers the tensors to give, in place of the network's own.
    """

    def __init__(self, file: NetworkFile, input_size: int, black_level: float, outputs: Sequence[int] = ()) -> None:
        self.input_size = input_size
        self._file = file
        self._black_level = black_level
        self._outputs = outputs
        self._idle: SimpleQueue[Any] = SimpleQueue()

    def run(self, patch: np.ndarray) -> list[np.ndarray]:
        """Give the outputs for a square of RGB bytes, `input_size` a side."""
        try:
            interpreter, input_index, output_indexes = loaded = self._idle.get_nowait()
        except Empty:
            interpreter, input_index, output_indexes = loaded = _load(self._file, self._outputs, self.input_size)
        # A copy: LiteRT refuses to run while a view of its memory lives, and a profiler such as Dask's can keep one.
        interpreter.set_tensor(input_index, self._scaled(patch)[np.newaxis])
        interpreter.invoke()
        outputs = [interpreter.get_tensor(index)[0] for index in output_indexes]
        self._idle.put(loaded)
        return outputs

    def _scaled(self, patch: np.ndarray) -> np.ndarray:
        scaled = patch * np.float32((1 - self._black_level) / 255)
        if self._black_level:
            scaled += self._black_level
        return scaled


def _load(file: NetworkFile, wanted: Sequence[int], input_size: int) -> tuple[Any, int, list[int]]:
    from ai_edge_litert.interpreter import Interpreter

    with _loading:
        network = read_network(file, WHEEL)
        interpreter = Interpreter(
            model_content=rewired(network, wanted, input_size) if wanted else network, num_threads=1
        )
        with without_stderr():  # LiteRT announces its CPU delegate from C++, and has no setting to stop it.
            interpreter.allocate_tensors()
    outputs = interpreter.get_output_details()
    return interpreter, interpreter.get_input_details()[0]["index"], [output["index"] for output in outputs]
