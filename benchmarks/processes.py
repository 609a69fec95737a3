"""Running whole commands, and making long inputs for them."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import NamedTuple

import av

Command = list[str | Path]

# A child's peak starts from its parent's size, so a small process stands between this one and the command.
_WATCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
print([time.perf_counter() - start, peak])
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def run(command: Command, first_run: bool = False) -> str:
    """A first run finds no compiled kernels. Python keeps its bytecode, as it does for users."""
    with tempfile.TemporaryDirectory() as empty:
        variables = os.environ | {"PYTHONDONTWRITEBYTECODE": ""} | ({"NUMBA_CACHE_DIR": empty} if first_run else {})
        done = subprocess.run(command, capture_output=True, text=True, env=variables)
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout


def timed_in_turns(commands: list[Command], seconds: float) -> list[tuple[float, str]]:
    """Each command's median time and its output. They take turns, so that a slow spell of the machine slows all."""
    runs: list[list[tuple[float, str]]] = [[] for _ in commands]
    end = perf_counter() + seconds
    while not runs[0] or perf_counter() < end:
        for command, own in zip(commands, runs, strict=True):
            start, output = perf_counter(), run(command)
            own.append((perf_counter() - start, output))
    return [(median(time for time, _ in own), own[-1][1]) for own in runs]


def cost(command: Command, first_run: bool = False) -> Cost:
    return Cost(*json.loads(run([sys.executable, "-c", _WATCHER, *command], first_run)))


def write_repeated(video: Path, target: Path, times: int) -> None:
    with av.open(video) as source, av.open(target, "w") as copy:
        stream, offset = copy.add_stream_from_template(source.streams.video[0]), 0
        for _ in range(times):
            source.seek(0)
            packets = [packet for packet in source.demux(video=0) if packet.size]
            length = sum(packet.duration for packet in packets)
            for packet in packets:
                packet.pts, packet.dts, packet.stream = packet.pts + offset, packet.dts + offset, stream
                copy.mux(packet)
            offset += length
