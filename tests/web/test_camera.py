import numpy as np
import pytest
from playwright.sync_api import expect
from web.browsing import PHONE, drawn_box, files
from web.pictures import PORTRAIT, encoded


@pytest.fixture
def page(open_page, address):
    return open_page(address)


def test_the_camera_is_labelled_frame_after_frame_and_released(page, recognizer):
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
    page.context.clear_permissions()
    page.context.grant_permissions([])
    page.get_by_role("button", name="Start camera").click()
    expect(page.get_by_role("alert")).to_contain_text("Allow this page to use it")
    expect(page.get_by_role("button", name="Start camera")).to_be_visible()


def start(page):
    page.get_by_role("button", name="Start camera").click()
    expect(page.locator(".live .tag")).to_be_visible()


@pytest.mark.parametrize("size", [{"width": 1280, "height": 720}, PHONE], ids=["desktop", "phone"])
def test_the_button_stays_the_label_is_announced_and_a_photo_comes_into_view(page, size):
    page.set_viewport_size(size)
    expect(page.locator("#model")).not_to_be_empty()
    before = page.locator("#camera").bounding_box()
    start(page)
    assert page.locator("#camera").bounding_box() == before
    expect(page.locator("#camera")).to_be_focused()
    expect(page.get_by_role("status")).to_have_text(f"Camera: {page.locator('.tag .label').text_content()}")
    page.set_input_files("#files", files({"a.png": encoded(PORTRAIT)}))
    expect(page.locator("#photos .tag")).to_be_in_viewport()


def test_labels_go_while_the_server_is_silent_or_away_and_return_with_it(page):
    start(page)
    held = []
    page.route("**/predict?*", lambda route: held.append(route))
    expect(page.locator(".summary")).to_contain_text("the server is not answering")
    expect(page.locator(".tag, .box, .tint, .bar")).to_have_count(0)
    expect(page.locator("video")).to_be_visible()
    held.pop().abort()
    expect(page.locator(".summary")).to_contain_text("still running?")
    page.unroute("**/predict?*")
    expect(page.locator(".live .tag")).to_be_visible()
    expect(page.get_by_role("alert")).to_have_text("")


def test_a_busy_camera_is_explained(page):
    page.evaluate("() => { navigator.mediaDevices.getUserMedia = () => Promise.reject({name: 'NotReadableError'}) }")
    page.get_by_role("button", name="Start camera").click()
    expect(page.get_by_role("alert")).to_contain_text("Another program may be using it")
    expect(page.locator(".card")).to_have_count(0)


def test_an_unplugged_camera_is_explained_and_can_start_again(page):
    start(page)
    page.locator("video").evaluate("video => video.srcObject.getTracks()[0].dispatchEvent(new Event('ended'))")
    expect(page.get_by_role("alert")).to_contain_text("It was disconnected")
    expect(page.locator(".card")).to_have_count(0)
    start(page)
    expect(page.get_by_role("alert")).to_have_text("")


def test_a_camera_that_is_allowed_after_the_stop_is_released(page):
    page.evaluate(
        """async () => {
            window.stream = await navigator.mediaDevices.getUserMedia({video: true});
            navigator.mediaDevices.getUserMedia = () => new Promise(allow => window.allow = allow);
        }"""
    )
    page.get_by_role("button", name="Start camera").click()
    expect(page.locator(".summary")).to_contain_text("Allow it if the browser asks")
    page.get_by_role("button", name="Stop camera").click()
    assert not page.evaluate("async () => { allow(stream); await new Promise(setTimeout); return stream.active }")
    expect(page.locator(".card")).to_have_count(0)
    expect(page.get_by_role("alert")).to_have_text("")
