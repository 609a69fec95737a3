// The model live on the camera, and takes. A take stays in the page until the user saves it.

import { Camera } from "../common/camera.js";
import { announce, byId, counted, fill, make, pause, write } from "../common/dom.js";
import { remember } from "./history.js";
import { change, onState, state } from "./store.js";

const FRAMES = 12;
const MILLISECONDS_BETWEEN_FRAMES = 250;
const MILLISECONDS_TO_GET_READY = 700;

export const camera = new Camera(byId("camera"), byId("live"), () => ({ taught: state?.trained_on > 0 }));
let frames = [];
let isBusy = false;

const dataUrl = (blob) =>
  new Promise((done) => Object.assign(new FileReader(), { onload: ({ target }) => done(target.result) }).readAsDataURL(blob));

function draw() {
  const names = state?.classes.map(({ name }) => name) ?? [];
  const picked = byId("take-class").value;
  fill(byId("take-class"), names, () => make("option"), (option, name) => write(option, (option.value = name)));
  if (names.includes(picked)) byId("take-class").value = picked;
  byId("record").disabled = !camera.isOn || !names.length || isBusy || frames.length > 0;
  byId("take").hidden = !frames.length;
  byId("keep").disabled = byId("discard").disabled = isBusy;
  write(byId("take-note"), `${counted(frames.length, "frame")} of ${byId("take-class").value}, not saved yet`);
  fill(byId("frames"), frames, () => make("img", { alt: "" }), (image, frame) => image.src !== frame && (image.src = frame));
}

async function whileBusy(work) {
  isBusy = true;
  draw();
  try {
    await work();
  } finally {
    isBusy = false;
    draw();
  }
}

async function record() {
  const recorded = [];
  write(byId("record"), "Ready…");
  await pause(MILLISECONDS_TO_GET_READY);
  write(byId("record"), "Recording");
  announce("Recording");
  byId("live").classList.add("recording");
  while (camera.isOn && recorded.length < FRAMES) {
    recorded.push(await dataUrl(await camera.frame()));
    await pause(MILLISECONDS_BETWEEN_FRAMES);
  }
  byId("live").classList.remove("recording");
  write(byId("record"), "Record");
  announce(`Recorded ${counted(recorded.length, "frame")}. Save or discard them.`);
  frames = recorded;
}

async function keep() {
  const [label, person] = [byId("take-class").value, byId("take-person").value];
  const answer = await change("take", { label, person, frames: frames.map((frame) => frame.split(",")[1]) });
  if (!answer) return;
  const lost = frames.length - answer.saved.length;
  const words = `${counted(answer.saved.length, "frame")} of ${label}${lost ? `; ${lost} had no one clear face` : ""}`;
  remember(words, answer.saved.map((face) => ({ face, skipped: true, was: label })));
  frames = [];
}

onState(draw);
camera.addEventListener("change", draw);
byId("take-class").onchange = draw;
byId("record").onclick = () => whileBusy(record);
byId("keep").onclick = () => whileBusy(keep);
byId("discard").onclick = () => {
  frames = [];
  draw();
};
