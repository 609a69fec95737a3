// How good the model is, and how far the folder is done.

import { byId, complain, counted, fill, make, percent, write } from "../common/dom.js";
import { allSaved, onState, post, state } from "./store.js";

let isSaving = false;

function howTested({ score, is_scoring, random, least_random }) {
  if (score) {
    const tested = `Tested on ${counted(score.faces, "face")}${score.is_sample ? " picked at random" : ""}`;
    if (score.by_person) return `${tested}, of ${score.groups} people, by models that never saw that person.`;
    return `${tested}, by models that never saw them. Name everyone to learn how it does on new people.`;
  }
  if (random < least_random) return `A first score needs ${least_random} faces picked at random, and has ${random}.`;
  if (is_scoring) return "Testing it…";
  return "A score follows once each class has a second take or, where faces are named, a second person.";
}

function basis({ trained_on, seen_by_base }) {
  if (!trained_on) return "It starts to learn once two classes have a face.";
  const leftOut = ` The score leaves out ${counted(seen_by_base, "face")} that the starting model knows.`;
  return `Trained on ${counted(trained_on, "face")}. ${howTested(state)}${seen_by_base ? leftOut : ""}`;
}

function drawModel() {
  const { score } = state;
  write(byId("training"), state.is_training && state.labelled > 1 ? "learning…" : "");
  write(byId("basis"), basis(state));
  byId("save").disabled = isSaving || !state.trained_on;
  byId("score").hidden = !score;
  if (!score) return;
  const [low, high] = score.interval;
  write(byId("accuracy"), `${percent(score.accuracy)} right`);
  write(byId("interval"), `95% interval: ${percent(low)} to ${percent(high)}`);
  Object.assign(byId("range").firstChild.style, { left: percent(low), right: percent(1 - high) });
  byId("range").lastChild.style.left = percent(score.accuracy);
}

function drawFolder() {
  const { labelled, skipped, waiting, unread, photos, unusable, reasons } = state;
  Object.assign(byId("progress"), { max: labelled + skipped + waiting + unread || 1, value: labelled + skipped });
  const parts = Object.entries({ labelled, skipped, "to go": waiting }).map(([words, count]) => `${count} ${words}`);
  const reading = unread ? ` ${photos - unread} of ${counted(photos, "photo")} are read so far.` : "";
  write(byId("counts"), `${parts.join(", ")}.${reading}`);
  write(byId("manifest"), state.manifest);
  byId("unusable").hidden = !unusable;
  write(byId("unusable").firstChild, `${counted(unusable, "photo")} cannot be used`);
  const more = unusable > reasons.length ? [`and ${unusable - reasons.length} more`] : [];
  fill(byId("unusable").lastChild, [...reasons, ...more], () => make("li"), write);
  fill(byId("people"), state.people, () => make("option"), write);
}

onState(drawModel);
onState(drawFolder);

byId("save").onclick = async () => {
  isSaving = true;
  drawModel();
  write(byId("model-file"), "Training on every label…");
  try {
    await allSaved();
    const { file, faces } = await post("model");
    write(byId("model-file"), `Saved in the folder as ${file}, from ${counted(faces, "face")}.`);
  } catch (error) {
    write(byId("model-file"), "");
    complain(`The model was not saved. ${error.message}`);
  }
  isSaving = false;
  drawModel();
};
