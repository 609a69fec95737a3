import shutil
from contextlib import ExitStack

import httpx2
import pytest
from labelling.sessions import labels_by_photo, opened, settled, true_class, write_crops
from playwright.sync_api import expect
from scenes import head, masked_head, scene, write_picture
from web.browsing import PHONE, serving

from facegrove import Recognizer, load_dataset
from facegrove.web.app import create_app


@pytest.fixture
def serve(tmp_path, model_file, recognizer):
    with ExitStack() as stack:

        def served(classes=("anger", "happy"), subject_pattern=None):
            session = stack.enter_context(opened(tmp_path, model_file, classes, subject_pattern))
            return session, stack.enter_context(serving(create_app(recognizer, "small.fgv", session)))

        yield served


def shown(page):
    expect(page.locator("#portrait img")).to_be_visible()
    return page.locator("#file").text_content()


def press(page, key, saved):
    page.keyboard.press(key)
    expect(page.locator("#counts")).to_contain_text(saved)


def test_classes_are_named_and_faces_labelled_skipped_and_undone_across_a_reload(serve, open_page, tmp_path):
    write_crops(tmp_path, 6)
    session, address = serve(classes=())
    page = open_page(address)
    expect(page.get_by_label("New class")).to_be_focused()
    expect(page.get_by_role("button", name="Use anger, happy, sad")).to_be_visible()
    page.keyboard.type("<b>a, b</b>\n笑顔\n")
    expect(page.locator("#answers bdi")).to_have_text(["<b>a, b</b>", "笑顔"])
    page.keyboard.press("Escape")
    first = shown(page)
    page.keyboard.type("nAnn 1\n")
    press(page, "2", "1 labelled")
    second = shown(page)
    press(page, "s", "1 skipped")
    assert [(each.name, each.label, each.subject) for each in load_dataset(tmp_path).samples] == [
        (first, "笑顔", "Ann 1")
    ]

    page.reload()
    assert shown(page) not in (first, second)
    for name in second, first:
        page.keyboard.press("z")
        expect(page.locator("#file")).to_have_text(name)
    assert not labels_by_photo(session)
    expect(page.get_by_role("button", name="Undo")).to_be_disabled()
    page.get_by_label("Rename 笑顔").select_text()
    page.keyboard.type("smile\n")
    page.get_by_label("Remove <b>").click()
    expect(page.locator("#answers bdi")).to_have_text(["smile"])


def test_fast_keys_each_label_the_face_that_was_shown(serve, open_page, tmp_path):
    write_crops(tmp_path, 5)
    session, address = serve()
    page, held = open_page(address), []
    shown(page)
    page.route("**/choices?", lambda route: held.append(route))
    for _ in range(4):
        page.keyboard.press("1" if true_class(shown(page)) == "anger" else "2")
    page.keyboard.press("z")
    page.unroute("**/choices?")
    expect(page.locator("#saved")).to_contain_text("Undone")
    labels = labels_by_photo(session)
    assert len(labels) == 3 and labels == {name: true_class(name) for name in labels}


def test_a_choice_that_is_not_saved_is_asked_again(serve, open_page, tmp_path):
    write_crops(tmp_path, 3)
    page = open_page(serve()[1])
    name = shown(page)
    page.route("**/choices?", lambda route: route.abort(), times=1)
    page.keyboard.press("1")
    expect(page.get_by_role("alert")).to_contain_text("Not saved")
    assert shown(page) == name
    press(page, "1", "1 labelled")
    expect(page.get_by_role("alert")).to_have_text("")


def test_a_suggestion_counts_once_accepted_and_a_second_tab_moves_on(serve, open_page, tmp_path):
    write_crops(tmp_path, 4)
    session, address = serve()
    page, other = open_page(address), open_page(address)
    other.get_by_role("button", name="Label", exact=True).click()
    name, suggested = shown(other), other.locator(".suggested bdi").text_content()
    assert not session.manifest.path.exists()
    press(other, "Enter", "1 labelled")
    assert labels_by_photo(session) == {name: suggested}
    expect(page.locator("#counts")).to_contain_text("1 labelled")
    expect(page.locator("#file")).not_to_have_text(name)


def test_a_pattern_fills_in_who_is_shown_and_a_deleted_photo_leaves_the_page(serve, open_page, tmp_path):
    write_crops(tmp_path, 3)
    page = open_page(serve(subject_pattern=r"\d+")[1])
    (tmp_path / (deleted := shown(page))).unlink()
    expect(page.locator("#file")).not_to_have_text(deleted)
    name = shown(page)
    expect(page.locator("#person")).to_have_value(name[-5])
    press(page, "1", "1 labelled, 0 skipped, 1 to go")
    assert [(each.name, each.subject) for each in load_dataset(tmp_path).samples] == [(name, name[-5])]


def test_a_turned_face_is_shown_as_such_with_no_suggestion(serve, open_page, turned_photo, tmp_path):
    shutil.copy(turned_photo, tmp_path)
    session, address = serve()
    settled(session)
    page = open_page(address)
    expect(page.locator("#obstacle")).to_have_text("turned: the head is turned too far to the side")
    expect(page.locator(".suggested")).to_have_count(0)


def test_one_of_several_faces_is_chosen_on_a_phone(serve, open_page, tmp_path):
    picture = scene((0, 20), (130, 20), (260, 20), size=(390, 160), heads=[head(), masked_head(), head()])
    write_picture(tmp_path / "three.png", picture)
    page = open_page(serve(["happy", "smile_without_teeth_showing_" * 3])[1])
    page.set_viewport_size(PHONE)
    page.get_by_role("button", name="Face 2").click()
    expect(page.locator("#obstacle")).to_contain_text("covered")
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    page.keyboard.press("ArrowRight")
    page.locator("#answers button").first.click()
    expect(page.get_by_role("button", name="Face 3: happy")).to_be_visible()
    page.get_by_role("button", name="Skip the rest").click()
    expect(page.locator("#idle")).to_contain_text("That was the last face")
    (sample,) = load_dataset(tmp_path).samples
    assert sample.box[0] > 260


def test_a_class_is_reviewed_and_the_model_scored_and_saved(serve, open_page, tmp_path):
    names = [file.name for file in sorted(write_crops(tmp_path, 90).iterdir())]
    rows = [f"{name},{'anger' if name == 'happy1.png' else true_class(name)}" for name in names]
    (tmp_path / "labels.csv").write_text("\n".join(["path,label", *rows]))
    session, address = serve(classes=())
    page = open_page(address)
    page.get_by_role("button", name="Review").click()
    expect(page.locator(".tile")).to_have_count(46)
    page.get_by_role("button", name="happy1.png").click()
    page.keyboard.press("2")
    expect(page.locator(".tile")).to_have_count(45)
    assert labels_by_photo(session) == {name: true_class(name) for name in names}
    page.get_by_role("button", name="Select all").click()
    page.locator("#new-person").fill("Ann")
    page.keyboard.press("Enter")
    expect(page.locator(".tile bdi")).to_have_text(["Ann"] * 45)
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("#interval")).to_contain_text("95% interval")
    expect(page.locator("#basis")).to_contain_text("Tested on 90 faces, by models that never saw them")
    page.get_by_role("button", name="Save model").click()
    expect(page.locator("#model-file")).to_contain_text("model.fgv, from 90 faces")
    assert Recognizer.load(tmp_path / "model.fgv").classes_ == ("anger", "happy")


def test_takes_are_stored_only_when_asked_and_the_model_is_tried_live(serve, open_page, tmp_path):
    page = open_page(serve(["nod", "wink"])[1])
    expect(page.locator("#idle")).to_contain_text("no faces in this folder")
    page.get_by_role("button", name="Camera", exact=True).click()
    page.get_by_role("button", name="Start camera").click()
    expect(page.locator(".live")).to_contain_text("Model: small.fgv")
    for takes, (name, button) in enumerate([("nod", "Discard"), ("nod", "Save to"), ("wink", "Save to")]):
        page.locator("#take-class").select_option(name)
        page.get_by_role("button", name="Record").click()
        expect(page.locator("#frames img")).to_have_count(12)
        assert len(list(tmp_path.glob("camera/*"))) == max(0, takes - 1)
        page.get_by_role("button", name=button).click()
        expect(page.locator("#take")).to_be_hidden()
    expect(page.locator(".live dt")).to_have_text(["nod", "wink"])
    assert len({sample.group for sample in load_dataset(tmp_path).samples}) == 2
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("#counts")).to_contain_text("12 labelled, 12 skipped")
    stream = page.locator("video").evaluate_handle("video => video.srcObject")
    page.get_by_role("button", name="Review").click()
    assert not stream.evaluate("stream => stream.active")


def test_the_routes_keep_the_guards_and_serve_only_faces_of_the_folder(serve, client, tmp_path):
    write_crops(tmp_path, 2)
    with httpx2.Client(base_url=f"{serve()[1]}/labelling", trust_env=False) as labelling:
        key = labelling.get("/state").json()["upcoming"][0]["key"]
        choices = {"choices": [{"face": key, "label": "happy"}]}
        for headers in {"host": "site.example"}, {"origin": "https://site.example"}:
            assert labelling.post("/choices", json=choices, headers=headers).status_code == 403
            assert labelling.get("/portrait", params={"face": key}, headers=headers).status_code == 403
        for face in f"0,0,9,9:{tmp_path}/anger0.png", "0,0,9,9:../anger0.png", "":
            assert labelling.get("/photo", params={"face": face}).status_code == 422
        assert labelling.post("/choices", json={"choices": [{"face": key, "label": "other"}]}).status_code == 422
        assert labelling.post("/take", content=b"{").status_code == 422
    assert not (tmp_path / "labels.csv").exists()
    assert client.get("/labelling/state").status_code == 404
