// The run as a list of sentences, each with what the agents, the review, the gold and the other run say.

import { codePoints, inReadingOrder, overlap } from "./spans.js";

const NONE = Object.freeze([]);

export class Run {
  constructor({ packed, ...payload }) {
    Object.assign(this, payload);
    this.documents = unpacked(packed, payload.about.labels);
    this.sentences = [];
    this.firstSentence = [];
    this.documents.forEach((document, number) => this.#add(document, number, packed.cuts[number]));
    this.firstSentence.push(this.sentences.length);
    payload.review.documents.forEach((part) => this.takeReview(part));
  }

  sentencesOf(documentNumber) {
    return this.sentences.slice(this.firstSentence[documentNumber], this.firstSentence[documentNumber + 1]);
  }

  /** Takes the server's word on a part of a document, and returns that part's first sentence. */
  takeReview(part) {
    const all = this.sentencesOf(part.document);
    const touched = all.length === 1 ? all : all.filter((sentence) => overlap(sentence, part));
    const entities = shared(touched, part.entities);
    const decided = shared(touched, part.decided);
    touched.forEach((sentence, index) => {
      const elsewhere = sentence.entities.filter((entity) => !overlap(entity, part));
      sentence.entities = [...elsewhere, ...entities[index]].sort(inReadingOrder);
      sentence.edited = decided[index].length > 0;
      sentence.settled = decided[index].some(
        (d) => d.settled && d.start <= sentence.start && sentence.end <= d.end,
      );
    });
    return touched[0] ?? all[0];
  }

  /** Without `documents`, it only says what the `problem` is. */
  takeGold({ documents, problem, ...gold }) {
    Object.assign(this, { gold: documents && gold, goldProblem: problem });
    documents?.forEach((wanted, number) => {
      if (!wanted) return;
      const sentences = this.sentencesOf(number);
      const [entities, errors] = [shared(sentences, wanted.entities), shared(sentences, wanted.errors)];
      sentences.forEach((sentence, index) => {
        sentence.gold = entities[index];
        sentence.errors = errors[index];
      });
    });
  }

  /** Until the traces have been read, each sentence has its document's status. */
  takeDoubts(doubts) {
    const numbers = new Map(this.documents.map((document, number) => [document.id, number]));
    const traced = new Set();
    for (const [id, start, missed, status, reason] of doubts) {
      const number = numbers.get(id);
      if (number === undefined) continue;
      const last = this.firstSentence[number + 1] - 1;
      const sentence =
        this.sentences[firstEndingAfter(this.sentences, start, this.firstSentence[number], last)];
      sentence.missed += missed;
      if (!traced.has(sentence) || status !== "ok") Object.assign(sentence, { status, reason });
      traced.add(sentence);
    }
  }

  #add(document, documentNumber, cuts) {
    const text = codePoints(document.text);
    const spans = cuts?.length ? joined(cuts, document.entities) : [{ start: 0, end: text.length }];
    const other = this.other?.documents[documentNumber];
    const predicted = shared(spans, document.entities);
    const disputed =
      Array.isArray(document.disputed) &&
      shared(
        spans,
        document.disputed.filter((d) => d?.label),
      );
    const theirs = other && shared(spans, other.entities);
    this.firstSentence.push(this.sentences.length);
    spans.forEach(({ start, end }, index) =>
      this.sentences.push({
        document,
        documentNumber,
        place: spans.length > 1 ? index + 1 : 0,
        start,
        end,
        text: text.slice(start, end),
        status: document.status,
        reason: document.reason,
        predicted: predicted[index],
        entities: predicted[index],
        disputed: disputed ? disputed[index] : NONE,
        missed: 0,
        edited: false,
        settled: false,
        gold: null,
        errors: NONE,
        other: other ? theirs[index] : null,
      }),
    );
  }
}

/** How many of the agents' decisions on a sentence are expected to be wrong. */
export const doubt = (sentence) =>
  sentence.predicted.reduce(
    (sum, entity) => sum + 1 - entity.score,
    sentence.missed + sentence.disputed.length / 2,
  );

function unpacked({ ids, texts, counts, starts, ends, labels, scores, rare }, known) {
  let at = 0;
  return ids.map((id, number) => {
    const entities = [];
    for (const last = at + counts[number]; at < last; at++) {
      entities.push({ start: starts[at], end: ends[at], label: known[labels[at]].name, score: scores[at] });
    }
    return Object.assign({ id, text: texts[number], entities, status: "ok" }, rare[number]);
  });
}

/** Disjoint sentences, with each entity whole in one of them. */
function joined(cuts, entities) {
  const spans = [];
  const all = [...cuts.map(([start, end]) => ({ start, end })), ...entities].sort(inReadingOrder);
  for (const { start, end } of all) {
    const last = spans.at(-1);
    if (last && start < last.end) last.end = Math.max(last.end, end);
    else spans.push({ start, end });
  }
  return spans;
}

/** For each sentence, the items that start in it. */
function shared(sentences, items) {
  if (sentences.length === 1) return [items];
  const lists = sentences.map(() => []);
  for (const item of items)
    lists[firstEndingAfter(sentences, item.start, 0, sentences.length - 1)]?.push(item);
  return lists;
}

function firstEndingAfter(sentences, offset, low, high) {
  while (low < high) {
    const middle = (low + high) >> 1;
    if (sentences[middle].end > offset) high = middle;
    else low = middle + 1;
  }
  return low;
}
