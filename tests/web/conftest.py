import shutil

import httpx2
import pytest
from playwright.sync_api import expect, sync_playwright
from web.browsing import serving
from web.pictures import PORTRAIT, encoded

from facegrove import Recognizer
from facegrove.web.app import create_app

expect.set_options(timeout=60_000)


@pytest.fixture(scope="session")
def recognizer(model_file):
    return Recognizer.load(model_file)


@pytest.fixture(scope="session")
def address(recognizer):
    with serving(create_app(recognizer, "small.fgv")) as url:
        yield url


@pytest.fixture(scope="session")
def client(address):
    with httpx2.Client(base_url=address, trust_env=False, timeout=120) as client:
        yield client


@pytest.fixture(scope="session")
def turned_photo(recognizer, shared_data):
    photos = sorted(shared_data.glob("london_turned/neutral/*"))
    return next(photo for photo in photos if [face.status for face in recognizer.predict(photo)] == ["turned"])


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    chromium = shutil.which("chromium")
    if not chromium:
        pytest.skip("needs chromium on PATH")
    film = tmp_path_factory.mktemp("camera") / "portrait.mjpeg"
    film.write_bytes(encoded(PORTRAIT, "jpeg", quality=95) * 2)
    switches = ["--use-fake-device-for-media-stream", f"--use-file-for-fake-video-capture={film}", "--disable-gpu"]
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium, args=switches) as opened:
        yield opened


@pytest.fixture
def open_page(browser):
    """Each test also checks that its pages raised nothing, broke no policy and asked only their own server."""
    problems = []

    def opened(address):
        own = (f"{address}/", f"blob:{address}/", "data:")
        page = context.new_page()
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda message: "Content Security" in message.text and problems.append(message.text))
        page.on("request", lambda request: request.url.startswith(own) or problems.append(request.url))
        page.on("filechooser", lambda chooser: None)  # Interception starts in the background, so ask for it early.
        page.goto(address)
        return page

    with browser.new_context(permissions=["camera"]) as context:
        yield opened
    assert not problems
