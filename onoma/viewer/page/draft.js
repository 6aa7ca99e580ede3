// A span that is being drawn, by keyboard or by mouse. `original` is the entity that it will replace.

import { offsetAt, overlap, units } from "./spans.js";

export class Draft {
  byCharacter = false;

  constructor(sentence, { start, end }, original) {
    Object.assign(this, { sentence, start, end, original });
  }

  /** On the first word after a span, or else the first of all. Null in a sentence without words. */
  static after(sentence, span) {
    const words = units(sentence, "word");
    const word = words.find((word) => word.start >= (span?.end ?? 0)) ?? words[0];
    return word ? new Draft(sentence, word) : null;
  }

  /** What the mouse has selected in a sentence's element, as whole characters without space around them. */
  static selected(sentence, element) {
    const selection = getSelection();
    if (selection.isCollapsed || !selection.containsNode(element, true)) return null;
    const range = selection.getRangeAt(0);
    const offsetOf = (node, offset) => {
      const before = new Range();
      before.selectNodeContents(element);
      before.setEnd(node, offset);
      return offsetAt(sentence, before.toString().length);
    };
    const span = {
      start: offsetOf(range.startContainer, range.startOffset),
      end: offsetOf(range.endContainer, range.endOffset),
    };
    const characters = units(sentence, "grapheme").filter((unit) => overlap(unit, span));
    return characters.length
      ? new Draft(sentence, { start: characters[0].start, end: characters.at(-1).end })
      : null;
  }

  /** A new span jumps to the next word; one that is being resized keeps its end. */
  moveStart(step) {
    const unit = this.#neighbour("start", step);
    if (!unit || (this.original && unit.start >= this.end)) return;
    this.start = unit.start;
    if (!this.original) this.end = unit.end;
  }

  moveEnd(step) {
    const unit = this.#neighbour("end", step);
    if (unit?.end > this.start) this.end = unit.end;
  }

  #neighbour(edge, step) {
    const all = units(this.sentence, this.byCharacter ? "grapheme" : "word");
    return step > 0
      ? all.find((unit) => unit[edge] > this[edge])
      : all.findLast((unit) => unit[edge] < this[edge]);
  }
}
