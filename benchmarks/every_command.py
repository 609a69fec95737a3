"""Every command as a whole process: its first run, a later run, and a run on ten times the input.

The usual inputs are 300 of FER2013's validation faces, the photos and the video that you name, and ten of those photos
enlarged to 12 megapixels. `serve` is timed from its start to the answer for the last photo.
"""

import csv
import re
import shutil
import sys
import tempfile
from pathlib import Path

from common import THREADS, USUAL_FACES, fer2013_sample, parser_for
from PIL import Image
from processes import Command, cost, write_repeated

from facegrove.faces.images import image_files

CLIENT = """
import pathlib, re, signal, subprocess, sys, urllib.request
command = [sys.executable, "-m", "facegrove", "serve", "--port", "0", "--no-browser"]
with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
    address = next(found for line in server.stderr if (found := re.search("http://[^ ]+", line)))[0]
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    for photo in pathlib.Path(sys.argv[1]).rglob("*.*"):
        opener.open(address + "predict", photo.read_bytes()).read()
    server.send_signal(signal.SIGINT)
"""


def write_inputs(folder: Path, times: int, fer2013: Path, photos: list[Path], video: Path) -> None:
    faces = fer2013_sample(fer2013, USUAL_FACES * times, "validation").samples
    for name in "photos", "large":
        (folder / name).mkdir(parents=True)
    with (folder / "faces.csv").open("w", newline="") as file:
        csv.writer(file).writerows(
            [("path", "label", "smile"), *((face.source, face.label, int(face.label == "happy")) for face in faces)]
        )
    for number, photo in enumerate(photos * times):
        shutil.copyfile(photo, folder / "photos" / f"{number}{photo.suffix}")
    for number, photo in enumerate((photos * times)[: 10 * times]):
        Image.open(photo).resize((3464, 3464)).save(folder / "large" / f"{number}.jpg", quality=92)
    write_repeated(video, folder / "video.mkv", times)


def commands(folder: Path) -> dict[str, Command]:
    faces, photos, video, out = (folder / name for name in ("faces.csv", "photos", "video.mkv", "out"))
    program, jobs = [sys.executable, "-m", "facegrove"], ["--jobs", str(THREADS)]
    arguments = {
        "inspect": ["inspect", faces],
        "train": ["train", faces, "-o", folder / "model.fgv"],
        "train --recipe paper": ["train", faces, "-o", folder / "model.fgv", "--recipe", "paper"],
        "train --from": ["train", faces, "-o", folder / "model.fgv", "--from", "bundled"],
        "train --target": ["train", faces, "-o", folder / "model.fgv", "--target", "smile"],
        "evaluate": ["evaluate", faces],
        "evaluate --from": ["evaluate", faces, "--from", "bundled"],
        "evaluate --target": ["evaluate", faces, "--target", "smile"],
        "evaluate --out": ["evaluate", faces, "--out", folder / "report", "--overwrite"],
        "evaluate --model": ["evaluate", faces, "--model", "bundled"],
        "study --repeats 1": ["study", faces, "--repeats", "1"],
        "predict photos": ["predict", photos],
        "predict photos --annotate": ["predict", photos, "--annotate", out, "--overwrite"],
        "predict large photos": ["predict", folder / "large"],
        "predict video": ["predict", video],
        "predict video --measures": ["predict", video, "--measures"],
        "predict video --annotate": ["predict", video, "--annotate", out, "--overwrite"],
    }
    fresh = (
        f"import shutil, sys; from facegrove.cli import main; shutil.rmtree({str(folder / 'tables')!r}, True); main()"
    )
    return {
        "demo": [*program, "demo", "--out", out],
        **{name: [*program, *words, *jobs] for name, words in arguments.items()},
        "compare": [*program, "compare", folder / "report", folder / "report"],
        "analyse": [sys.executable, "-c", fresh, "analyse", video, "--out", folder / "tables", *jobs],
        "serve": [sys.executable, "-c", CLIENT, photos],
    }


def main() -> None:
    parser = parser_for(__doc__, "fer2013", "photos")
    parser.add_argument("video", type=Path, help="an MP4 file")
    parser.add_argument("--only", default="", help="time only the commands whose name matches this pattern")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        usual, larger = Path(scratch, "usual"), Path(scratch, "larger")
        for folder, times in (usual, 1), (larger, 10):
            write_inputs(folder, times, options.fer2013, image_files(options.photos), options.video)
        cost(commands(usual)["train"])  # Fills the kernels' cache.
        print(f"{'':26}{'first run':>10}{'later':>18}{'ten times':>18}")
        for name, command in commands(usual).items():
            if re.search(options.only, name):
                first, costs = cost(command, first_run=True), [cost(command)]
                costs += [] if name == "demo" else [cost(commands(larger)[name])]
                cells = "".join(f"{seconds:8.1f} s {megabytes:4.0f} MB" for seconds, megabytes in costs)
                print(f"{name:26}{first.seconds:8.1f} s{cells}", flush=True)


if __name__ == "__main__":
    main()
