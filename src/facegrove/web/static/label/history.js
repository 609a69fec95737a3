// Saving choices, and undoing them. Each tab undoes its own, also after a reload.

import { byId, write } from "../common/dom.js";
import { allSaved, change, onState, state } from "./store.js";

const MOST_STEPS = 200;

const steps = () => JSON.parse(sessionStorage.getItem(state.manifest) ?? "[]");
const choice = (face, { label, person, skipped }) => ({ face: face.key, label, person, skipped, was: face.label });

function keep(kept) {
  sessionStorage.setItem(state.manifest, JSON.stringify(kept.slice(-MOST_STEPS)));
  byId("undo").disabled = !kept.length;
}

// `undoing` are the choices that reverse it, and `photo` is what to show again then.
export function remember(words, undoing, photo) {
  keep([...steps(), { words, undoing, photo }]);
  write(byId("saved"), `Saved: ${words}`);
}

// `changes` are a label, a person or whether it is skipped, for all the faces.
export async function choose(faces, changes, words, photo) {
  const changed = faces.map((face) => ({ ...face, ...changes }));
  const saved = await change("choices", { choices: faces.map((face, index) => choice(face, changed[index])) });
  if (saved) remember(words, changed.map((face, index) => choice(face, faces[index])), photo);
  return Boolean(saved);
}

let undoing = Promise.resolve();

// Gives the step, if there was one and it is undone.
export const undo = () =>
  (undoing = undoing.then(async () => {
    await allSaved();
    await new Promise(setTimeout); // The last choice is remembered just after it is saved.
    const step = steps().at(-1);
    if (!step) return null;
    keep(steps().slice(0, -1));
    if (!(await change("choices", { choices: step.undoing }))) {
      if (byId("away").textContent) keep([...steps(), step]);
      return null;
    }
    write(byId("saved"), `Undone: ${step.words}`);
    return step;
  }));

onState(() => (byId("undo").disabled = !steps().length));
