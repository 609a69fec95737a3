"""How long the labelling view keeps its user waiting, in a folder of 5,000 photos, while it reads and trains.

The folder holds copies of the London set, each cut a little differently. Chromium presses a key twice a second. A wait
runs from the key to the first frame that shows the next face. The page loads faces ahead, so saving is timed apart.
"""

import re
import shutil
import subprocess
import sys
import tempfile
from itertools import cycle
from pathlib import Path
from time import perf_counter

import numpy as np
from common import parser_for
from PIL import Image
from playwright.sync_api import sync_playwright

from facegrove.faces.images import image_files

PRESS = """async key => {
    const face = () => document.querySelector("#asking:not([hidden]) #portrait img");
    const [before, start] = [face(), performance.now()];
    document.body.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));
    do await new Promise(requestAnimationFrame); while (face() === before || !face()?.naturalWidth);
    return performance.now() - start;
}"""
SAVES = "performance.getEntriesByType('resource').filter(e => e.name.includes('choices')).map(e => e.duration)"


def fill(folder, london, count, labelled):
    rows = ["path,label"]
    for number, file in zip(range(count), cycle(image_files(london))):
        name = f"{file.parent.name}_{number}.jpg"
        Image.open(file).crop((number % 37, number % 41, 500, 520)).save(folder / name)
        rows += [f"{name},{file.parent.name}"] * (number % (count // max(1, labelled)) == 0 and len(rows) <= labelled)
    (folder / "labels.csv").write_text("\n".join(rows))


def label(page, presses):
    page.request.post(f"{page.url}labelling/add-classes", data={"names": ["happy", "neutral"]})
    page.wait_for_selector(".answer >> nth=1")
    page.evaluate("performance.setResourceTimingBufferSize(100000)")
    waits, training = [], 0
    for _ in range(presses):
        page.wait_for_timeout(500)
        training += bool(page.text_content("#training"))
        waits.append(page.evaluate(PRESS, "1" if page.text_content("#file").startswith("happy") else "2"))
    print(f"The model was training at {training} of {presses} presses. At the end: {page.text_content('#counts')}\n")
    print("| Milliseconds | Median | 95th percentile | Longest |\n| --- | ---: | ---: | ---: |")
    for name, times in ("Next face", waits), ("Saving", page.evaluate(SAVES)):
        print("| {} | {:.0f} | {:.0f} | {:.0f} |".format(name, *np.percentile(times, [50, 95, 100])))


def main():
    parser = parser_for(__doc__, "london")
    parser.add_argument("--photos", type=int, default=5000)
    parser.add_argument("--labelled", type=int, default=0, help="how many the manifest lists at the start")
    parser.add_argument("--presses", type=int, default=150)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        fill(Path(folder), arguments.london, arguments.photos, arguments.labelled)
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"]).new_page()
        command, start = (
            [sys.executable, "-m", "facegrove", "serve", folder, "--port=0", "--no-browser"],
            perf_counter(),
        )
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
            try:
                page.goto(next(found[0] for line in server.stderr if (found := re.search(r"http://\S+", line))))
                page.wait_for_selector("#portrait img")
                print(f"From the command to the first face: {perf_counter() - start:.1f} s")
                label(page, arguments.presses)
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
