import re
import signal
import socket
import subprocess
import sys

import httpx2
import pytest
from evaluation.made_up import run_command
from web.pictures import PORTRAIT, encoded

from facegrove.web.server import listen


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_serves_on_loopback_prints_only_its_address_and_ends_quietly_in_mid_upload(model_file, tmp_path):
    command = [sys.executable, "-m", "facegrove", "serve", "--model", model_file, "--port", "0", "--no-browser"]
    with subprocess.Popen(
        command,
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # Background jobs inherit it as ignored.
    ) as server:
        try:
            address, port = re.search(r"http://127\.0\.0\.1:(\d+)/", server.stdout.readline()).group(0, 1)
            with socket.create_connection(("127.0.0.1", port)) as stalled:
                stalled.sendall(b"POST /predict HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\n")
                response = httpx2.post(f"{address}predict", content=encoded(PORTRAIT), trust_env=False, timeout=120)
                assert response.json()["rows"][0]["status"] == "ok"
                server.send_signal(signal.SIGINT)
                assert (server.wait(120), server.stdout.read()) == (0, "")
        finally:
            server.kill()
    assert not list(tmp_path.iterdir())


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
