// A label's colour. Its name always stands beside it.

import { h } from "./dom.js";

const FIRST_HUES = [255, 55, 155, 320, 200, 15, 100, 290, 130, 350];
const hues = new Map();

export function hue(label) {
  if (!hues.has(label)) hues.set(label, FIRST_HUES[hues.size] ?? Math.round(hues.size * 137.5) % 360);
  return hues.get(label);
}

export const chip = (label, ...more) => h("span.chip", { "--hue": hue(label) }, h("bdi", label), ...more);
