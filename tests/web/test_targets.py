import httpx2
import pytest
from labelling.sessions import opened
from playwright.sync_api import expect
from web.browsing import files, serving
from web.pictures import PORTRAIT, encoded

from facegrove import Recognizer
from facegrove.web.app import create_app


def test_a_model_of_numbers_gives_a_column_and_a_bar_for_each(target_model_file, open_page):
    recognizer, picture = Recognizer.load(target_model_file), encoded(PORTRAIT, "png")
    [expected] = recognizer.predict(PORTRAIT)
    with (
        serving(create_app(recognizer, "level.fgv")) as address,
        httpx2.Client(base_url=address, trust_env=False) as client,
    ):
        [row] = client.post("/predict", content=picture, timeout=60).json()["rows"]
        assert (row["target_x"], row["x"]) == (expected.values["x"], expected.box[0])
        refusal = client.post("/predict?explain=true", content=picture)
        assert refusal.status_code == 422 and "needs classes" in refusal.json()["detail"]
        page = open_page(address)
        page.locator("#files").set_input_files(files({"a.png": picture}))
        expect(page.locator(".bar dt")).to_have_text(list(expected.values))
        assert float(page.locator(".percent").first.inner_text()) == pytest.approx(expected.values["level"], abs=0.001)
        expect(page.locator("#explain")).to_be_disabled()


def test_a_model_of_numbers_offers_no_classes_to_label_with(target_model_file, open_page, tmp_path):
    with (
        opened(tmp_path, target_model_file) as session,
        serving(create_app(Recognizer.load(target_model_file), "level.fgv", session)) as address,
    ):
        page = open_page(address)
        expect(page.locator("#model")).to_have_text("level.fgv")
        expect(page.get_by_label("New class")).to_be_focused()
        expect(page.locator("#usual")).to_be_hidden()
