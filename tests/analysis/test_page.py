import shutil

import pytest
from datasets.trees import write
from evaluation.made_up import SMALL, made_up_set
from playwright.sync_api import sync_playwright
from scenes import scene, write_video

from facegrove import Recognizer, analyse

CLASSES = ("<b>笑顔</b>", "smile_with_teeth_showing_" * 3)
HOSTILE = '"><script>alert(1)</script>'


@pytest.fixture(scope="module")
def analysis(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    for number in range(3):
        write_video(
            folder / f"<i>{number}.mp4", [scene((40 + number, 20))] * 10 + [scene()] * 5 + [scene((40, 20))] * 5
        )
    write(folder / "events.tsv", f"onset\tduration\ttrial_type\n0\t0.5\trest\n0.5\t1.25\ta{HOSTILE}\n")
    model = Recognizer(SMALL).fit(made_up_set(classes=CLASSES))
    return analyse(folder, folder / "out", baseline="rest", model=model)


@pytest.fixture(scope="module")
def page(analysis):
    chromium = shutil.which("chromium") or pytest.skip("needs chromium on PATH")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium) as browser:
        page, urls = browser.new_page(), []
        page.on("request", lambda request: urls.append(request.url))
        page.goto((analysis.folder / "report.html").as_uri())
        yield page
    assert len(urls) == 1


def test_users_text_is_shown_whole_as_text(page):
    assert page.locator("script, i:not(.swatch)").count() == 0
    assert all(text in page.inner_text("main") for text in (*CLASSES, HOSTILE, "<i>2.mp4"))


@pytest.mark.parametrize("width", [340, 1280])
def test_nothing_spills_sideways(page, width):
    page.set_viewport_size({"width": width, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == width


def test_trials_and_unusable_spans_lie_at_their_times(page):
    timeline = page.locator(".timeline").first
    whole = timeline.locator("svg").first.bounding_box()

    def seconds(shape):
        box = shape.evaluate("shape => shape.getBoundingClientRect().toJSON()")
        return [2 * (box[edge] - whole["x"]) / whole["width"] for edge in ("left", "right")]

    assert seconds(timeline.locator(".trial").last) == pytest.approx([0.5, 1.75], abs=0.02)
    assert seconds(timeline.locator(".unusable")) == pytest.approx([1, 1.5], abs=0.02)
    lines = timeline.locator(".line").all()
    assert len(lines) == len(CLASSES) and all(line.get_attribute("d").count("M") == 2 for line in lines)


def test_each_condition_has_its_mean_and_interval(page, analysis):
    panel = page.locator(".panel").first
    rows = [row for row in analysis.conditions if row["measure"] == f"p_{panel.locator('caption').inner_text()}"]
    for row, shown in zip(rows, panel.locator("tbody tr").all(), strict=True):
        mean, interval, count = shown.locator("td").all_inner_texts()[1:]
        assert (mean, count) == (f"{row['mean']:.3f}", "3") and interval.endswith(f" to {row['high']:.3f}")
        plot, dot = shown.locator("svg").bounding_box(), shown.locator("circle").bounding_box()
        assert (dot["x"] + dot["width"] / 2 - plot["x"]) / plot["width"] == pytest.approx(row["mean"], abs=0.01)
