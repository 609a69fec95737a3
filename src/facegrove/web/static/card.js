// One picture with its boxes, explanations and bars. Names are users' text, so they are only ever set as text.

const copyOf = (id) => document.getElementById(id).content.firstElementChild.cloneNode(true);

// Elements are reused from frame to frame, so that the camera's card does not flicker.
function fill(parent, template, items, draw) {
  while (parent.children.length > items.length) parent.lastElementChild.remove();
  while (parent.children.length < items.length) parent.append(copyOf(template));
  items.forEach((item, index) => draw(parent.children[index], item));
}

function place(element, { x, y, width, height }, picture) {
  Object.assign(element.style, {
    left: `${(100 * x) / picture.width}%`,
    top: `${(100 * y) / picture.height}%`,
    width: `${(100 * width) / picture.width}%`,
    height: `${(100 * height) / picture.height}%`,
  });
}

function name(element, row) {
  element.querySelector(".number").textContent = row.face + 1;
  element.querySelector(".label").textContent = row.label;
}

function drawBars(list, row) {
  const columns = Object.entries(row).filter(([column]) => column.startsWith("p_"));
  fill(list, "bar", columns, (bar, [column, probability]) => {
    bar.classList.toggle("chosen", column === `p_${row.label}`);
    bar.querySelector("dt").textContent = column.slice("p_".length);
    bar.querySelector("i").style.width = `${100 * probability}%`;
    bar.querySelector(".percent").textContent = `${Math.round(100 * probability)}%`;
  });
}

export class Card {
  element = copyOf("card");

  constructor(title, picture) {
    this.find("h2").textContent = title;
    this.find(".stage").prepend(picture);
    this.say("Looking…", "waiting");
  }

  find(selector) {
    return this.element.querySelector(selector);
  }

  say(summary, state) {
    this.find(".summary").textContent = summary;
    this.element.dataset.state = state;
  }

  show(answer) {
    const faces = answer.rows.filter((row) => row.status === "ok");
    this.say(["No face found", "1 face"][faces.length] ?? `${faces.length} faces`, "shown");
    this.find(".stage").style.setProperty("--aspect", answer.width / answer.height);
    fill(this.find(".tints"), "tint", answer.explanations ?? [], (image, { tint, square: { x, y, side, angle } }) => {
      // A square is given by its centre, counted from the centre of the first pixel.
      place(image, { x: x + 0.5 - side / 2, y: y + 0.5 - side / 2, width: side, height: side }, answer);
      image.style.rotate = `${angle}rad`;
      image.src = tint;
    });
    fill(this.find(".boxes"), "box", faces, (box, row) => {
      place(box, row, answer);
      box.classList.toggle("tag-above", row.y + row.height > 0.85 * answer.height && row.y > 0.15 * answer.height);
      name(box, row);
    });
    fill(this.find(".faces"), "face", faces, (face, row) => {
      name(face, row);
      drawBars(face.querySelector("dl"), row);
    });
  }
}
