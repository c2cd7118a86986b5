// Outlines, names, arrows and the plan, drawn flat over a view whose projection is given.

import { byId, element, figure, setText } from "./dom.js";

const ARROW_COLORS = ["#d7263d", "#1b66c9", "#8a2be2", "#00808a"];
const HEAD_PX = 12;
const GAP_PX = 3;
const NAME_WEIGHT = 4; // To hide another name is this much worse than to hide an object.
const NEAREST_M = 0.02;

/** The pixels of those points that are in front of the camera, in a picture of the size [width, height]. */
export function project(points, projection, [width, height]) {
  return points
    .map(([x, y, z]) => projection.transformPoint({ x, y, z }))
    .filter(({ w }) => w > NEAREST_M)
    .map(({ x, y, w }) => [((1 + x / w) * width) / 2, ((1 - y / w) * height) / 2]);
}

export class Marks {
  #drawing = byId("drawing");
  #buttons = new Map();
  #projections = new Map();

  constructor(onClick) {
    this.onClick = onClick;
    // The outlines are made anew with each frame, so a press and its release seldom meet the same one.
    this.#drawing.onpointerdown = (event) => {
      const id = Number(event.target.dataset.id);
      if (id) onClick(id, this.#spotOf(event, id));
    };
  }

  /** Where a press fell, from -1 to 1 each way, with the projection that its object was drawn by. */
  #spotOf({ clientX, clientY }, id) {
    const { left, top, width, height } = this.#drawing.getBoundingClientRect();
    const at = [(2 * (clientX - left)) / width - 1, 1 - (2 * (clientY - top)) / height];
    return { at, projection: [...this.#projections.get(id).toFloat64Array()] };
  }

  draw({ objects, plan, clicked, projection, poses }) {
    const size = [byId("screen").clientWidth, byId("screen").clientHeight];
    const seen = [];
    for (const [id, object] of objects) {
      const placed = projection.multiply(new DOMMatrix(poses[id]));
      this.#projections.set(id, placed);
      const pixelsOf = (points) => project(points, placed, size);
      const outline = convexHull(pixelsOf(object.hull));
      const box = boxOf(outline);
      const isInView = box.right > 0 && box.bottom > 0 && box.left < size[0] && box.top < size[1];
      if (isInView) seen.push({ id, ...object, outline, box, pixelsOf });
    }
    // Large ones first, so that an apple in a bowl can be clicked.
    seen.sort((a, b) => b.box.area - a.box.area);
    const outlines = seen.map(({ id, outline }) =>
      figure("polygon", {
        points: outline,
        class: clicked.includes(id) ? "outline chosen" : "outline",
        "data-id": id,
      }),
    );
    const planned = plan ? planFigures(plan, (points) => project(points, projection, size)) : [];
    this.#drawing.replaceChildren(...outlines, ...planned, ...seen.flatMap(arrowFigures));
    this.#placeNames(seen, clicked, size);
  }

  /** The buttons outlast a frame, so that they keep the keyboard's focus. */
  #placeNames(seen, clicked, size) {
    for (const [id, button] of this.#buttons) {
      if (seen.some((object) => object.id === id)) continue;
      button.remove();
      this.#buttons.delete(id);
    }
    const marks = [...this.#drawing.querySelectorAll(".ghost, .arrow, .phrase")].map((mark) =>
      mark.getBBox(),
    );
    const others = [
      ...seen.map(({ box }) => box),
      ...marks.map(({ x, y, width, height }) => ({ left: x, right: x + width, top: y, bottom: y + height })),
    ];
    const taken = [];
    for (const { id, name, box } of seen.toSorted((a, b) => a.id - b.id)) {
      const button = this.#buttons.get(id) ?? this.#newButton(id);
      setText(button.firstChild, name);
      button.ariaPressed = clicked.includes(id);
      const places = placesBeside(box, [button.offsetWidth, button.offsetHeight], size);
      const hides = places.map((place) => covered(place, others) + NAME_WEIGHT * covered(place, taken));
      const place = places[hides.indexOf(Math.min(...hides))];
      taken.push(place);
      Object.assign(button.style, { left: `${place.left}px`, top: `${place.top}px` });
    }
  }

  #newButton(id) {
    const properties = { type: "button", onclick: () => this.onClick(id) };
    const button = element("button", properties, element("span"), " ", element("small", {}, String(id)));
    this.#buttons.set(id, button);
    byId("names").append(button);
    return button;
  }
}

function planFigures(plan, pixelsOf) {
  const path = pixelsOf(plan.path);
  return [
    figure("polygon", { class: "ghost", points: convexHull(pixelsOf(plan.ghost)) }),
    figure("polyline", { class: "path", points: path }),
    ...path.slice(-1).map(([cx, cy]) => figure("circle", { class: "path-end", cx, cy, r: 6 })),
  ];
}

function arrowFigures({ arrows, center, pixelsOf }) {
  return arrows.flatMap(({ phrase, tips }, index) => {
    const color = ARROW_COLORS[index % ARROW_COLORS.length];
    const shafts = tips.map((tip) => pixelsOf([center, tip])).filter((ends) => ends.length === 2);
    return shafts.flatMap(([tail, tip], number) => {
      const heading = Math.atan2(tip[1] - tail[1], tip[0] - tail[0]);
      const past = (px, turn = 0) => [
        tip[0] + px * Math.cos(heading + turn),
        tip[1] + px * Math.sin(heading + turn),
      ];
      const d = `M${tail} L${tip} M${past(-HEAD_PX, 0.5)} L${tip} L${past(-HEAD_PX, -0.5)}`;
      const [x, y] = past(HEAD_PX + 3.5 * phrase.length * Math.abs(Math.cos(heading)));
      const label = number ? [] : [figure("text", { class: "phrase", x, y: y + 4, color }, phrase)];
      return [figure("path", { class: "arrow", d, color }), ...label];
    });
  });
}

/** The convex outline of some pixels, by the monotone chain. */
function convexHull(pixels) {
  const turn = ([ax, ay], [bx, by], [cx, cy]) => (bx - ax) * (cy - ay) - (by - ay) * (cx - ax);
  const half = (ordered) => {
    const chain = [];
    for (const pixel of ordered) {
      while (chain.length > 1 && turn(chain.at(-2), chain.at(-1), pixel) <= 0) chain.pop();
      chain.push(pixel);
    }
    return chain.slice(0, -1);
  };
  const sorted = pixels.toSorted((a, b) => a[0] - b[0] || a[1] - b[1]);
  return [...half(sorted), ...half(sorted.toReversed())];
}

function boxOf(pixels) {
  const [xs, ys] = [pixels.map(([x]) => x), pixels.map(([, y]) => y)];
  const [left, right, top, bottom] = [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)];
  return { left, right, top, bottom, area: (right - left) * (bottom - top) };
}

/** Where a name of some size may stand by a box: below, above, left or right, and always inside the picture. */
function placesBeside({ left, right, top, bottom }, [wide, high], [width, height]) {
  const [across, down] = [(left + right - wide) / 2, (top + bottom - high) / 2];
  const corners = [
    [across, bottom + GAP_PX],
    [across, top - high - GAP_PX],
    [left - wide - GAP_PX, down],
    [right + GAP_PX, down],
  ];
  return corners
    .map(([x, y]) => [clamp(x, 0, width - wide), clamp(y, 0, height - high)])
    .map(([x, y]) => ({ left: x, right: x + wide, top: y, bottom: y + high }));
}

/** The area of some boxes that lies under one. */
function covered(box, others) {
  const shared = (other, low, high) =>
    Math.max(0, Math.min(box[high], other[high]) - Math.max(box[low], other[low]));
  return others.reduce(
    (sum, other) => sum + shared(other, "left", "right") * shared(other, "top", "bottom"),
    0,
  );
}

function clamp(value, least, most) {
  return Math.max(least, Math.min(value, most));
}
