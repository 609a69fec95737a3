// A button and a key for each class.

import { fill, make, percent, write } from "../common/dom.js";
import { state } from "./store.js";

export const CLASS_KEYS = [..."1234567890qwertyuiopadfghjklcv"];

export const classFor = (key) => state.classes[CLASS_KEYS.indexOf(key)]?.name;

const newAnswer = () => make("button.answer", {}, make("kbd"), make("bdi"), make("small"));

export function drawAnswers(holder, onChoice, { suggestion, label } = {}) {
  fill(holder, state.classes, newAnswer, (button, { name }, index) => {
    const isSuggested = !label && suggestion?.label === name;
    write(button.querySelector("kbd"), CLASS_KEYS[index]?.toUpperCase() ?? "");
    write(button.querySelector("bdi"), name);
    const hint = isSuggested ? `suggested, ${percent(suggestion.probability)}` : "";
    write(button.querySelector("small"), label === name ? "its label" : hint);
    button.classList.toggle("suggested", isSuggested);
    button.onclick = () => onChoice(name);
  });
}
