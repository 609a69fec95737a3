// The camera: a button that turns it on and off, and a card with its live labels.

import { Card } from "./card.js";
import { announce, complain, make, pause, write } from "./dom.js";
import { predict } from "./server.js";

const STALE_MILLISECONDS = 2500;
const STEADY_MILLISECONDS = 700; // A label is announced once it has lasted this long.

const PROBLEMS = {
  NotAllowedError: "Allow this page to use it in the browser's settings.",
  NotFoundError: "The browser found none.",
  NotReadableError: "Another program may be using it.",
};

function steadyAnnouncer(signal) {
  let latest, announced, timer;
  return (text) => {
    if (text === latest) return;
    latest = text;
    clearTimeout(timer);
    timer = setTimeout(() => {
      if (!signal.aborted && text !== announced) announce(`Camera: ${(announced = text)}`);
    }, STEADY_MILLISECONDS);
  };
}

export class Camera extends EventTarget {
  #running = null; // Set from the press that starts it, which may be long before the user allows it.
  #video = null;

  // `options` gives the query for the next frame. "change" is sent when the picture starts or ends.
  constructor(button, holder, options) {
    super();
    Object.assign(this, { button, holder, options });
    button.onclick = () => (this.#running ? this.stop() : this.#start());
  }

  get isOn() {
    return this.#video !== null;
  }

  stop() {
    this.#running?.abort();
  }

  frame() {
    const canvas = new OffscreenCanvas(this.#video.videoWidth, this.#video.videoHeight);
    canvas.getContext("2d").drawImage(this.#video, 0, 0);
    return canvas.convertToBlob({ type: "image/jpeg", quality: 0.9 });
  }

  async #start() {
    const { signal } = (this.#running = new AbortController());
    const video = make("video", { muted: true, playsInline: true });
    const card = new Card("Camera", video);
    const release = () => video.srcObject?.getTracks().forEach((track) => track.stop());
    const fail = (reason) => {
      if (signal.aborted) return release();
      complain(`The camera is off. ${reason}`);
      this.stop();
    };
    signal.onabort = () => {
      release();
      this.#running = this.#video = null;
      write(this.button, "Start camera");
      card.element.remove();
      this.dispatchEvent(new Event("change"));
    };
    write(this.button, "Stop camera");
    complain();
    card.element.classList.add("live");
    card.say("Waiting for the camera. Allow it if the browser asks.", "waiting");
    announce(card.spoken);
    this.holder.replaceChildren(card.element);
    try {
      video.srcObject = await navigator.mediaDevices.getUserMedia({ video: { width: 960, facingMode: "user" } });
      signal.throwIfAborted();
      video.srcObject.getVideoTracks()[0].onended = () => fail("It was disconnected.");
      await video.play();
      this.#video = video;
      this.dispatchEvent(new Event("change"));
      await this.#watch(card, signal);
    } catch (error) {
      fail(PROBLEMS[error.name] ?? error.message);
    }
  }

  // The next frame is sent when the last is answered, so that a slow computer skips frames and never lags.
  async #watch(card, signal) {
    const camera = crypto.randomUUID();
    const video = this.#video;
    const tell = steadyAnnouncer(signal);
    const withoutLabels = (reason) => {
      card.show({ width: video.videoWidth, height: video.videoHeight, rows: [] });
      card.say(reason, "paused");
      tell(reason);
    };
    withoutLabels("Looking…");
    while (!signal.aborted) {
      let stale = false;
      const timer = setTimeout(() => {
        stale = true;
        withoutLabels("No labels: the server is not answering.");
      }, STALE_MILLISECONDS);
      try {
        const query = { ...this.options(), camera, time: performance.now() / 1000 };
        const answer = await predict(await this.frame(), query, signal).finally(() => clearTimeout(timer));
        if (!stale) card.show(answer);
        tell(card.spoken);
      } catch (error) {
        if (signal.aborted) return;
        withoutLabels(`No labels. ${error.message}`);
        await pause(1000);
      }
      await new Promise(requestAnimationFrame); // A hidden tab waits here, and sends nothing.
    }
  }
}
