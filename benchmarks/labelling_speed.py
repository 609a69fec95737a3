"""How fast photos and video are labelled, beside the `fer` package, and whether memory stays flat.

`fer` runs with its defaults (a Haar detector and a quantised network), in an environment of its own:

    uv venv --python 3.11 fer-env
    uv pip install --python fer-env tensorflow-cpu "opencv-python-headless<5" "setuptools<81" \\
        pandas pillow requests tqdm
    uv pip install --python fer-env --no-deps fer==25.10.3
    python benchmarks/labelling_speed.py PHOTOS VIDEO --fer-python fer-env/bin/python

Run it on two cores (`taskset -c 0,1` on a larger machine), since `fer` has no setting for its threads.
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from common import THREADS, parser_for, timed
from processes import Command, cost, run, timed_in_turns, write_repeated

from facegrove import Recognizer
from facegrove.faces.alignment import align
from facegrove.faces.finding import find_faces
from facegrove.faces.images import image_files, read_image
from facegrove.recognition.predictions import Prediction

FER = """
import json, sys, time
import cv2
from fer.fer import FER

def frames(path):
    video = cv2.VideoCapture(path)
    while (frame := video.read()[1]) is not None:
        yield frame

kind, *paths = sys.argv[1:]
read = lambda: frames(paths[0]) if kind == "video" else map(cv2.imread, paths)
detector = FER()
detector.detect_emotions(next(read()))
start = time.perf_counter()
found = [bool(detector.detect_emotions(image)) for image in read()]
print(json.dumps([time.perf_counter() - start, len(found), sum(found)]))
"""
_SECONDS_OF_RUNS = 40
LIBRARIES = "import numpy, cv2, PIL.Image, ai_edge_litert.interpreter, typer, safetensors.numpy, numba"


def compare_rates(unit: str, ours: Iterable[list[Prediction]], commands: list[Command], target: float) -> None:
    our_warm, found = timed(lambda: [results[0].status == "ok" for results in ours])
    (our_whole, _), (their_whole, answer) = timed_in_turns(commands, _SECONDS_OF_RUNS)
    their_warm, their_count, their_found = json.loads(answer.splitlines()[-1])
    print(f"{unit} with a face: facegrove {sum(found)} of {len(found)}, fer {their_found} of {their_count}")
    for name, our_time, their_time, note in (
        ("whole process", our_whole, their_whole, f" (target ≥ {target})"),
        ("warm", our_warm, their_warm, ""),
    ):
        our_rate, their_rate = len(found) / our_time, their_count / their_time
        print(f"  a second, {name}: {our_rate:.1f} against {their_rate:.1f}, {our_rate / their_rate:.2f}×{note}")


def compare_stages(recognizer: Recognizer, photo: Path, seconds: float) -> None:
    image = read_image(photo)
    finding, faces = timed(lambda: find_faces(image), seconds)
    largest, _ = timed(lambda: find_faces(image, largest_only=True), seconds)
    crops, landmarks = (np.stack([part]) for part in align(image, faces[0]))
    model, _ = timed(lambda: recognizer.model_.predict_proba(crops, landmarks, THREADS), seconds)
    print(f"One face, warm: channels, scanning and cascade {1000 * model:.1f} ms")
    print(f"  detection and landmarks as in predict: {1000 * finding:.1f} ms, {model / finding:.2f}× (target ≤ 1)")
    print(f"  without the search for small faces: {1000 * largest:.1f} ms, {model / largest:.2f}×")


def imported_by(command: Command) -> set[str]:
    python, *arguments = command
    trace = subprocess.run([python, "-X", "importtime", *arguments], capture_output=True, text=True, check=True)
    return {line.split("|")[-1].strip() for line in trace.stderr.splitlines()}


def compare_starts(predict_one: Command, seconds: float) -> None:
    heavy = imported_by([sys.executable, "-m", "facegrove", "--help"]) & {"numba", "sklearn"}
    print(f"--help imports, of Numba and scikit-learn: {', '.join(sorted(heavy)) or 'neither'}")
    (ours, _), (floor, _) = timed_in_turns([predict_one, [sys.executable, "-c", LIBRARIES]], 2 * seconds)
    print(f"predict on one photo: {ours:.2f} s, its libraries alone {floor:.2f} s, {ours / floor:.2f}× (target ≤ 2.2)")
    print(f"  imports scikit-learn: {'yes' if 'sklearn' in imported_by(predict_one) else 'no'} (target no)")
    print(f"  peak memory: {cost(predict_one).megabytes:.0f} MB (target ≤ 250)")


def compare_peaks(predict: Command, video: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        longer = Path(scratch, "longer.mkv")
        write_repeated(video, longer, 10)
        short, long = (cost([*predict, path]).megabytes for path in (video, longer))
    print(f"Peak memory: {short:.0f} MB, at ten times the length {long:.0f} MB, {long / short:.2f}× (target ≤ 1.1)")


def main() -> None:
    parser = parser_for(__doc__, "photos")
    parser.add_argument("video", type=Path, help="an MP4 file with one face")
    parser.add_argument("--fer-python", type=Path, required=True, help="the interpreter that can import fer")
    parser.add_argument("--model", default="bundled")
    parser.add_argument("--seconds", type=float, default=3, help="how long to repeat each short timing")
    options = parser.parse_args()
    photos, video = image_files(options.photos), options.video
    predict: Command = [sys.executable, "-m", "facegrove", "predict", "--model", options.model, "--format", "csv"]
    predict += ["--jobs", str(THREADS)]
    fer: Command = [options.fer_python, "-I", "-c", FER]

    recognizer = Recognizer.load(options.model, n_jobs=THREADS)
    list(recognizer.predict_each(photos[:8]))  # Loads the networks, and compiles the kernels on a first run.
    for command in [*predict, photos[0]], [*fer, "photos", photos[0]]:
        run(command)  # Fills the caches of the disk and of bytecode.
    compare_rates("Frames", recognizer.predict_video(video), [[*predict, video], [*fer, "video", video]], 6)
    commands = [[*predict, options.photos], [*fer, "photos", *photos]]
    compare_rates("Photos", recognizer.predict_each(photos), commands, 5)
    compare_stages(recognizer, photos[0], options.seconds)
    compare_starts([*predict, photos[0]], options.seconds)
    compare_peaks(predict, video)


if __name__ == "__main__":
    main()
