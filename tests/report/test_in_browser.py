import re
import shutil

import pytest
from playwright.sync_api import sync_playwright
from report.made_up_results import HEBREW, NAMES, made_up_result, numbered

from facegrove.report import write_report

CLASS_SETS = {
    "short names": ("anger", "笑顔", *HEBREW),
    "10 classes": numbered(10),
    "11 classes with awkward names": NAMES + numbered(4),
    "22 classes": numbered(22),
}
A4_WIDTH = 703  # In CSS pixels, within the margins.

# A slanted label is measured along its own line, by a point in each character.
TEXTS = """() => [...document.querySelectorAll("text")].map(text => {
    const toPage = (x, y) => new DOMPoint(x, y).matrixTransform(text.getScreenCTM()), box = text.getBBox();
    const points = [...Array(text.getNumberOfChars()).keys()].map(index => text.getExtentOfChar(index))
        .map(({x, y, width, height}) => toPage(x + width / 2, y + height / 2));
    const covers = point => (({x, y}) => x > box.x && x < box.x + box.width && y > box.y && y < box.y + box.height)(
        point.matrixTransform(text.getScreenCTM().inverse()));
    return {text: text.textContent, points, covers, rectangle: text.getBoundingClientRect()};
})"""
FAULTS = f"""() => {{
    const texts = ({TEXTS})(), figure = document.documentElement.getBoundingClientRect();
    const outside = texts.filter(({{rectangle: {{left, top, right, bottom}}}}) =>
        left < -1 || top < -1 || right > figure.right + 1 || bottom > figure.bottom + 1);
    const overprinted = texts.filter(one => texts.some(other => one != other && other.points.some(one.covers)));
    return [...outside, ...overprinted].map(({{text}}) => text);
}}"""
CUT_OFF = """cells => cells.filter(cell => {
    const own = cell.getBoundingClientRect(), frame = cell.closest(".scroll").getBoundingClientRect();
    return !cell.checkVisibility() || own.right > frame.right + 1 || own.bottom > frame.bottom + 1;
}).map(cell => cell.textContent)"""


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or pytest.skip("needs chromium on PATH")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium) as opened:
        yield opened


@pytest.fixture
def page(browser):
    with browser.new_context() as context:
        yield context.new_page()


@pytest.fixture(scope="module", params=CLASS_SETS)
def report(request, tmp_path_factory):
    result = made_up_result(CLASS_SETS[request.param], skipped=15)
    return result, write_report(result, tmp_path_factory.mktemp("report"))


def test_labels_are_whole_and_apart_and_inside_their_figure(page, report):
    result, file = report
    names = {"confusion": result.classes, "roc": result.classes, "subjects": result.summary["subject_accuracy"]}
    for figure in (file.parent / "figures").glob("*.svg"):
        page.goto(figure.as_uri())
        assert page.evaluate(FAULTS) == [], figure.name
        shown = re.sub(r"\s", "", "".join(page.locator("text").all_text_contents()))
        assert all(name.replace(" ", "") in shown for name in names.get(figure.stem, [])), figure.name


def test_every_picture_shows_and_no_number_is_out_of_view(page, report):
    page.goto(report[1].as_uri())
    assert page.evaluate("[...document.images].every(image => image.naturalWidth)")
    for width in 340, 1010, 1280:
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") == width
        assert width == 340 or page.locator("td:not(details *)").evaluate_all(CUT_OFF) == []


def test_a_printed_page_has_all_its_rows(page, report):
    result, file = report
    page.set_viewport_size({"width": A4_WIDTH, "height": 1000})
    page.goto(file.as_uri())
    page.emulate_media(media="print")
    assert page.locator(".skipped li").count() == 15
    assert page.locator("td:not(details *), .skipped li, .figure").evaluate_all(CUT_OFF) == []
    pages = len(re.findall(rb"/Type /Page\b", page.pdf(format="A4")))
    assert pages <= page.evaluate("document.body.scrollHeight") / 1032 + 1.5

    page.locator("details").evaluate("details => details.open = true")
    assert page.locator("td").evaluate_all(CUT_OFF) == []
    assert sum(map(int, page.locator("details td:not(.text)").all_text_contents())) == len(result.truth)


def test_hebrew_names_do_not_reorder_a_caption(page, tmp_path):
    page.goto(write_report(made_up_result(HEBREW, skill=0), tmp_path).as_uri())
    page.add_style_tag(content=".mistakes { display: block }")
    # The characters that are not Hebrew must still run from left to right.
    lefts = page.locator("figcaption").first.evaluate(
        """caption => {
            const texts = document.createTreeWalker(caption, NodeFilter.SHOW_TEXT), range = new Range(), found = [];
            while (texts.nextNode())
                for (const {index} of texts.currentNode.data.matchAll(/[!-~]/g)) {
                    range.setStart(texts.currentNode, index), range.setEnd(texts.currentNode, index + 1);
                    const {left, bottom} = range.getBoundingClientRect();
                    found.push([Math.round(bottom), left]);
                }
            return found;
        }"""
    )
    assert len(lefts) > 20 and lefts == sorted(lefts)
