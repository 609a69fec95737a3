import re
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import httpx2
import pytest
from evaluation.made_up import run_command
from labelling.sessions import true_class, write_crops
from web.pictures import PORTRAIT, encoded

from facegrove.web.server import listen


@contextmanager
def started(*arguments, cwd):
    with subprocess.Popen(
        [sys.executable, "-m", "facegrove", "serve", *arguments, "--port", "0", "--no-browser"],
        cwd=cwd,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # Background jobs inherit it as ignored.
    ) as server:
        try:
            yield server, re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())[0]
        finally:
            server.kill()


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_serves_on_loopback_prints_only_its_address_and_ends_quietly_in_mid_upload(model_file, tmp_path):
    with (
        started("--model", model_file, cwd=tmp_path) as (server, address),
        socket.create_connection(("127.0.0.1", httpx2.URL(address).port)) as stalled,
    ):
        stalled.sendall(b"POST /predict HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\n")
        answer = httpx2.post(f"{address}predict", content=encoded(PORTRAIT), trust_env=False, timeout=120).json()
        assert (answer["model"], answer["rows"][0]["status"]) == ("small.fgv", "ok")
        server.send_signal(signal.SIGINT)
        assert (server.wait(120), server.stdout.read()) == (0, "")
    assert not list(tmp_path.iterdir())


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_a_folder_is_taught_from_the_model_and_the_server_ends_quietly_meanwhile(model_file, tmp_path):
    names = [file.name for file in write_crops(tmp_path, 30).iterdir()]
    (tmp_path / "labels.csv").write_text("path,label\n" + "".join(f"{name},{true_class(name)}\n" for name in names))
    with started(tmp_path, "--model", model_file, cwd=tmp_path) as (server, address):
        assert str(tmp_path / "labels.csv") in server.stdout.readline()
        while not httpx2.get(f"{address}labelling/state", trust_env=False, timeout=120).json()["trained_on"]:
            time.sleep(0.1)
        server.send_signal(signal.SIGINT)
        assert (server.wait(120), server.stdout.read()) == (0, "")
    assert {file.name for file in tmp_path.iterdir()} == {"labels.csv", *names}


def test_a_missing_folder_is_named(tmp_path, capsys):
    status, _, message = run_command(capsys, "serve", tmp_path / "typo", "--port", 0, "--no-browser")
    assert status == 2
    assert "typo is not a folder" in message


def test_a_port_in_use_is_named(model_file, capsys):
    with listen(0) as taken:
        port = taken.getsockname()[1]
        status, _, message = run_command(capsys, "serve", "--model", model_file, "--port", port, "--no-browser")
    assert status == 2
    assert f"port {port}: it is in use" in message


def test_a_missing_extra_is_named(monkeypatch, capsys):
    monkeypatch.delitem(sys.modules, "facegrove.web.app")
    monkeypatch.setitem(sys.modules, "fastapi", None)
    status, _, message = run_command(capsys, "serve", "--no-browser")
    assert status == 2
    assert "facegrove[web]" in message
