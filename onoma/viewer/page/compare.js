// The Compare tab: this run beside another, sentence by sentence.

import { CHANGES, changes, mistakes } from "./changes.js";
import { fill, h } from "./dom.js";
import { Tally, choices, searchBox } from "./facets.js";
import { occurrences, searchTest } from "./filters.js";
import { count, dollars, duration, number, tokens } from "./format.js";
import { highlighted } from "./highlight.js";
import { gutter, rowList, statusBadge } from "./rows.js";

const EFFECTS = ["better", "worse", "no different"];

export async function compareView({ run, why, goldRead }) {
  await goldRead;
  const pairs = run.sentences.filter((sentence) => sentence.other).map((sentence) => paired(sentence, run));
  const [kinds, effects] = [[...CHANGES, "status"], []];
  let search = "";
  const total = h("span.total", { role: "status" });
  const list = rowList(row, "No sentence differs in these ways.");

  function row({ sentence, before, after, effect, theirs }) {
    const side = (entities, other) =>
      highlighted(
        sentence,
        entities.map((entity) => (entity.change ? entity : { ...entity, kind: "faint" })),
        {
          found: occurrences(sentence, search),
          onpick: (entity, element) => why.show(sentence, entity, { other, element }),
        },
      );
    const badge = { better: h("span.badge.good", "▲ better"), worse: h("span.badge.bad", "▼ worse") }[effect];
    return h(
      "article.row",
      gutter(sentence, () => why.show(sentence), badge),
      h("div", side(before, false), statusBadge(sentence)),
      h("div", side(after, true), statusBadge(theirs)),
    );
  }

  function apply() {
    const isFound = searchTest(search);
    const passed = pairs.filter(
      (pair) =>
        (!kinds.length || pair.kinds.some((kind) => kinds.includes(kind))) &&
        (!effects.length || effects.includes(pair.effect)) &&
        isFound(pair.sentence),
    );
    fill(total, `${number(passed.length)} of ${count(pairs.length, "shared sentence")}`);
    list.show(passed);
  }

  const tally = (names, keysOf) => {
    const counts = new Tally(names.map((name) => [name, 0]));
    for (const pair of pairs) for (const key of keysOf(pair)) counts.add(key);
    return counts;
  };
  const onsearch = (text) => {
    search = text;
    apply();
  };
  const element = h(
    "div.browse.wide",
    h(
      "div.side",
      figures(run, pairs),
      choices(
        "Sentences by what B changed",
        tally([...kinds, "nothing"], (pair) => pair.kinds),
        kinds,
        apply,
      ),
      run.gold &&
        choices(
          "By the gold, B is",
          tally(EFFECTS, (pair) => (pair.effect ? [pair.effect] : [])),
          effects,
          apply,
        ),
    ),
    h(
      "div.sheet.paired",
      h("div.bar", searchBox("", onsearch), total),
      h(
        "div.row.columns",
        h("div"),
        h("div", `A · ${run.about.name}`),
        h("div", `B · ${run.other.about.name}`),
      ),
      list.element,
    ),
  );
  return { element, open: apply };
}

function paired(sentence, run) {
  const { before, after } = changes(sentence.predicted, sentence.other);
  const { status, reason } = run.other.documents[sentence.documentNumber];
  const kinds = new Set([...before, ...after].map((entity) => entity.change).filter(Boolean));
  if (status !== sentence.document.status) kinds.add("status");
  const wrong = (found) => mistakes(found, sentence.gold, run.gold.compared[0].spans_only);
  const gain = sentence.gold && wrong(before) - wrong(after);
  const effect = sentence.gold && EFFECTS[gain > 0 ? 0 : gain < 0 ? 1 : 2];
  return {
    sentence,
    before,
    after,
    effect,
    theirs: { status, reason },
    kinds: kinds.size ? [...kinds] : ["nothing"],
  };
}

function figures(run, pairs) {
  const abouts = [run.about, run.other.about];
  const scores = run.gold?.compared ?? [];
  const entities = ["before", "after"].map((side) => pairs.reduce((sum, pair) => sum + pair[side].length, 0));
  const percent = (name) => scores.map(({ score }) => score[name].toFixed(1));
  const each = (field, format) => abouts.map((about) => (about[field] == null ? null : format(about[field])));
  const rows = {
    Method: each("method", String),
    Model: each("model", (model) => model.split("/").at(-1)),
    [scores[0]?.spans_only ? "F1 of spans" : "F1"]: percent("f1"),
    Precision: percent("precision"),
    Recall: percent("recall"),
    Entities: entities.map(number),
    Tokens: each("usage", (usage) => number(tokens(usage))),
    "Cache hits": each("usage", (usage) => `${number(usage.cache_hits)} of ${number(usage.samples)}`),
    Cost: each("cost", dollars),
    Time: each("seconds", duration),
  };
  return h(
    "table.figures",
    h("tr", h("th"), h("th", "A"), h("th", "B")),
    Object.entries(rows)
      .filter(([, cells]) => cells.some(Boolean))
      .map(([name, cells]) =>
        h(
          "tr",
          h("th", name),
          cells.map((cell) => h("td", cell ?? "–")),
        ),
      ),
  );
}
