import json
import socket
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import numpy as np
import pytest
from evaluation.made_up import run_command
from scenes import head, scene, stranger
from web.pictures import BLANK, PAIR, PORTRAIT, encoded

from facegrove.web import answers, app, uploads
from facegrove.web.app import PICTURES_AT_ONCE, UPLOADS_AT_ONCE

FORM = {"content-type": "multipart/form-data; boundary=edge"}
FORM_START = b'--edge\r\nContent-Disposition: form-data; name="file"; filename="a.png"\r\n\r\n'


@pytest.mark.parametrize(
    ("content", "status"),
    [(encoded(PAIR), 200), (encoded(BLANK), 200), (b"text", 422)],
    ids=["faces", "no face", "unreadable"],
)
def test_rows_are_those_of_the_command(client, model_file, tmp_path, capsys, content, status):
    path = tmp_path / "café.png"
    path.write_bytes(content)
    _, printed, _ = run_command(capsys, "predict", path, "--model", model_file, "--format", "jsonl")
    rows = [json.loads(line) for line in printed.splitlines()]
    for name, upload in ((None, {"content": content}), (path.name, {"files": {"file": (path.name, content)}})):
        response = client.post("/predict", **upload)
        assert response.status_code == status
        assert response.json()["rows"] == [row | {"path": name} for row in rows]


def test_options_reach_the_recognizer(client, recognizer):
    options = {"crops": True, "min_confidence": 1}
    (expected,) = recognizer.predict(PORTRAIT, **options)
    answer = client.post("/predict", params=options, content=encoded(PORTRAIT)).json()
    assert answer == {"model": "small.fgv", "width": 320, "height": 240, "rows": [expected.row(recognizer.classes_)]}


def test_the_api_names_the_model_and_gives_the_pose(client):
    assert client.get("/about").json()["model"] == "small.fgv"
    left, right = sorted(client.post("/predict", content=encoded(PAIR)).json()["rows"], key=lambda row: row["x"])
    assert left["roll"] == pytest.approx(-right["roll"], abs=2)
    assert abs(left["yaw"]) + abs(left["pitch"]) < 30


def test_each_person_on_camera_keeps_a_number_and_steady_probabilities(client):
    def rows_of(frame, **options):
        sides = (130, 110) if frame % 2 else (110, 130)
        content = encoded(scene((10, 15), (180, 15), heads=[head(sides[0]), stranger(sides[1])]))
        return sorted(client.post("/predict", params=options, content=content).json()["rows"], key=lambda row: row["x"])

    alone = [rows_of(frame) for frame in range(6)]
    live = [rows_of(frame, camera="one", time=frame / 10) for frame in range(6)]
    assert len({left["face"] for left, _ in live}) == 2
    assert len({(left["track"], right["track"]) for left, right in live}) == 1
    jitter = [
        np.abs(np.diff([[row["p_happy"] for row in rows] for rows in run], axis=0)).sum() for run in (live, alone)
    ]
    assert jitter[0] < 0.5 * jitter[1]


def test_each_face_gets_its_explanation(client, recognizer):
    explanations = client.post("/predict?explain=true", content=encoded(PAIR)).json()["explanations"]
    assert len(explanations) == 2
    for explanation, expected in zip(explanations, recognizer.predict(PAIR, explain=True), strict=True):
        assert explanation["support"] == expected.support.tolist()
        assert explanation["square"] == expected.square._asdict()


@pytest.mark.parametrize(
    ("upload", "status", "words"),
    [
        ({"content": b""}, 422, "empty"),
        ({"content": encoded(PORTRAIT, "jpeg")[:3000]}, 422, "truncated"),
        ({"files": {"file": (None, b"photo.jpg")}}, 400, "no whole file"),
        ({"files": [("file", ("a.png", b"a")), ("file", ("b.png", b"b"))]}, 400, "Too many files"),
        ({"content": b"text", "headers": {"content-type": "multipart/form-data"}}, 400, "boundary"),
        ({"content": b"text", "headers": FORM}, 400, "cannot be read"),
        ({"content": FORM_START + b"cut off", "headers": FORM}, 400, "no whole file"),
        ({"params": {"min_confidence": 2}}, 422, "min_confidence"),
        ({"params": {"min_confidence": "nan"}}, 422, "min_confidence"),
        ({"params": {"explian": True}}, 422, "explian"),
    ],
)
def test_bad_input_is_refused_with_a_reason_and_not_logged(client, caplog, upload, status, words):
    response = client.post("/predict", **upload)
    assert (response.status_code, caplog.text) == (status, "")
    assert words in str(response.json()["detail"])


@pytest.mark.parametrize("headers", [{}, FORM], ids=["raw", "form"])
@pytest.mark.parametrize("chunked", [False, True])
def test_uploads_past_the_limit_are_refused(client, monkeypatch, headers, chunked):
    monkeypatch.setattr(uploads, "MAX_UPLOAD_BYTES", 500_000)
    chunks = [FORM_START, *[bytes(100_000)] * 20]
    response = client.post("/predict", content=iter(chunks) if chunked else b"".join(chunks), headers=headers)
    assert ("content-length" not in response.request.headers) == chunked
    assert response.status_code == 413
    assert "0.5 MB" in response.json()["detail"]


def test_a_large_form_is_never_spooled_to_disk(client, monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))  # Any temporary file would fail.
    response = client.post("/predict", files={"file": ("large.bmp", encoded(np.tile(BLANK, (8, 8, 1)), "bmp"))})
    assert int(response.request.headers["content-length"]) > 2_000_000
    assert response.status_code == 200


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"host": "localhost:9000", "origin": "http://localhost:9000"}, 200),
        ({"host": "site.example"}, 403),
        ({"host": "localhost.site.example", "origin": "http://localhost.site.example"}, 403),
        ({"origin": "https://site.example"}, 403),
        ({"origin": "http://127.0.0.1:1"}, 403),
        ({"origin": "null"}, 403),
    ],
)
def test_host_and_origin_are_checked(client, headers, status):
    assert client.get("/", headers=headers).status_code == status
    assert client.post("/predict", headers=headers, content=encoded(BLANK)).status_code == status


def test_nothing_is_served_that_loads_from_elsewhere(client):
    policy = client.get("/").headers["content-security-policy"]
    assert policy.startswith("default-src 'none'")
    assert {source for rule in policy.split(";") for source in rule.split()[1:]} == {"'none'", "'self'", "data:"}
    assert {client.get(path).status_code for path in ("/docs", "/redoc", "/openapi.json")} == {404}


def test_sixteen_clients_get_their_own_answers_with_few_pictures_decoded_at_once(client, monkeypatch):
    contents = [encoded(PORTRAIT[:, 3 * shift :]) for shift in range(16)]

    def ask(content):
        return client.post("/predict?explain=true", content=content).json()

    alone = list(map(ask, contents))
    assert len({answer["rows"][0]["x"] for answer in alone}) > 8

    decoding, counts, read_image = [], [], answers.read_image

    def counted(file):
        decoding.append(file)
        counts.append(len(decoding))
        image = read_image(file)
        decoding.remove(file)
        return image

    monkeypatch.setattr(answers, "read_image", counted)
    with ThreadPoolExecutor(16) as pool:
        assert list(pool.map(ask, contents)) == alone
    assert max(counts) <= PICTURES_AT_ONCE


def test_few_uploads_are_held_at_once(client, monkeypatch):
    held, counts = [], []

    async def read_upload(request):
        held.append(request)
        counts.append(len(held))
        return await uploads.read_upload(request)

    def answer(*arguments):
        response = answers.answer(*arguments)
        held.pop()
        return response

    monkeypatch.setattr(app, "read_upload", read_upload)
    monkeypatch.setattr(app, "answer", answer)
    content = encoded(np.tile(PORTRAIT, (2, 1, 1)), "bmp")
    with ThreadPoolExecutor(16) as pool:
        responses = list(pool.map(lambda _: client.post("/predict", content=content), range(16)))
    assert [len(response.json()["rows"]) for response in responses] == [2] * 16
    assert max(counts) <= UPLOADS_AT_ONCE


def stalled_upload(client):
    """A connection whose body the server has asked for, and never gets."""
    connection = socket.create_connection((client.base_url.host, client.base_url.port), timeout=120)
    connection.sendall(b"POST /predict HTTP/1.1\r\nHost: localhost\r\n")
    connection.sendall(b"Content-Length: 99\r\nExpect: 100-continue\r\n\r\n")
    asked = b"HTTP/1.1 100 Continue\r\n\r\n"
    assert connection.recv(len(asked)) == asked
    return connection


def test_a_stalled_upload_keeps_nobody_waiting(client, monkeypatch):
    monkeypatch.setattr(uploads, "MAX_SILENCE_SECONDS", 3600)
    with stalled_upload(client):
        assert client.post("/predict", content=encoded(BLANK)).status_code == 200


def test_stalled_uploads_give_up_their_places(client, monkeypatch):
    with ExitStack() as stack:
        with monkeypatch.context() as impatient:
            impatient.setattr(uploads, "MAX_SILENCE_SECONDS", 0.5)
            stalled = [stack.enter_context(stalled_upload(client)) for _ in range(UPLOADS_AT_ONCE)]
        assert client.post("/predict", content=encoded(BLANK)).status_code == 200
        assert [connection.recv(12) for connection in stalled] == [b"HTTP/1.1 408"] * UPLOADS_AT_ONCE
