// The controls: photos and camera frames go to the server, and its answers to cards.

import { Camera } from "../common/camera.js";
import { Card } from "../common/card.js";
import { announce, byId, complain, counted, make, write } from "../common/dom.js";
import { ServerAway, findServer, predict, server } from "../common/server.js";
import { droppedPhotos } from "./drops.js";

let about;
const ready = findServer();
const suffixes = () => Object.values(about.formats).flat();
const isPicture = (name) => suffixes().some((suffix) => name.toLowerCase().endsWith(suffix));

server.addEventListener("about", ({ detail }) => {
  about = detail;
  write(byId("model"), about.model);
  document.querySelector("nav").hidden = !about.labelling;
  byId("explain").disabled = about.targets.length > 0; // Only a class can be explained.
  byId("files").accept = ["image/*", ...suffixes()].join();
});

// A browser reports these two as a failure of the network, for which the server would be blamed.
async function checkSendable(file) {
  await ready;
  if (file.size > about.max_bytes) throw new Error(`The file is larger than the limit of ${about.max_bytes / 1e6} MB.`);
  await file.slice(0, 1).arrayBuffer().catch(() => {
    throw new Error("The browser cannot open the file. It may have been moved or changed.");
  });
}

// Photos go one at a time, so that a large batch leaves room for the camera.
let photoQueue = Promise.resolve();

function labelPhoto(card, { name, file }) {
  card.find(".retry")?.remove();
  card.say("Looking…", "waiting");
  return (photoQueue = photoQueue.then(async () => {
    if (!card.element.isConnected) return;
    try {
      await checkSendable(file);
      const answer = await predict(file, { explain: !about.targets.length, preview: true });
      card.find(".stage > img").src = answer.preview;
      card.show(answer);
    } catch (error) {
      card.say(error instanceof ServerAway ? "It did not reach the server." : error.message, "failed");
      const onclick = () => labelPhoto(card, { name, file });
      if (error instanceof ServerAway) card.find(".heading").append(make("button.retry.small", { onclick }, "Try again"));
    }
    announce(`${name}: ${card.spoken}`);
  }));
}

async function addPhotos(photos) {
  if (!photos.length) return;
  const cards = photos.map(({ name }) => new Card(name, make("img", { alt: name })));
  byId("photos").prepend(...cards.map((card) => card.element));
  const [first] = cards.map((card, index) => labelPhoto(card, photos[index]));
  const reveal = () => cards[0].element.scrollIntoView({ block: "nearest" });
  reveal();
  await first;
  reveal(); // It has grown.
}

function addFiles(files) {
  if (files.length) complain();
  addPhotos([...files].map((file) => ({ name: file.name, file })));
}

async function addDropped(transfer) {
  if (!transfer.types.includes("Files")) {
    return complain("That is a link or text, and this page fetches nothing. Save the picture, then drop the file.");
  }
  try {
    const { photos, others } = await droppedPhotos(transfer, isPicture);
    const formats = `These formats work: ${Object.keys(about.formats).join(", ")}.`;
    if (!photos.length) complain(`The folder holds no photos. ${formats}`);
    else complain(others ? `Passed over ${counted(others, "file")} in the folder. ${formats}` : "");
    addPhotos(photos);
  } catch {
    complain("The browser cannot open what was dropped.");
  }
}

new Camera(byId("camera"), byId("live"), () => ({ explain: byId("explain").checked && !about?.targets.length }));
byId("choose").onclick = () => byId("files").click();
byId("files").onchange = ({ target }) => {
  addFiles(target.files);
  target.value = ""; // Lets the same file be chosen again.
};
byId("retry").onclick = () => document.querySelectorAll(".retry").forEach((button) => button.click());
byId("clear").onclick = () => {
  byId("photos").replaceChildren();
  byId("choose").focus();
};
document.addEventListener("paste", (event) => addFiles(event.clipboardData.files));
for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    event.preventDefault();
    document.body.classList.toggle("dragging", type === "dragover");
    if (type === "drop") addDropped(event.dataTransfer);
  });
}
