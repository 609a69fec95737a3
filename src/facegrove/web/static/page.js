// The controls: photos and camera frames go to the server, and its answers to cards.

import { Card } from "./card.js";

const byId = (id) => document.getElementById(id);

async function predict(picture, options) {
  const response = await fetch(`predict?${new URLSearchParams(options)}`, { method: "POST", body: picture }).catch(() => {
    throw new Error("The picture could not be sent. Is facegrove serve still running?");
  });
  const answer = await response.json().catch(() => ({ detail: "The server failed. Its terminal says why." }));
  if (!response.ok) throw new Error(answer.detail);
  return answer;
}

// Photos go one at a time, so that a large batch leaves room for the camera.
let photoQueue = Promise.resolve();

function addPhotos(files) {
  const cards = [...files].map((file) => {
    const image = Object.assign(new Image(), { alt: file.name });
    const card = new Card(file.name, image);
    photoQueue = photoQueue.then(async () => {
      if (!card.element.isConnected) return;
      try {
        const answer = await predict(file, { explain: true, preview: true });
        image.src = answer.preview;
        card.show(answer);
      } catch (error) {
        card.say(error.message, "failed");
      }
      byId("announcement").textContent = `${file.name}: ${card.find(".summary").textContent}`;
    });
    return card.element;
  });
  byId("photos").prepend(...cards);
}

// Set from the press that starts the camera, which may be long before the user allows it.
let watching = null;

async function toggleCamera() {
  if (watching) return watching.abort();
  watching = new AbortController();
  const { signal } = watching;
  let stream;
  const release = () => stream?.getTracks().forEach((track) => track.stop());
  signal.onabort = () => {
    release();
    watching = null;
    byId("camera").textContent = "Start camera";
    byId("live").replaceChildren();
  };
  byId("camera").textContent = "Stop camera";
  byId("problem").textContent = "";
  try {
    stream = await navigator.mediaDevices.getUserMedia({ video: { width: 960, facingMode: "user" } });
    await watch(stream, signal);
  } catch (error) {
    if (signal.aborted) return release();
    byId("problem").textContent = `The camera is off. ${CAMERA_PROBLEMS[error.name] ?? error.message}`;
    watching.abort();
  }
}

const CAMERA_PROBLEMS = {
  NotAllowedError: "Allow this page to use it in the browser's settings.",
  NotFoundError: "The browser found none.",
  NotReadableError: "Another program may be using it.",
};

// The next frame is sent when the last is answered, so that a slow computer skips frames and never lags.
async function watch(stream, signal) {
  const video = Object.assign(document.createElement("video"), { srcObject: stream, muted: true, playsInline: true });
  const card = new Card("Camera", video);
  signal.throwIfAborted();
  byId("live").replaceChildren(card.element);
  await video.play();
  while (!signal.aborted) {
    if (!stream.active) throw new Error("It was disconnected.");
    const canvas = new OffscreenCanvas(video.videoWidth, video.videoHeight);
    canvas.getContext("2d").drawImage(video, 0, 0);
    const frame = await canvas.convertToBlob({ type: "image/jpeg", quality: 0.9 });
    card.show(await predict(frame, { explain: byId("explain").checked }));
    await new Promise(requestAnimationFrame); // A hidden tab waits here, and sends nothing.
  }
}

byId("choose").onclick = () => byId("files").click();
byId("camera").onclick = toggleCamera;
byId("files").onchange = ({ target }) => {
  addPhotos(target.files);
  target.value = ""; // Lets the same file be chosen again.
};
byId("clear").onclick = () => {
  byId("photos").replaceChildren();
  byId("choose").focus();
};
document.addEventListener("paste", (event) => addPhotos(event.clipboardData.files));
for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    event.preventDefault();
    document.body.classList.toggle("dragging", type === "dragover");
    if (type === "drop") addPhotos(event.dataTransfer.files);
  });
}
