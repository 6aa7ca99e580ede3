// One agent's step of a trace. A field that is not known here is shown as it is.

import { h, isObject } from "./dom.js";
import { count, heading, number, score } from "./format.js";
import { chip } from "./labels.js";
import { isFocus, isTally, records } from "./verdicts.js";

const allHave = (value, ...keys) =>
  Array.isArray(value) && value.every((item) => keys.every((key) => item?.[key] !== undefined));

export function stepCard(step, steps, focus) {
  const known = {
    messages: allHave(step.messages, "role", "content") && prompt(step.messages),
    samples:
      allHave(step.samples, "raw") && step.samples.map((one, n) => sample(one, n, step.samples, focus)),
    votes: isTally(step) && tally(step, focus),
    demonstrations: allHave(step.demonstrations, "text", "mentions") && demonstrations(step, steps),
    candidates:
      allHave(step.candidates, "text", "label", "score", "kept") && candidates(step.candidates, focus),
  };
  const apart = ["agent", "problem", "usage", known.votes && "voters"];
  const rest = Object.entries(step).filter(
    ([name, value]) => !known[name] && !apart.includes(name) && value !== null,
  );
  const [tables, facts] = [true, false].map((wanted) =>
    rest.filter(([, v]) => records(v).length > 0 === wanted),
  );
  return h(
    "li.step",
    h("div.step-title", h("b", step.agent), step.usage && h("span.quiet", usage(step.usage))),
    step.problem && h("p.problem", `! ${step.problem}`),
    Object.values(known),
    tables.map(([name, rows]) => section(heading(name), table(records(rows)))),
    facts.length > 0 &&
      h(
        "p.facts",
        facts.map(([name, v]) => h("span", h("i", heading(name)), " ", plain(v))),
      ),
  );
}

const usage = (used) =>
  `${number(used.prompt_tokens)} in · ${number(used.completion_tokens)} out · ` +
  `${used.cache_hits} of ${used.samples} cached`;

const section = (title, ...body) => h("details", { open: true }, h("summary", title), body);

const folded = (title, ...body) => h("details", h("summary", title), body);

function prompt(messages) {
  const turn = ({ role, content }) => h("div.turn", h("i", role), h("pre", { dir: "auto" }, plain(content)));
  const earlier = messages.slice(0, -1);
  return folded(
    "Prompt",
    earlier.length > 0 && folded(count(earlier.length, "earlier turn"), earlier.map(turn)),
    messages.slice(-1).map(turn),
  );
}

function sample({ raw, finish, problem, dropped }, index, all, focus) {
  const parts = focus ? String(raw).split(focus.text) : [raw];
  const lost = records(dropped);
  const title = [
    all.length > 1 ? `Sample ${index + 1}` : "Answer",
    finish && finish !== "stop" && ` · ended by ${finish}`,
    lost.length > 0 && ` · ${lost.length} dropped`,
  ];
  return (index && !problem ? folded : section)(
    title,
    h(
      "pre",
      { dir: "auto" },
      parts.map((part, n) => [n > 0 && h("span.found", focus.text), part]),
    ),
    problem && h("p.problem", `! ${problem}`),
    lost.map((d) => h("p.dropped", h("s", h("bdi", d.text)), ` (${d.label}) dropped: ${d.reason}`)),
  );
}

const meter = (share) => h("span.meter", { "--share": share });

const spanRow = (span, focus, kept, ...cells) =>
  h(
    "tr",
    { class: `${isFocus(span, focus) ? "focus" : ""} ${kept ? "" : "lost"}` },
    [h("bdi", span.text), ...cells].map((cell) => h("td", cell)),
  );

function tally({ votes, voters }, focus) {
  const row = (vote) => {
    const labels = Object.entries(vote.labels);
    const total = labels.reduce((sum, [, count]) => sum + count, 0);
    const chips = labels.map(([label, count]) => chip(label, h("span.figure", count)));
    return spanRow(vote, focus, total > voters / 2, chips, [meter(total / voters), `${total}/${voters}`]);
  };
  const body = votes.length ? h("table.spans", votes.map(row)) : h("p.quiet", "No span got a vote.");
  return (voters > 1 ? section : folded)(`Votes of ${count(voters, "sample")}`, body);
}

function candidates(all, focus) {
  const row = (c) =>
    spanRow(c, focus, c.kept, chip(c.label), [
      meter(c.score),
      score(c.score),
      h("span.kept", c.kept ? "✓" : "✕"),
    ]);
  const sorted = all.toSorted((one, other) => other.score - one.score);
  const kept = all.filter((candidate) => candidate.kept).length;
  return section(`${count(all.length, "candidate")}, ${kept} kept`, h("table.spans", sorted.map(row)));
}

/** Their helpfulness is a later agent's finding. */
function demonstrations(step, steps) {
  const helpfulness = steps.slice(steps.indexOf(step)).find((later) => "helpfulness" in later)?.helpfulness;
  const one = (shown, index) =>
    h(
      "div.demonstration",
      h("p", { dir: "auto" }, shown.text),
      h(
        "p",
        shown.mentions.map(([text, label]) => chip(label, h("bdi.figure", text))),
      ),
      h(
        "p.facts",
        helpfulness?.[index] && h("span", h("i", "Helpfulness"), ` ${helpfulness[index]}/5`),
        [
          ["Similarity", shown.similarity],
          ["Agreement", shown.score],
          ["Features", shown.features],
        ].map(([name, value]) => value !== undefined && h("span", h("i", name), " ", plain(value))),
      ),
    );
  const all = step.demonstrations;
  return section(count(all.length, "demonstration"), h("div.demonstrations", all.map(one)));
}

function table(rows) {
  const names = [...new Set(rows.flatMap(Object.keys))];
  return h(
    "table",
    h(
      "tr",
      names.map((name) => h("th", heading(name))),
    ),
    rows.map((row) =>
      h(
        "tr",
        names.map((name) => h("td", { dir: "auto" }, plain(row[name] ?? ""))),
      ),
    ),
  );
}

function plain(value) {
  if (Array.isArray(value)) return value.map(plain).join(", ") || "none";
  if (!isObject(value)) return String(value);
  return Object.entries(value)
    .map(([name, member]) => `${name}: ${plain(member)}`)
    .join("; ");
}
