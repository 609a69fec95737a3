// One face at a time. The next ones are loaded ahead, and shown while the last choice is still being saved.

import { announce, byId, fill, make, place, write } from "../common/dom.js";
import { classFor, drawAnswers } from "./answers.js";
import { choose } from "./history.js";
import { onState, route, state } from "./store.js";

const PHOTOS_AHEAD = 2; // A whole photo takes the server far longer than a face does.

let photo = null; // Its `key` says which of its faces is asked about.
let images = new Map();
const saving = new Set();

const face = () => photo.faces.find(({ key }) => key === photo.key);
const upcoming = () => state.upcoming.filter(({ key }) => !saving.has(key) && key !== photo?.key);
export const shownKey = () => photo?.key ?? "";

const portraitOf = ({ key }) => route("portrait", { face: key });
const wholeOf = ({ faces }) => route("photo", { face: faces[0].key });

function loadImages() {
  const photos = [photo, ...upcoming()].filter(Boolean);
  const whole = photos.slice(0, 1 + PHOTOS_AHEAD).filter(({ is_crop }) => !is_crop);
  const urls = [...photos.map(portraitOf), ...whole.map(wholeOf)];
  const load = (src) => make("img", { src, alt: "", onerror: () => images.delete(src) });
  images = new Map(urls.map((url) => [url, images.get(url) ?? load(url)]));
}

function put(holder, image) {
  if (holder.firstChild !== image) holder.replaceChildren(image);
}

export function show(next) {
  photo = next ?? null;
  byId("person").value = photo ? face().person || face().suggested_person : "";
  draw();
  const suggested = photo && face().suggestion ? `. Suggested: ${face().suggestion.label}` : "";
  if (photo) announce(`${face().photo}${suggested}`);
}

function whyIdle() {
  if (saving.size) return "Saving…";
  if (state.unread) return "Looking for faces…";
  if (state.labelled || state.skipped) return "That was the last face. Review your labels, or save the model.";
  return "There are no faces in this folder yet. Record some under Camera, or add photos and reload.";
}

function draw() {
  loadImages();
  byId("idle").hidden = Boolean(photo);
  byId("asking").hidden = !photo;
  if (!photo) return write(byId("idle"), whyIdle());
  const isSeveral = photo.faces.length > 1;
  put(byId("portrait"), Object.assign(images.get(portraitOf(photo)), { alt: "The face to label" }));
  byId("context").hidden = photo.is_crop;
  byId("asking").classList.toggle("several", isSeveral);
  if (!photo.is_crop) drawPhoto();
  write(byId("obstacle"), face().obstacle);
  write(byId("file"), face().photo);
  write(byId("several"), isSeveral ? `· ${photo.faces.length} faces: choose by box, or ← →` : "");
  drawAnswers(byId("answers"), label, face());
}

function drawPhoto() {
  put(byId("photo"), images.get(wholeOf(photo)));
  byId("photo").parentElement.style.setProperty("--aspect", photo.width / photo.height);
  fill(byId("others"), photo.faces, () => make("button.box"), (box, other, index) => {
    place(box, other.box, photo);
    box.ariaLabel = box.title = `Face ${index + 1}${other.label && `: ${other.label}`}`;
    box.ariaPressed = other.key === photo.key;
    box.classList.toggle("done", Boolean(other.label || other.skipped));
    box.onclick = () => show({ ...photo, key: other.key });
  });
}

async function answer(faces, changes, words) {
  const asked = photo;
  faces.forEach(({ key }) => saving.add(key));
  show(upcoming()[0]);
  const isSaved = await choose(faces, changes, words, asked);
  faces.forEach(({ key }) => saving.delete(key));
  if (isSaved) draw();
  else show(asked);
}

function label(name) {
  const person = byId("person").value.trim();
  if (name) answer([face()], { label: name, person, skipped: false }, person ? `${name}, ${person}` : name);
}

function skip(faces) {
  const unlabelled = faces.filter((each) => !each.label);
  if (unlabelled.length) answer(unlabelled, { skipped: true }, "skipped");
  else show(upcoming()[0]);
}

function step(by) {
  show({ ...photo, key: photo.faces.at((photo.faces.indexOf(face()) + by) % photo.faces.length).key });
}

export function onKey(key) {
  const action = {
    enter: () => label(face().label || face().suggestion?.label),
    s: () => skip([face()]),
    x: () => skip(photo.faces),
    n: () => {
      byId("person").focus();
      byId("person").select();
    },
    arrowleft: () => step(-1),
    arrowright: () => step(1),
  }[key];
  if (!photo || !(action || classFor(key))) return false;
  if (action) action();
  else label(classFor(key));
  return true;
}

onState(() => {
  if (!photo || state.gone === photo.key) return show(upcoming()[0]);
  if (state.shown?.key === photo.key) {
    const seen = face();
    photo = state.shown;
    const isDoneElsewhere = (face().label && face().label !== seen.label) || (face().skipped && !seen.skipped);
    if (isDoneElsewhere) return show(upcoming()[0]);
    // A suggestion must not change just as the user accepts it.
    if (state.classes.some(({ name }) => name === seen.suggestion?.label)) face().suggestion = seen.suggestion;
  }
  draw();
});

byId("skip").onclick = () => onKey("s");
byId("skip-photo").onclick = () => onKey("x");
