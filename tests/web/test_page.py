import base64
import io
import shutil
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright
from web.pictures import BLANK, PAIR, PORTRAIT, encoded, stored_sideways

from facegrove.explanation import overlay

expect.set_options(timeout=60_000)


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
def page(browser, address):
    """Each test also checks that the page raised nothing, broke no policy and asked only its own server."""
    problems, urls = [], []
    with browser.new_context() as context:
        page = context.new_page()
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda message: "Content Security" in message.text and problems.append(message.text))
        page.on("request", lambda request: urls.append(request.url))
        page.on("filechooser", lambda chooser: None)  # Interception starts in the background, so ask for it early.
        page.goto(address)
        yield page
    assert not problems
    assert all(url.startswith((f"{address}/", "data:")) for url in urls)


def files(contents):
    return [{"name": name, "mimeType": "application/octet-stream", "buffer": data} for name, data in contents.items()]


def drawn_box(card, picture_width):
    """The first box, measured on the screen and given in the picture's pixels."""
    picture, box = (card.locator(part).first.bounding_box() for part in (".stage > :first-child", ".box"))
    measures = box["x"] - picture["x"], box["y"] - picture["y"], box["width"], box["height"]
    return np.array(measures) * picture_width / picture["width"]


def test_photos_chosen_by_keyboard_get_boxes_and_bars_in_any_format(page, recognizer):
    expect(page.get_by_text("not what someone feels")).to_be_visible()
    contents = {f"turned.{kind}": stored_sideways(PORTRAIT, kind) for kind in ("png", "jpeg", "tiff", "heif")}
    page.keyboard.press("Tab")
    expect(page.get_by_role("button", name="Choose photos")).to_be_focused()
    with page.expect_file_chooser() as choosing:
        page.keyboard.press("Enter")
    choosing.value.set_files(files(contents))
    expect(page.locator(".summary")).to_have_text(["1 face"] * 4)
    (expected,) = recognizer.predict(PORTRAIT)
    for width in (1280, 360):
        page.set_viewport_size({"width": width, "height": 720})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        for card in page.locator(".card").all():
            np.testing.assert_allclose(drawn_box(card, PORTRAIT.shape[1]), expected.box, atol=3)
    sizes = page.locator(".stage > img").evaluate_all("all => all.map(img => [img.naturalHeight, img.naturalWidth])")
    assert sizes == [list(PORTRAIT.shape[:2])] * 4
    lossless = page.locator(".card").first
    expect(lossless.locator("h3 .label")).to_have_text(expected.label)
    expect(lossless.locator(".percent")).to_have_text([f"{p:.0%}" for p in expected.probabilities.values()])

    for key in ("Tab", "Tab", "Space"):
        page.keyboard.press(key)
    expect(lossless.locator(".tint")).to_be_hidden()
    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".card")).to_have_count(0)
    expect(page.get_by_role("button", name="Choose photos")).to_be_focused()


def test_the_page_draws_a_tilted_explanation_where_the_library_does(page, recognizer):
    tilted = np.asarray(Image.fromarray(PORTRAIT).rotate(25))
    page.set_input_files("#files", files({"tilted.png": encoded(tilted)}))
    expect(page.locator(".summary")).to_have_text("1 face")
    page.locator(".boxes, .stage > img").evaluate_all("all => all.forEach(part => part.style.opacity = 0)")
    shot = Image.open(io.BytesIO(page.locator(".stage").screenshot())).convert("RGB").resize(tilted.shape[1::-1])
    (result,) = recognizer.predict(tilted, explain=True)
    expected = overlay(np.zeros_like(tilted), result.support, result.square)
    inner_blue = np.s_[8:-8, 8:-8, 2]  # The card shows at the screenshot's rim.
    assert np.corrcoef(np.asarray(shot)[inner_blue].ravel(), expected[inner_blue].ravel())[0, 1] > 0.97


def test_dropped_files_fail_one_by_one_and_names_stay_text(page, recognizer, monkeypatch):
    classes = tuple(f"<b>{name}</b>" for name in recognizer.classes_)
    monkeypatch.setattr(recognizer, "model_", replace(recognizer.model_, classes=classes))
    contents = {"<b>notes</b>.txt": b"text", "blank.png": encoded(BLANK), "<b>pair</b>.png": encoded(PAIR)}
    dropped = page.evaluate_handle(
        """contents => {
            const transfer = new DataTransfer();
            for (const [name, text] of contents)
                transfer.items.add(new File([Uint8Array.from(atob(text), letter => letter.charCodeAt())], name));
            return transfer;
        }""",
        [[name, base64.b64encode(content).decode()] for name, content in contents.items()],
    )
    page.dispatch_event("h1", "drop", {"dataTransfer": dropped})
    expect(page.locator(".summary")).to_contain_text(["cannot be read", "No face found", "2 faces"])
    expect(page.locator(".card h2")).to_have_text(list(contents))
    expect(page.locator("dt")).to_have_text(list(classes * 2))
    expect(page.locator("b")).to_have_count(0)


def test_the_camera_is_labelled_frame_after_frame_and_released(page, recognizer):
    page.context.grant_permissions(["camera"])
    page.get_by_role("button", name="Start camera").press("Enter")
    card = page.locator("#live .card")
    expect(card.locator(".tint")).to_be_visible()
    expect(card.locator("dt")).to_have_text(list(recognizer.classes_))
    x, y, width, height = recognizer.predict(PORTRAIT)[0].box
    mirrored = PORTRAIT.shape[1] - x - width, y, width, height
    np.testing.assert_allclose(drawn_box(card, PORTRAIT.shape[1]), mirrored, atol=4)

    page.get_by_role("checkbox").uncheck()
    expect(card.locator(".tint")).to_have_count(0)  # Only a later frame's answer removes it.
    stream = card.locator("video").evaluate_handle("video => video.srcObject")
    page.get_by_role("button", name="Stop camera").press("Enter")
    expect(card).to_have_count(0)
    assert not stream.evaluate("stream => stream.active")


def test_a_refused_camera_is_explained(page):
    page.context.grant_permissions([])
    page.get_by_role("button", name="Start camera").click()
    expect(page.get_by_role("alert")).to_contain_text("Allow this page to use it")
    expect(page.get_by_role("button", name="Start camera")).to_be_visible()
