import io
import sys
from pathlib import Path

import pytest

from facegrove.cli.rows import Format, RowPrinter
from facegrove.recognition.predictions import Prediction


class RecordingFile(io.RawIOBase):
    def __init__(self):
        self.writes = []

    def writable(self):
        return True

    def write(self, content):
        self.writes.append(bytes(content))
        return len(content)


@pytest.mark.parametrize("buffered", [True, False], ids=["buffered", "PYTHONUNBUFFERED"])
@pytest.mark.parametrize("output_format", Format)
def test_each_row_is_one_write_so_that_no_stop_can_cut_it(monkeypatch, output_format, buffered):
    file = RecordingFile()
    stream = io.TextIOWrapper(io.BufferedWriter(file) if buffered else file, "utf-8", write_through=not buffered)
    monkeypatch.setattr(sys, "stdout", stream)
    crowd = [Prediction("a.png", "ok", face, "sad", {"sad": 1.0}, (0, 0, 9, 9)) for face in range(400)]
    RowPrinter(output_format, ["sad"], [Path("a.png")], video=False).print(crowd)
    assert len(file.writes) == len(crowd) + (output_format is not Format.jsonl)
    assert all(write.endswith(b"\n") and write.count(b"\n") == 1 for write in file.writes)
