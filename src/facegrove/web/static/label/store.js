// The server's state. Requests go one at a time, so that changes keep their order and no answer is out of date.

import { byId, complain, pause, write } from "../common/dom.js";
import { ServerAway, call } from "../common/server.js";

const SLOW_MILLISECONDS = 4000;

export let state = null;
const listeners = [];
let lastRequest = Promise.resolve();
let unsaved = 0;

export const onState = (listener) => listeners.push(listener);
export const route = (name, query = {}) => `labelling/${name}?${new URLSearchParams(query)}`;

export const post = (name, body = {}) =>
  call(route(name), { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) });

function inTurn(request) {
  const answered = lastRequest.then(async () => {
    const timer = setTimeout(() => write(byId("away"), "Waiting for the server…"), SLOW_MILLISECONDS);
    state = await request().finally(() => clearTimeout(timer));
    listeners.forEach((listener) => listener());
    return state;
  });
  lastRequest = answered.catch(() => {});
  return answered;
}

// Gives the new state, or null once the user has been told why nothing was saved.
export async function change(name, body) {
  unsaved++;
  try {
    const changed = await inTurn(() => post(name, body));
    complain();
    return changed;
  } catch (error) {
    complain(`Not saved. ${error instanceof ServerAway ? "It did not reach the server." : error.message}`);
    return null;
  } finally {
    unsaved--;
  }
}

export const allSaved = () => lastRequest;

// Follows the reading, the training and other tabs. `shown` gives the key of the face on the page.
export async function follow(shown) {
  let request = () => post("search");
  for (;;) {
    const trouble = await inTurn(request).then(
      ({ problem }) => problem,
      (error) => (error instanceof ServerAway ? "" : error.message),
    );
    write(byId("trouble"), trouble);
    request = () => call(route("state", { shown: shown() }));
    await pause(state?.is_reading && !state.waiting ? 150 : 700);
    await new Promise(requestAnimationFrame); // A hidden tab waits here.
  }
}

addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
