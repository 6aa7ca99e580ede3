// A sentence with its spans marked, nested ones inside each other.

import { h } from "./dom.js";
import { score } from "./format.js";
import { hue } from "./labels.js";
import { codePoints, inReadingOrder, overlap, sameSpan } from "./spans.js";

const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufeff\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u;

/**
 * A span may have a `kind` (its class) and a `note`. Its tag is drawn by the style sheet, so the element's
 * text is the sentence's and nothing else: copying and selecting work on it.
 */
export function highlighted(sentence, spans, { onpick, found = [] } = {}) {
  const text = codePoints(sentence.text);
  const slice = (start, end) => text.slice(start - sentence.start, end - sentence.start);

  function plain(start, end) {
    const nodes = [];
    for (const match of found.filter((match) => match.start < end && start < match.end)) {
      const [from, to] = [Math.max(match.start, start), Math.min(match.end, end)];
      nodes.push(slice(start, from), h("span.found", slice(from, to)));
      start = to;
    }
    return [...nodes, slice(start, end)];
  }

  const waiting = spans
    .map((span) => ({ span, start: Math.max(span.start, sentence.start), end: span.end }))
    .sort(inReadingOrder);

  function nodesBetween(start, end) {
    const nodes = [];
    while (waiting.length && waiting[0].start < end) {
      const piece = waiting.shift();
      // A span that crosses the end of another goes on after it.
      const continues = piece.end > end && end < sentence.end;
      if (continues) {
        waiting.push({ ...piece, start: end });
        waiting.sort(inReadingOrder);
      }
      const stop = Math.min(piece.end, end);
      nodes.push(
        plain(start, piece.start),
        mark(piece.span, nodesBetween(piece.start, stop), !continues, onpick),
      );
      start = stop;
    }
    return [...nodes, plain(start, end)];
  }

  return h("p.sentence", { dir: "auto" }, nodesBetween(sentence.start, sentence.end));
}

/** The entities as the review leaves them, and struck through, those that it took out and did not replace. */
export function withRejected(sentence) {
  if (!sentence.edited) return sentence.entities;
  const isReplaced = (entity) => (kept) => (kept.accepted ? overlap : sameSpan)(kept, entity);
  const gone = sentence.predicted.filter((entity) => !sentence.entities.some(isReplaced(entity)));
  return [...sentence.entities, ...gone.map((entity) => ({ ...entity, kind: "rejected" }))];
}

function mark(span, children, tagged, onpick) {
  const verdict =
    span.kind === "rejected" ? "✕" : span.accepted ? "✓" : span.score != null && score(span.score);
  const pick = (event) => {
    if (event.type === "keydown" ? event.key !== "Enter" && event.key !== " " : !getSelection().isCollapsed)
      return;
    event.stopPropagation();
    event.preventDefault();
    onpick(span, event.currentTarget);
  };
  const words = h("span.words", children);
  const lastLetter = words.textContent.match(/\p{L}/gu)?.at(-1);
  return h(
    "mark",
    {
      class: [span.kind, span.current && "current"].filter(Boolean).join(" ") || null,
      "--hue": span.label && hue(span.label),
      "data-label": span.label,
      "data-ends": lastLetter && (RIGHT_TO_LEFT.test(lastLetter) ? "rtl" : "ltr"),
      ...(onpick && { role: "button", tabindex: 0, onclick: pick, onkeydown: pick }),
    },
    words,
    tagged && span.label && h("span.tag", { "data-label": span.label, "data-verdict": verdict }),
    tagged && span.note && h("span.note", { "data-note": span.note }),
  );
}
