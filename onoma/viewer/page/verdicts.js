// What one step of a trace says about one span, in a line each.

import { h, isObject } from "./dom.js";
import { score } from "./format.js";
import { chip } from "./labels.js";

/** The objects in a list of a trace. Other methods may put anything there. */
export const records = (value) => (Array.isArray(value) ? value.filter((item) => isObject(item)) : []);

export const isTally = (step) =>
  Array.isArray(step.votes) && step.voters >= 0 && step.votes.every((vote) => isObject(vote?.labels));

/** A vote and a candidate each give their offsets in their own way. Anything else goes by its text. */
export function isFocus(item, focus) {
  const start = item.labels ? item.start : item.span?.[0];
  return Boolean(focus) && item.text === focus.text && (start === undefined || start === focus.start);
}

export function verdicts(step, focus) {
  const line = (agent, ...words) => h("li", h("b", agent), h("span", words));
  const lines = [];
  if (isTally(step)) {
    const votes = Object.entries(step.votes.find((vote) => isFocus(vote, focus))?.labels ?? {});
    const total = votes.reduce((sum, [, count]) => sum + count, 0);
    const share = step.voters === 1 ? "marked it as " : `${total} of ${step.voters} samples marked it: `;
    const labels = votes.map(([label, count]) => chip(label, step.voters > 1 && h("span.figure", count)));
    lines.push(line(step.agent, total ? [share, labels] : "did not mark it"));
  }
  const dropped = records(step.samples).flatMap((sample) => records(sample.dropped));
  for (const reason of new Set(dropped.filter((d) => isFocus(d, focus)).map((d) => d.reason))) {
    lines.push(line(step.agent, `dropped a mention of it: ${reason}`));
  }
  const detected = records(step.mentions).find((mention) => isFocus(mention, focus));
  if (detected) lines.push(line(step.agent, `found it as ${detected.label}`));
  const candidate = records(step.candidates).find((found) => isFocus(found, focus));
  if (candidate?.detected) lines.push(line("detector", `found it as ${candidate.detected}`));
  if (candidate?.label && typeof candidate.score === "number") {
    const judged = chip(candidate.label, h("span.figure", score(candidate.score)));
    lines.push(line(step.agent, candidate.kept ? "kept it as " : "turned it down as ", judged));
  }
  return lines;
}
