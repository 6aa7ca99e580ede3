// A review in progress: the queue, the sentence in hand, and what can be done to it.

import { api } from "./api.js";
import { toast } from "./dom.js";
import { Draft } from "./draft.js";
import { withRejected } from "./highlight.js";
import { pickLabel } from "./label-picker.js";
import { doubt } from "./run.js";
import { inReadingOrder, sameSpan } from "./spans.js";

const MOST_SUGGESTIONS = 5;
const LEAST_SUPPORT = 0.1;

export class Reviewer {
  queue = [];
  at = 0;
  chosen = 0;
  draft = null;
  #proposed = [];

  constructor(run) {
    this.run = run;
    this.labels = run.about.labels;
  }

  get sentence() {
    return this.queue[this.at];
  }

  /** The sentence's entities and rejected spans, and then those that the agents nearly marked. */
  get spans() {
    const marked = withRejected(this.sentence).toSorted(inReadingOrder);
    const isNew = (span) => !marked.some((other) => sameSpan(span, other));
    return [...marked, ...this.#proposed.filter(isNew).map((span) => ({ ...span, kind: "suggested" }))];
  }

  get span() {
    return this.spans[this.chosen];
  }

  /** Sentences that failed come first: nothing is known of them. */
  async order(byDoubt) {
    const ranked = this.run.sentences.map((sentence) => [
      sentence,
      sentence.status !== "ok",
      doubt(sentence),
    ]);
    if (byDoubt) ranked.sort((one, other) => other[1] - one[1] || other[2] - one[2]);
    this.queue = ranked.map(([sentence]) => sentence);
    await this.goTo(this.queue.findIndex((sentence) => !sentence.settled));
  }

  async goTo(index) {
    this.at = Math.max(0, Math.min(index, this.queue.length - 1));
    [this.chosen, this.draft, this.#proposed] = [0, null, []];
    const missed = (await api.traces(this.sentence)).flatMap((trace) => trace.near_misses);
    const likely = missed
      .filter((span) => span.score >= LEAST_SUPPORT)
      .sort((one, other) => other.score - one.score);
    this.#proposed = [...this.sentence.disputed, ...likely.slice(0, MOST_SUGGESTIONS)].filter((span) =>
      this.labels.some((label) => label.name === span.label),
    );
  }

  choose(step) {
    const total = this.spans.length;
    if (total) this.chosen = (this.chosen + step + total) % total;
  }

  async accept() {
    if (!this.span) return;
    await this.#save(this.span.kind ? "add" : "accept", null, this.span);
    this.#advance(1);
  }

  async reject() {
    if (!this.span) return;
    const listed = this.spans.length;
    if (!this.span.kind) await this.#save("reject", this.span, null);
    // A span that the person had added leaves the list, and the next one takes its place.
    this.#advance(this.spans.length < listed ? 0 : 1);
  }

  /** Labels the draft, or else the chosen span. Without a name, asks for one. */
  async label(name) {
    const span = this.draft ?? this.span;
    const label = span && (name ?? (await pickLabel(this.labels)));
    if (!label) return;
    const original = this.draft ? this.draft.original : span;
    const replaced = original && !original.kind ? original : null;
    const action = !replaced ? "add" : this.draft ? "resize" : "relabel";
    await this.#save(action, replaced, { start: span.start, end: span.end, label });
  }

  startAdding() {
    this.draft = Draft.after(this.sentence, this.span);
  }

  startResizing() {
    if (this.span) this.draft = new Draft(this.sentence, this.span, this.span);
  }

  async settle() {
    await this.#save("settle", null, null);
    const isOpen = (sentence) => !sentence.settled;
    const later = this.queue.findIndex((sentence, index) => index > this.at && isOpen(sentence));
    const next = later >= 0 ? later : this.queue.findIndex(isOpen);
    if (next >= 0) await this.goTo(next);
    else toast("Every sentence is settled.");
  }

  async undo() {
    const part = await api.undo();
    toast(`Undone: ${part.undone}`);
    await this.goTo(this.queue.indexOf(this.run.takeReview(part)));
  }

  #advance(step) {
    this.chosen = Math.max(0, Math.min(this.chosen + step, this.spans.length - 1));
  }

  /** The page changes only once the server has the decision on disk. */
  async #save(action, remove, put) {
    const { documentNumber, start, end } = this.sentence;
    const mark = (span) => span && [span.start, span.end, span.label];
    const edit = {
      action,
      document: documentNumber,
      sentence: [start, end],
      remove: mark(remove),
      put: mark(put),
    };
    this.run.takeReview(await api.review(edit));
    this.draft = null;
    if (put) this.chosen = this.spans.findIndex((span) => sameSpan(span, put));
  }
}
