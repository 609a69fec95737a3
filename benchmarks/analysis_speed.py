"""The time and memory of `analyse` beside those of `predict`, on a video and on many repeats of it.

Usage: python benchmarks/analysis_speed.py VIDEO [--repeats 1,10,183]

183 repeats of a video of 20 s make an hour. There is a trial every 5 s.
"""

import shutil
import sys
import tempfile
from pathlib import Path
from statistics import median

import av
from common import parser_for
from processes import cost, write_repeated

FACEGROVE = [sys.executable, "-m", "facegrove"]
TRIAL_SECONDS = 5


def write_events(video):
    with av.open(video) as container:
        onsets = range(0, container.duration // av.time_base - TRIAL_SECONDS + 1, TRIAL_SECONDS)
    rows = (f"{onset}\t{TRIAL_SECONDS}\t{('rest', 'a', 'b')[number % 3]}\n" for number, onset in enumerate(onsets))
    video.with_name(f"{video.stem}_events.tsv").write_text("onset\tduration\ttrial_type\n" + "".join(rows))


def main():
    parser = parser_for(__doc__)
    parser.add_argument("video", type=Path)
    parser.add_argument("--repeats", default="1,10,183")
    arguments = parser.parse_args()
    cost([*FACEGROVE, "predict", arguments.video, "--every", "5"])  # Compiles the kernels, if need be.
    for repeats in map(int, arguments.repeats.split(",")):
        with tempfile.TemporaryDirectory() as folder:
            video, out = Path(folder, "long.mp4"), Path(folder, "out")
            write_repeated(arguments.video, video, repeats)
            write_events(video)
            analyse = [*FACEGROVE, "analyse", video, "--out", out, "--baseline", "rest"]
            turns = []
            for _ in range(max(1, 5 // repeats)):
                shutil.rmtree(out, ignore_errors=True)
                turns.append([cost([*FACEGROVE, "predict", video, "--format", "csv"]), cost(analyse), cost(analyse)])
        print(f"{repeats} × the video")
        seconds = [median(run.seconds for run in runs) for runs in zip(*turns, strict=True)]
        for name, time, last in zip(("predict", "analyse", "analyse again"), seconds, turns[-1], strict=True):
            print(f"  {name:14} {time:7.1f} s  {time / seconds[0]:.2f}×  {last.megabytes:4.0f} MB")


if __name__ == "__main__":
    main()
