// One picture with its boxes, explanations and bars.

import { counted, fill, make, percent, place, write } from "./dom.js";
import { placeTags } from "./tags.js";

const named = (kind) => make(kind, {}, make("span.number"), " ", make("bdi.label"));
const newFace = () => make("div.face", {}, named("h3"), make("p.why"), make("dl"));
const newBar = () => {
  const value = make("dd", {}, make("span.track", {}, make("i")), make("span.percent"));
  return make("div.bar", {}, make("dt", { dir: "auto" }), value);
};

// On camera each person keeps a number. In a photo they count from the left.
function numberedFaces(rows) {
  const order = (row) => row.track ?? row.x + row.width / 2;
  const faces = rows.filter((row) => row.width).sort((a, b) => order(a) - order(b));
  return faces.map((row, index) => ({ ...row, number: (row.track ?? index) + 1 }));
}

function name(element, face) {
  element.dataset.status = face.status;
  write(element.querySelector(".number"), face.number);
  write(element.querySelector(".label"), face.label ?? face.status);
}

function drawFace(element, face) {
  name(element, face);
  write(element.querySelector(".why"), face.label ? "" : `No label: ${face.reason}.`);
  const columns = Object.entries(face).filter(([column, value]) => column.startsWith("p_") && value !== null);
  fill(element.querySelector("dl"), columns, newBar, (bar, [column, probability]) => {
    bar.classList.toggle("chosen", column === `p_${face.label}`);
    write(bar.querySelector("dt"), column.slice("p_".length));
    bar.querySelector("i").style.width = `${100 * probability}%`;
    write(bar.querySelector(".percent"), percent(probability));
  });
}

export class Card {
  faces = [];

  constructor(title, picture) {
    const layers = ["tints", "boxes", "tags"].map((layer) => make(`div.${layer}`, { ariaHidden: "true" }));
    const stage = make("div.stage", {}, picture, ...layers);
    const heading = make("div.heading", {}, make("h2", { dir: "auto" }, title), make("p.summary"), make("p.model"));
    const body = make("div.body", {}, make("div.mat", {}, stage), make("div.faces"));
    this.element = make("article.card", {}, heading, body);
    new ResizeObserver(() => this.#placeTags()).observe(stage);
    this.say("Looking…", "waiting");
  }

  find(selector) {
    return this.element.querySelector(selector);
  }

  say(summary, state) {
    write(this.find(".summary"), summary);
    this.element.dataset.state = state;
  }

  get spoken() {
    const labels = this.faces.map((face) => `${this.faces.length > 1 ? `${face.number} ` : ""}${face.label ?? face.status}`);
    return labels.length ? labels.join(", ") : this.find(".summary").textContent;
  }

  show(answer) {
    this.faces = numberedFaces(answer.rows);
    this.say(this.faces.length ? counted(this.faces.length, "face") : "No face found", "shown");
    write(this.find(".model"), answer.model ? `Model: ${answer.model}` : "");
    this.find(".stage").style.setProperty("--aspect", answer.width / answer.height);
    const newTint = () => make("img.tint", { alt: "" });
    fill(this.find(".tints"), answer.explanations ?? [], newTint, (image, { tint, square: { x, y, side, angle } }) => {
      // A square is given by its centre, counted from the centre of the first pixel.
      place(image, { x: x + 0.5 - side / 2, y: y + 0.5 - side / 2, width: side, height: side }, answer);
      image.style.rotate = `${angle}rad`;
      image.src = tint;
    });
    fill(this.find(".boxes"), this.faces, () => make("div.box"), (box, face) => {
      place(box, face, answer);
      box.dataset.status = face.status;
    });
    fill(this.find(".tags"), this.faces, () => named("span.tag"), name);
    fill(this.find(".faces"), this.faces, newFace, drawFace);
    this.#placeTags();
  }

  #placeTags() {
    placeTags(this.find(".tags"), this.find(".boxes").children);
  }
}
