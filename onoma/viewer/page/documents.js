// The Documents tab.

import { fill, h } from "./dom.js";
import { Tally, choices, scoreRange, searchBox } from "./facets.js";
import {
  entityTest,
  errorOf,
  filtered,
  isOmission,
  noFilters,
  occurrences,
  reviewState,
  shownEntities,
} from "./filters.js";
import { count, number } from "./format.js";
import { highlighted, withRejected } from "./highlight.js";
import { chip } from "./labels.js";
import { gutter, reviewBadge, rowList, statusBadge } from "./rows.js";
import { sameSpan } from "./spans.js";

const BINS = 20;
const ERROR_MEANINGS = {
  "OOD type": "The label is not in the label set",
  "Wrong type": "The span is right and the label is not",
  "Contains gold": "The span is too long",
  "Contained by gold": "The span is too short",
  "Overlaps gold": "The span crosses a gold one",
  "Completely-O": "The gold has no entity there",
  Omitted: "No prediction matches this gold entity, and no wrong one touches it",
};

export function documentsView({ run, why }) {
  let filters = noFilters();
  const [side, bar, total] = [h("div.side"), h("div.bar"), h("span.total", { role: "status" })];
  const list = rowList(row, "No sentence passes these filters.");
  const columns = run.has_gold && h("div.row.columns", h("div"), h("div", "Prediction"), h("div", "Gold"));
  const sheet = h(run.has_gold ? "div.sheet.paired" : "div.sheet", bar, columns, list.element);

  function row(sentence) {
    const isWanted = entityTest(filters);
    const options = {
      found: occurrences(sentence, filters.search),
      onpick: (entity, element) => why.show(sentence, entity, { element }),
    };
    const spans = (sentence.gold ? judged(sentence) : withRejected(sentence)).map((entity) =>
      isWanted && !isWanted(entity, sentence) ? { ...entity, kind: `${entity.kind ?? ""} faint` } : entity,
    );
    return h(
      "article.row",
      gutter(sentence, () => why.show(sentence), reviewBadge(sentence)),
      h("div.predicted", highlighted(sentence, spans, options), statusBadge(sentence)),
      run.has_gold &&
        h(
          "div.gold",
          sentence.gold
            ? highlighted(sentence, wanted(sentence), options)
            : h("p.quiet", run.gold || run.goldProblem ? "No gold" : "Reading the gold…"),
        ),
    );
  }

  function apply(options) {
    const passed = filtered(run.sentences, filters);
    const all = count(run.sentences.length, "sentence");
    const isFiltered = JSON.stringify(filters) !== JSON.stringify(noFilters());
    fill(
      total,
      isFiltered ? `${number(passed.length)} of ${all}` : all,
      isFiltered && h("button.link", { onclick: () => open({}) }, "Clear filters"),
    );
    list.show(passed, options);
  }

  function drawSide() {
    const counts = counted(run);
    fill(
      side,
      choices("Label", counts.labels, filters.labels, apply, chip),
      scoreRange(counts.bins, filters, apply),
      run.gold && choices("Error type", counts.errors, filters.errors, apply, explained),
      choices("Status", counts.statuses, filters.statuses, apply),
      choices("Review", counts.reviews, filters.reviews, apply),
    );
  }

  /** Without `given`, the filters stay as they were. */
  function open(given) {
    if (given) filters = { ...noFilters(), ...given };
    const onsearch = (search) => {
      filters.search = search;
      apply();
    };
    fill(bar, searchBox(filters.search, onsearch), total);
    drawSide();
    apply();
  }

  /** Shows what has come in since: the gold, or each sentence's own status. */
  function refresh() {
    drawSide();
    apply({ inPlace: true });
  }

  return { element: h("div.browse", side, sheet), open, refresh };
}

const explained = (type) => h("span", { title: ERROR_MEANINGS[type] }, type);

const judged = (sentence) =>
  sentence.predicted.map((entity) => {
    const error = errorOf(sentence, entity);
    return error ? { ...entity, kind: "wrong", note: `✕ ${error.type}` } : entity;
  });

const wanted = (sentence) =>
  sentence.gold.map((entity) => {
    const omitted = sentence.errors.some((error) => isOmission(error) && sameSpan(error, entity));
    return omitted ? { ...entity, kind: "wrong", note: "✕ Omitted" } : entity;
  });

function counted({ sentences, about, gold }) {
  const zeros = (names) => new Tally(names.map((name) => [name, 0]));
  const counts = {
    labels: zeros(about.labels.map((label) => label.name)),
    statuses: zeros(["ok", "partial", "failed"]),
    reviews: zeros(["open", "edited", "settled"]),
    errors: new Tally(),
    bins: Array(BINS).fill(0),
  };
  for (const sentence of sentences) {
    counts.statuses.add(sentence.status);
    counts.reviews.add(reviewState(sentence));
    for (const error of sentence.errors) counts.errors.add(error.type);
    for (const entity of shownEntities(sentence)) {
      counts.labels.add(entity.label);
      counts.bins[Math.min(Math.floor(entity.score * BINS), BINS - 1)]++;
    }
  }
  const order = gold?.error_types ?? [];
  counts.errors = [...counts.errors].sort(([one], [other]) => order.indexOf(one) - order.indexOf(other));
  return counts;
}
