// Lists of sentences, drawn as far as the reader scrolls.

import { fill, h } from "./dom.js";

const ROWS_AT_ONCE = 30;

export function rowList(drawRow, whenEmpty) {
  const [rows, end] = [h("div"), h("div.list-end")];
  const element = h("div.list", { tabindex: -1 }, rows, end);
  let items = [];

  function extend() {
    const drawn = rows.childElementCount;
    rows.append(...items.slice(drawn, drawn + ROWS_AT_ONCE).map(drawRow));
    // Observing anew reports again if the end is still in sight.
    observer.disconnect();
    if (rows.childElementCount < items.length) observer.observe(end);
  }

  const options = { root: element, rootMargin: "400px" };
  const observer = new IntersectionObserver((seen) => seen.at(-1).isIntersecting && extend(), options);

  function show(shown, { inPlace = false } = {}) {
    const scrolled = inPlace ? element.scrollTop : 0;
    items = shown;
    fill(rows, items.slice(0, inPlace ? rows.childElementCount : 0).map(drawRow));
    fill(end, !items.length && h("p.empty", whenEmpty));
    extend();
    element.scrollTop = scrolled;
  }

  return { element, show };
}

export const placeOf = (sentence) => sentence.document.id + (sentence.place ? ` · ${sentence.place}` : "");

export function statusBadge({ status, reason }) {
  if (status === "ok") return null;
  return h(`p.problem`, h("b", status === "failed" ? "✕ Failed" : "! Partial"), " ", reason ?? "");
}

export const reviewBadge = ({ settled, edited }) =>
  settled ? h("span.badge.good", "✓ settled") : edited && h("span.badge", "✎ edited");

/** The narrow first column of a row. */
export const gutter = (sentence, onclick, ...more) =>
  h(
    "div.gutter",
    h(
      "button.link",
      { onclick, title: `${placeOf(sentence)}: how the agents read this sentence` },
      h("span.id", h("bdi", sentence.document.id)),
      sentence.place > 0 && h("b", sentence.place),
    ),
    more,
  );
