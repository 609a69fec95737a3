import base64
import io
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect
from scenes import head, masked_head, scene
from web.browsing import PHONE, drawn_box, files, serving
from web.pictures import BLANK, PAIR, PORTRAIT, encoded, stored_sideways

from facegrove.explanation import overlay
from facegrove.web.app import create_app


@pytest.fixture
def page(open_page, address):
    return open_page(address)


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
    page.locator(".boxes, .tags, .stage > img").evaluate_all("all => all.forEach(part => part.style.opacity = 0)")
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
    expect(page.locator(".summary")).to_contain_text(["These formats work: JPEG, PNG", "No face found", "2 faces"])
    expect(page.locator(".card h2")).to_have_text(list(contents))
    expect(page.locator("dt")).to_have_text(list(classes * 2))
    expect(page.locator("b")).to_have_count(0)


def test_the_page_and_each_result_name_the_model(page):
    page.set_input_files("#files", files({"a.png": encoded(PORTRAIT)}))
    expect(page.locator("header")).to_contain_text("Model: small.fgv")
    expect(page.locator(".card")).to_contain_text("Model: small.fgv")


def test_photos_that_missed_the_server_are_retried_once_it_is_back(open_page, recognizer):
    with serving(create_app(recognizer, "first.fgv")) as address:
        page = open_page(address)
        expect(page.locator("#model")).to_have_text("first.fgv")
    page.set_input_files("#files", files({f"{name}.png": encoded(PORTRAIT) for name in "abc"}))
    expect(page.get_by_role("button", name="Try again")).to_have_count(3)
    expect(page.get_by_role("alert")).to_contain_text("still running?")
    with serving(create_app(recognizer, "second.fgv"), int(address.rpartition(":")[2])):
        expect(page.get_by_role("alert")).to_have_text("")
        expect(page.locator("#model")).to_have_text("second.fgv")
        page.get_by_role("button", name="Try again").first.click()
        expect(page.locator(".summary").first).to_have_text("1 face")
        page.get_by_role("button", name="Try all again").click()
        expect(page.locator(".summary")).to_have_text(["1 face"] * 3)


def drop(page, paths=(), items=()):
    """As the system drops them: a script cannot make up a folder."""
    expect(page.locator("#model")).not_to_be_empty()
    data = {"items": list(items), "files": list(map(str, paths)), "dragOperationsMask": 1}
    devtools = page.context.new_cdp_session(page)
    for stage in "dragEnter", "dragOver", "drop":
        devtools.send("Input.dispatchDragEvent", {"type": stage, "x": 200, "y": 200, "data": data})


def test_a_dropped_folder_gives_its_photos(page, tmp_path):
    (tmp_path / "trip/day 2").mkdir(parents=True)
    (tmp_path / "empty").mkdir()
    for name in "b.PNG", "day 2/a.png", "._b.png", "notes.txt":
        (tmp_path / "trip" / name).write_bytes(encoded(PORTRAIT))
    drop(page, [tmp_path / "empty"])
    expect(page.get_by_role("alert")).to_contain_text("holds no photos")
    drop(page, [tmp_path / "trip"])
    expect(page.locator(".card h2")).to_have_text(["trip/b.PNG", "trip/day 2/a.png"])
    expect(page.locator(".summary")).to_have_text(["1 face"] * 2)
    expect(page.get_by_role("alert")).to_contain_text("Passed over 1 file")


def test_a_dropped_link_and_a_file_past_the_limit_get_a_reason(page, address, tmp_path):
    drop(page, items=[{"mimeType": "text/uri-list", "data": f"{address}/icon.svg"}])
    expect(page.get_by_role("alert")).to_contain_text("Save the picture, then drop the file")
    with (tmp_path / "huge.png").open("wb") as file:
        file.truncate(100_000_001)
    drop(page, [tmp_path / "huge.png"])
    expect(page.locator(".summary")).to_contain_text("limit of 100 MB")


def test_a_new_photo_comes_into_view(page):
    page.set_input_files("#files", files({f"{name}.png": encoded(PORTRAIT) for name in "abcd"}))
    expect(page.locator(".summary")).to_have_text(["1 face"] * 4)
    page.locator(".card").last.scroll_into_view_if_needed()
    page.set_input_files("#files", files({"new.png": encoded(PAIR)}))
    expect(page.locator(".summary").first).to_have_text("2 faces")
    expect(page.locator(".card").first).to_be_in_viewport(ratio=0.99)


def test_faces_count_from_the_left(page):
    picture = scene((5, 30), (130, 0), heads=[head(100), head(160)])
    page.set_input_files("#files", files({"two.png": encoded(picture)}))
    expect(page.locator(".tag .number")).to_have_text(["1", "2"])
    first, second = (tag.bounding_box()["x"] for tag in page.locator(".tag").all())
    assert first < second


def test_a_covered_face_is_shown_as_such(page):
    picture = scene((10, 20), (180, 20), heads=[masked_head(), head()])
    page.set_input_files("#files", files({"pair.png": encoded(picture)}))
    expect(page.locator(".tag").first).to_have_text("1 covered")
    expect(page.locator(".face").first).to_contain_text("No label: the mouth is hidden")
    assert [face.locator(".bar").count() for face in page.locator(".face").all()] == [0, 3]
    expect(page.locator(".tint")).to_have_count(1)


def test_a_turned_face_is_shown_as_such(page, turned_photo):
    page.set_input_files("#files", turned_photo)
    expect(page.locator(".tag .label")).to_have_text("turned")
    expect(page.locator(".face")).to_contain_text("No label: the head is turned too far to the side")
    expect(page.locator(".bar, .tint")).to_have_count(0)


CROWD = scene(*((110 * (n % 7), 110 * (n // 7)) for n in range(20)), size=(1400, 330), heads=[head(110)] * 20)


@pytest.mark.parametrize(("picture", "count"), [(PORTRAIT[68:178, 112:218], 1), (CROWD, 20)], ids=["close-up", "crowd"])
def test_every_name_and_tag_can_be_read_on_a_phone(page, recognizer, monkeypatch, picture, count):
    classes = ("concentrating", "smile_without_teeth", "überrascht")
    monkeypatch.setattr(recognizer, "model_", replace(recognizer.model_, classes=classes))
    page.set_viewport_size(PHONE)
    page.set_input_files("#files", files({"a.png": encoded(picture)}))
    expect(page.locator(".tag")).to_have_count(count)
    assert {term.bounding_box()["height"] for term in page.locator("dt").all()[:3]} == {21}
    stage, *tags = page.locator(".stage, .tag").evaluate_all("all => all.map(e => e.getBoundingClientRect().toJSON())")
    for tag in tags:
        assert all(stage[side] - 1 < tag[side] for side in ("left", "top"))
        assert all(stage[side] + 1 > tag[side] for side in ("right", "bottom"))
    for a, b in combinations(tags, 2):
        across = min(a["right"], b["right"]) - max(a["left"], b["left"])
        assert min(across, min(a["bottom"], b["bottom"]) - max(a["top"], b["top"])) < 0.1
