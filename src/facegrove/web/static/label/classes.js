// Adding, renaming and removing classes.

import { byId, fill, make, write } from "../common/dom.js";
import { server } from "../common/server.js";
import { CLASS_KEYS } from "./answers.js";
import { change, onState, state } from "./store.js";

function newClass() {
  const name = make("input", { dir: "auto", autocomplete: "off" });
  return make("li", {}, make("kbd"), name, make("span.note"), make("button.remove", {}, "×"));
}

function drawClass(item, { name, count }, index) {
  const [key, input, number, remove] = item.children;
  write(key, CLASS_KEYS[index]?.toUpperCase() ?? "");
  write(number, count);
  if (input.defaultValue !== name) input.value = input.defaultValue = name;
  input.ariaLabel = input.title = `Rename ${name}`;
  input.onchange = async () => {
    await change("rename-class", { old: name, new: input.value });
    input.value = input.defaultValue;
  };
  number.hidden = !count;
  remove.hidden = count > 0;
  remove.ariaLabel = remove.title = `Remove ${name}`;
  remove.onclick = () => change("remove-class", { name });
}

let isFirstState = true;
let usualClasses = []; // A model of numbers has none.

function drawUsual() {
  write(byId("usual"), `Use ${usualClasses.join(", ")}`);
  byId("usual").hidden = !usualClasses.length || state?.classes.length !== 0;
}

onState(() => {
  fill(byId("class-list"), state.classes, newClass, drawClass);
  drawUsual();
  if (isFirstState && state.classes.length < 2) {
    document.body.classList.add("starting");
    byId("new-class").focus();
  }
  if (state.labelled) document.body.classList.remove("starting");
  isFirstState = false;
});

server.addEventListener("about", ({ detail }) => {
  usualClasses = detail.classes;
  drawUsual();
});

byId("usual").onclick = () => change("add-classes", { names: usualClasses });

byId("adding").onsubmit = async (event) => {
  event.preventDefault();
  const input = byId("new-class");
  const name = input.value.trim();
  input.value = "";
  if (!name) input.blur();
  else if (!(await change("add-classes", { names: [name] }))) input.value ||= name;
};
