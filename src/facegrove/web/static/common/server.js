// Calls to the server, and the banner that shows while it is away.

import { byId, pause, write } from "./dom.js";

export class ServerAway extends Error {
  message = "The server does not answer. Is facegrove serve still running?";
}

// Says "about" when the server is first reached, and each time that it returns, perhaps with another model.
export const server = new EventTarget();
let searching = false;

export async function call(route, options) {
  const response = await fetch(route, options).catch((error) => {
    if (error.name === "AbortError") throw error;
    write(byId("away"), new ServerAway().message);
    findServer();
    throw new ServerAway();
  });
  write(byId("away"), "");
  const answer = await response.json().catch(() => null);
  if (response.ok && answer) return answer;
  throw new Error(typeof answer?.detail === "string" ? answer.detail : "The server failed. Its terminal says why.");
}

export const predict = (picture, options, signal) =>
  call(`predict?${new URLSearchParams(options)}`, { method: "POST", body: picture, signal });

export async function findServer() {
  if (searching) return;
  searching = true;
  let about;
  while (!(about = await call("about").catch(() => null))) await pause(1000);
  searching = false;
  server.dispatchEvent(new CustomEvent("about", { detail: about }));
  return about;
}
