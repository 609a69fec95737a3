// A class as a grid, in which faces are selected and then relabelled.

import { byId, complain, counted, fill, make, write } from "../common/dom.js";
import { call } from "../common/server.js";
import { classFor, drawAnswers } from "./answers.js";
import { choose } from "./history.js";
import { onState, route, state } from "./store.js";

const SKIPPED = "";

let shownClass = null; // A class, or SKIPPED.
let faces = [];
let loaded = null;
const selected = new Set();

const chosen = () => faces.filter(({ key }) => selected.has(key));
const filters = () => [...state.classes, { name: SKIPPED, count: state.skipped }];

export async function refresh() {
  if (byId("review").hidden || !state) return;
  if (!filters().some(({ name }) => name === shownClass)) shownClass = filters()[0].name;
  const wanted = `${shownClass}\n${state.revision}\n${state.skipped}`;
  if (wanted !== loaded) {
    loaded = wanted;
    const answer = await call(route("faces", { label: shownClass })).catch((error) => complain(error.message));
    if (wanted !== loaded) return;
    [faces, loaded] = answer ? [answer, wanted] : [[], null];
    drawGrid();
  }
  drawControls();
}

const newTile = () => make("button.tile", {}, make("img", { loading: "lazy", alt: "" }), make("bdi"));

function drawGrid() {
  fill(byId("grid"), faces, newTile, (tile, face) => {
    const url = route("portrait", { face: face.key });
    if (tile.firstChild.getAttribute("src") !== url) tile.firstChild.src = url;
    write(tile.lastChild, face.person);
    tile.ariaLabel = tile.title = face.photo;
    tile.ariaPressed = selected.has(face.key);
    tile.onclick = () => select(selected.has(face.key) ? chosen().filter((other) => other !== face) : [...chosen(), face]);
  });
}

function drawControls() {
  const newFilter = () => make("button.small", {}, make("bdi"), " ", make("span.note"));
  fill(byId("filters"), filters(), newFilter, (button, { name, count }) => {
    write(button.firstChild, name || "Skipped");
    write(button.lastChild, count);
    button.ariaPressed = name === shownClass;
    button.onclick = () => {
      [shownClass, faces] = [name, []];
      loaded = null;
      select([]);
      refresh();
    };
  });
  const { length } = chosen();
  const hint = faces.length ? "Select the faces that you want to change." : "There are no faces here.";
  write(byId("selected"), length ? `${counted(length, "face")} selected` : hint);
  write(byId("select-all"), length ? "Select none" : "Select all");
  byId("select-all").hidden = !faces.length;
  byId("changes").hidden = !length;
  drawAnswers(byId("new-labels"), relabel);
}

function select(wanted) {
  selected.clear();
  wanted.forEach(({ key }) => selected.add(key));
  drawGrid();
  drawControls();
}

function apply(changes, words) {
  const changed = chosen();
  select([]);
  if (changed.length) choose(changed, changes, `${counted(changed.length, "face")} ${words}`);
}

const relabel = (label) => apply({ label, skipped: false }, `to ${label}`);

export function onKey(key) {
  if (classFor(key)) relabel(classFor(key));
  return Boolean(classFor(key));
}

onState(refresh);
byId("select-all").onclick = () => select(chosen().length ? [] : faces);
byId("unlabel").onclick = () => apply({ label: "", skipped: false }, "back to the queue");
byId("naming").onsubmit = (event) => {
  event.preventDefault();
  const person = byId("new-person").value.trim();
  apply({ person }, person ? `named ${person}` : "unnamed");
};
