// The three views, and the keys.

import { byId, complain, write } from "../common/dom.js";
import { findServer, server } from "../common/server.js";
import "./classes.js";
import { undo } from "./history.js";
import "./progress.js";
import * as queue from "./queue.js";
import { camera } from "./recorder.js";
import * as review from "./review.js";
import { follow, state } from "./store.js";

let view = "queue";

function open(wanted) {
  view = wanted;
  for (const tab of byId("tabs").children) {
    tab.ariaPressed = tab.dataset.view === view;
    byId(tab.dataset.view).hidden = tab.dataset.view !== view;
  }
  if (view !== "recorder") camera.stop();
  review.refresh();
}

async function undoLast() {
  const step = await undo();
  if (step?.photo) queue.show(step.photo);
}

function onKey(event) {
  const key = /^Digit\d$/.test(event.code) ? event.code.at(-1) : event.key?.toLowerCase(); // AZERTY shifts its digits.
  if (event.target.matches("input, select")) {
    const isDone = key === "escape" || (key === "enter" && event.target.matches("input:not(form *)"));
    return isDone && !event.isComposing && event.target.blur();
  }
  const pressesButton = key === "enter" && event.target.matches("button, a, summary");
  if (!state || pressesButton || event.repeat || event.altKey) return;
  if (key === "z" && !event.shiftKey) undoLast();
  else if (event.ctrlKey || event.metaKey || !{ queue, review }[view]?.onKey(key)) return;
  event.preventDefault();
}

for (const tab of byId("tabs").children) tab.onclick = () => open(tab.dataset.view);
byId("undo").onclick = undoLast;
document.addEventListener("keydown", onKey);
// Enter accepts the suggestion, so it must not press again what the mouse last clicked.
document.addEventListener("click", ({ detail, target }) => detail && target.closest("button, summary")?.blur());
document.addEventListener("dragover", (event) => event.preventDefault());
document.addEventListener("drop", (event) => {
  event.preventDefault(); // The browser would leave the page to show the file.
  complain("To label more photos, copy them into the folder and reload this page.");
});
server.addEventListener("about", ({ detail }) => write(byId("model"), detail.model));
findServer();
follow(queue.shownKey);
