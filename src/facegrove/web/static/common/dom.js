// Building the page. Names are users' text, so they are only ever set as text.

export const byId = (id) => document.getElementById(id);

// `kind` is a tag and its classes, as in "span.number".
export function make(kind, properties = {}, ...children) {
  const [tag, ...classes] = kind.split(".");
  const element = Object.assign(document.createElement(tag), properties);
  element.classList.add(...classes);
  element.append(...children);
  return element;
}

// Setting the same text again would drop a selection, and make a screen reader repeat it.
export function write(element, text) {
  if (element.textContent !== String(text)) element.textContent = text;
}

// Children are reused, so that they neither flicker nor lose the focus.
export function fill(parent, items, create, draw) {
  while (parent.children.length > items.length) parent.lastElementChild.remove();
  while (parent.children.length < items.length) parent.append(create());
  items.forEach((item, index) => draw(parent.children[index], item, index));
}

export function place(element, { x, y, width, height }, picture) {
  Object.assign(element.style, {
    left: `${(100 * x) / picture.width}%`,
    top: `${(100 * y) / picture.height}%`,
    width: `${(100 * width) / picture.width}%`,
    height: `${(100 * height) / picture.height}%`,
  });
}

export const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
export const percent = (share) => `${Math.round(100 * share)}%`;
export const announce = (text) => (byId("announcement").textContent = text);
export const complain = (text = "") => write(byId("problem"), text);
export const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));
