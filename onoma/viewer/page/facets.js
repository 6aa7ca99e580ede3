// The controls of a side bar.

import { h } from "./dom.js";
import { number, score } from "./format.js";

export class Tally extends Map {
  add(key) {
    this.set(key, (this.get(key) ?? 0) + 1);
  }
}

/** Check boxes with counts. `chosen` is changed in place. */
export function choices(title, counts, chosen, onchange, draw = (name) => name) {
  const toggle = (name) => (event) => {
    if (event.target.checked) chosen.push(name);
    else chosen.splice(chosen.indexOf(name), 1);
    onchange();
  };
  const choice = ([name, total]) =>
    h(
      total ? "label.choice" : "label.choice.unused",
      h("input", { type: "checkbox", value: name, checked: chosen.includes(name), onchange: toggle(name) }),
      h("span.name", draw(name)),
      h("span.count", number(total)),
    );
  return h("fieldset", h("legend", title), [...counts].map(choice));
}

/** A histogram of the scores, over sliders for `range.low` and `range.high`. */
export function scoreRange(bins, range, onchange) {
  const tallest = Math.max(1, ...bins);
  const bars = bins.map((total) => h("span", { "--share": total / tallest, title: number(total) }));
  const shown = h("output");

  function draw() {
    shown.textContent = `${score(range.low)} to ${score(range.high)}`;
    bars.forEach((bar, index) =>
      bar.classList.toggle(
        "outside",
        (index + 1) / bins.length <= range.low || index / bins.length > range.high,
      ),
    );
  }

  function slider(end, name, limit) {
    const oninput = ({ target }) => {
      target.value = range[end] = limit(target.valueAsNumber);
      draw();
      onchange();
    };
    return h("input", {
      type: "range",
      min: 0,
      max: 1,
      step: 0.01,
      value: range[end],
      "aria-label": name,
      oninput,
    });
  }

  draw();
  return h(
    "fieldset",
    h("legend", "Score", shown),
    h("div.histogram", { "aria-hidden": "true" }, bars),
    h(
      "div.range",
      slider("low", "Lowest score", (value) => Math.min(value, range.high)),
      slider("high", "Highest score", (value) => Math.max(value, range.low)),
    ),
  );
}

export const searchBox = (value, onsearch) =>
  h("input.search", {
    type: "search",
    value,
    placeholder: "Search the text, or give an id   ( / )",
    "aria-label": "Search",
    dir: "auto",
    oninput: ({ target }) => onsearch(target.value.trim()),
  });
