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

const number = new Intl.NumberFormat("en", { maximumSignificantDigits: 3, maximumFractionDigits: 0, roundingPriority: "morePrecision" });

// A bar for each class's probability, or for each target's place in its range.
function barsOf(face, targets) {
  if (face.status !== "ok") return [];
  if (targets) {
    return targets.map(({ name, column, lowest, highest }) => {
      return { name, share: (face[column] - lowest) / (highest - lowest), text: number.format(face[column]), isChosen: true };
    });
  }
  const columns = Object.entries(face).filter(([column]) => column.startsWith("p_"));
  return columns.map(([column, share]) => {
    return { name: column.slice("p_".length), share, text: percent(share), isChosen: column === `p_${face.label}` };
  });
}

function caption(face) {
  if (face.label || face.status !== "ok") return face.label ?? face.status;
  return face.bars.length > 2 ? counted(face.bars.length, "value") : face.bars.map((bar) => `${bar.name} ${bar.text}`).join(", ");
}

function name(element, face) {
  element.dataset.status = face.status;
  write(element.querySelector(".number"), face.number);
  write(element.querySelector(".label"), caption(face));
}

function drawFace(element, face) {
  name(element, face);
  write(element.querySelector(".why"), face.status === "ok" ? "" : `No label: ${face.reason}.`);
  fill(element.querySelector("dl"), face.bars, newBar, (bar, { name, share, text, isChosen }) => {
    bar.classList.toggle("chosen", isChosen);
    write(bar.querySelector("dt"), name);
    bar.querySelector("i").style.width = `${100 * share}%`;
    write(bar.querySelector(".percent"), text);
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
    const labels = this.faces.map((face) => `${this.faces.length > 1 ? `${face.number} ` : ""}${caption(face)}`);
    return labels.length ? labels.join(", ") : this.find(".summary").textContent;
  }

  show(answer) {
    this.faces = numberedFaces(answer.rows).map((face) => ({ ...face, bars: barsOf(face, answer.targets) }));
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
