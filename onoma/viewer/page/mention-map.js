// The map of a discovery's mentions. Each type has a colour, a shape and its name on the map.

import { svg } from "./dom.js";

const [WIDTH, HEIGHT, MARGIN] = [720, 640, 36];
const SHAPES = [
  "m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
  "m-3.5-3.5h7v7h-7z",
  "m0-4.8l4.5 8h-9z",
  "m0-5l5 5l-5 5l-5-5z",
];
const [NAME_HEIGHT, LETTER_WIDTH] = [18, 7.5];

/** `typeOf` gives a mention's type as it now is, or nothing if that was dropped. */
export function mentionMap(mentions, typeOf, chosen, onpick) {
  const [toX, toY] = [scale(mentions, "x", WIDTH), scale(mentions, "y", HEIGHT)];
  const points = mentions.map((mention) => ({ mention, x: toX(mention.x), y: toY(mention.y) }));
  const groups = [...Map.groupBy(points, (point) => typeOf(point.mention))];
  const look = (type) => ({
    "--hue": type?.hue,
    class: !type ? "dropped" : chosen.size && !chosen.has(type) ? "faint" : null,
  });
  const dot =
    (type) =>
    ({ mention, x, y }) =>
      svg(
        "path",
        { d: `M${x} ${y}${SHAPES[(type?.shape ?? 0) % SHAPES.length]}`, onclick: () => onpick(mention) },
        svg("title", `${mention.text} · ${type?.name ?? "dropped"}`),
      );
  return svg(
    "svg",
    { class: "map", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": "Map of the mentions" },
    groups.map(([type, members]) => svg("g", look(type), members.map(dot(type)))),
    names(groups).map(({ type, x, y }) => svg("text", { x, y, ...look(type) }, type.name)),
  );
}

function scale(mentions, axis, size) {
  const values = mentions.map((mention) => mention[axis]);
  const [low, high] = [Math.min(...values), Math.max(...values)];
  return (value) =>
    Math.round(MARGIN + (high > low ? (value - low) / (high - low) : 0.5) * (size - 2 * MARGIN));
}

/** Each name stands over its type's most central mention, moved down until it covers no other name. */
function names(groups) {
  const placed = [];
  for (const [type, members] of groups.filter(([type]) => type)) {
    const median = (axis) => members.map((point) => point[axis]).sort((a, b) => a - b)[members.length >> 1];
    const [middleX, middleY] = [median("x"), median("y")];
    const distance = (point) => Math.hypot(point.x - middleX, point.y - middleY);
    const central = members.reduce((best, point) => (distance(point) < distance(best) ? point : best));
    const reach = (type.name.length * LETTER_WIDTH) / 2;
    const name = { type, reach, x: Math.max(reach, Math.min(central.x, WIDTH - reach)), y: central.y - 10 };
    const covers = (other) =>
      Math.abs(other.y - name.y) < NAME_HEIGHT && Math.abs(other.x - name.x) < other.reach + reach;
    while (placed.some(covers)) name.y += NAME_HEIGHT;
    placed.push(name);
  }
  return placed;
}
