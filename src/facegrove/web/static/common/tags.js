// Puts each face's tag inside the picture, where it hides no other tag and, if it can, no face.

const GAP = 3;

const overlap = (a, b) => a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
const within = (value, most) => Math.max(0, Math.min(value, most));

// Below the box, above it, and inside it. Each further ring lies one tag further out.
function* places(box, { width, height }, rings) {
  const centred = box.x + (box.width - width) / 2;
  for (let ring = 0; ring < rings; ring++) {
    const below = box.y + box.height + GAP + ring * (height + 1);
    const above = box.y - height - GAP - ring * (height + 1);
    for (const y of [below, above, box.y + box.height - height - GAP]) {
      for (const x of [centred, centred + ring * (width + 1), centred - ring * (width + 1)]) yield { x, y };
    }
  }
}

// False if a tag found no place that is clear of the other tags and faces.
function tryPlacing(stage, tags, boxes, rings) {
  const taken = [];
  let allClear = true;
  tags.forEach((tag, index) => {
    const { width, height } = tag.getBoundingClientRect();
    const spots = [...places(boxes[index], { width, height }, rings)].map(({ x, y }) => {
      return { x: within(x, stage.width - width), y: within(y, stage.height - height), width, height };
    });
    const free = spots.filter((spot) => !taken.some((other) => overlap(spot, other)));
    const clear = free.slice(0, 9).find((spot) => boxes.every((box, other) => other === index || !overlap(spot, box)));
    const spot = clear ?? free[0] ?? spots[0];
    allClear &&= Boolean(clear);
    taken.push(spot);
    tag.style.translate = `${spot.x}px ${spot.y}px`;
  });
  return allClear;
}

// Where whole tags do not fit, they keep only the numbers, which lead to the labels beside the picture.
export function placeTags(layer, boxElements) {
  const stage = layer.getBoundingClientRect();
  const boxes = [...boxElements].map((element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return { x: x - stage.x, y: y - stage.y, width, height };
  });
  layer.classList.remove("numbers");
  if (tryPlacing(stage, [...layer.children], boxes, 1)) return;
  layer.classList.add("numbers");
  tryPlacing(stage, [...layer.children], boxes, 6);
}
