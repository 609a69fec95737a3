"""Each recording's stored rows, kept in the output folder so that no video is labelled twice. They hold no pictures."""

import hashlib
import json
import os
import tempfile
from collections.abc import Callable, Generator, Sequence
from contextlib import closing, suppress
from dataclasses import asdict
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np

from facegrove._utils.files import atomic_write
from facegrove._utils.parallel import cluster_client, job_map
from facegrove.analysis.labelling import Findings, label_on_worker, label_recording, row_type
from facegrove.analysis.people import Presence
from facegrove.analysis.recordings import Recording
from facegrove.datasets.text import counted, log
from facegrove.model import BUNDLED, BUNDLED_FILE, FaceModel
from facegrove.recognition.distributed import SharedVideo
from facegrove.recognition.inference import Request
from facegrove.recognition.outputs import Outputs

CACHE_FOLDER = ".facegrove-cache"
# Any other fault, such as a lack of memory or a lost drive, may be gone by the next run.
_LASTING_FAULTS = ("damaged", "frames are lost")


class Labelled(NamedTuple):
    rows: np.ndarray
    findings: Findings


def model_digest(model: FaceModel | str | os.PathLike[str]) -> str:
    if not isinstance(model, FaceModel):
        return hashlib.sha256((BUNDLED_FILE if str(model) == BUNDLED else Path(model)).read_bytes()).hexdigest()
    with tempfile.TemporaryDirectory() as folder:
        model.save(file := Path(folder, "model"))
        return model_digest(file)


class Cache:
    """The caller has claimed the output folder."""

    def __init__(self, out: Path, model: FaceModel, digest: str, request: Request) -> None:
        self._folder, self._model, self._request = out / CACHE_FOLDER, model, request
        self._row_type = row_type(Outputs.of(model))
        self._settings = [version("facegrove"), digest, model.balance, request.every]

    def fill(self, recordings: Sequence[Recording], n_jobs: int | None) -> Generator[Recording]:
        """Yield each recording once it is stored, those of earlier runs first."""
        for abandoned in self._folder.glob(".*.partial"):
            abandoned.unlink()
        stamps = {recording: self._stamp(recording) for recording in recordings}
        missing = {recording: stamp for recording, stamp in stamps.items() if not self._holds(recording, stamp)}
        if kept := len(recordings) - len(missing):
            log.info("Using the labels that an earlier run gave %s.", counted(kept, "recording"))
        yield from (recording for recording in recordings if recording not in missing)
        with closing(self._writers(list(missing), n_jobs)) as writers:
            for (recording, stamp), write in zip(missing.items(), writers, strict=True):
                self._store(recording, stamp, write)
                yield recording

    def read(self, recording: Recording) -> Labelled:
        rows, index = self._files(recording)
        stored = json.loads(index.read_bytes())
        findings = Findings([Presence(**person) for person in stored["people"]], stored["faults"])
        return Labelled(np.asarray(np.memmap(rows, self._row_type, "r")), findings)

    def _writers(self, recordings: list[Recording], n_jobs: int | None) -> Generator[Callable[[BinaryIO], Findings]]:
        """For each recording, a function that writes its rows."""
        if not (recordings and cluster_client()):
            for recording in recordings:
                yield partial(label_recording, self._model, str(recording.path), self._request, n_jobs=n_jobs)
            return
        videos = [SharedVideo.of(recording.path) for recording in recordings]
        with closing(job_map(partial(label_on_worker, self._request), videos, self._model, n_jobs=1)) as done:
            yield from (partial(_write_received, *result) for result in done)

    def _store(self, recording: Recording, stamp: list[object], write: Callable[[BinaryIO], Findings]) -> None:
        rows, index = self._files(recording)
        with atomic_write(rows) as file:
            people, faults = write(file)
            index.unlink(missing_ok=True)  # It must never vouch for other rows than its own.
        stored = {"stamp": stamp, "bytes": rows.stat().st_size, "people": list(map(asdict, people)), "faults": faults}
        with atomic_write(index) as file:
            file.write(json.dumps(stored).encode())

    def _holds(self, recording: Recording, stamp: list[object]) -> bool:
        rows, index = self._files(recording)
        with suppress(OSError, ValueError):
            stored = json.loads(index.read_bytes())
            is_final = all(fault.startswith(_LASTING_FAULTS) for fault in stored["faults"])
            return is_final and (stored["stamp"], stored["bytes"]) == (stamp, rows.stat().st_size)
        return False

    def _stamp(self, recording: Recording) -> list[object]:
        """Taken before the pass, so that a file which is still being copied is labelled again."""
        with suppress(OSError):  # Labelling puts the reason into words.
            status = recording.path.stat()
            return [status.st_size, status.st_mtime_ns, *self._settings]
        return []

    def _files(self, recording: Recording) -> tuple[Path, Path]:
        name = hashlib.sha256(os.fsencode(recording.path.resolve())).hexdigest()[:24]
        return self._folder / f"{name}.rows", self._folder / f"{name}.json"


def _write_received(rows: bytes, findings: Findings, file: BinaryIO) -> Findings:
    file.write(rows)
    return findings
