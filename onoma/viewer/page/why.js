// The panel that answers "why this entity?".

import { api } from "./api.js";
import { fill, h } from "./dom.js";
import { count, number, score, tokens } from "./format.js";
import { highlighted } from "./highlight.js";
import { chip } from "./labels.js";
import { placeOf, statusBadge } from "./rows.js";
import { sameSpan, textOf } from "./spans.js";
import { stepCard } from "./steps.js";
import { verdicts } from "./verdicts.js";

export function whyPanel(run, goTo) {
  const panel = document.getElementById("why");
  let latest = 0;
  let picked;
  let isUnfolded = false;

  function pick(element) {
    picked?.classList.remove("current");
    element?.classList.add("current");
    picked = element;
  }

  function close() {
    latest++;
    panel.hidden = true;
    picked?.focus();
    pick();
  }

  /** `other` asks for the compared run's trace. `element` is the mark that was clicked. */
  async function show(sentence, entity, { other = false, element, inReview = false } = {}) {
    const mine = ++latest;
    const entities = other ? sentence.other : sentence.predicted;
    const own = entity && entities.find((found) => sameSpan(found, entity));
    const body = h("div.why-body", h("p.empty", "Reading the trace…"));
    const spans = entities.map((found) => ({ ...found, current: found === own }));
    const canReview = !api.readOnly && !inReview;
    const onchange = ({ target }) => {
      isUnfolded = target.checked;
      show(sentence, entity, { other, element, inReview });
    };
    pick(element);
    fill(
      panel,
      h(
        "header",
        h("div.eyebrow", question(entity, own), run.other && ` · ${(other ? run.other : run).about.name}`),
        h("button.close", { onclick: close, "aria-label": "Close", title: "Close (Esc)" }, "✕"),
        h(
          "h2",
          h("bdi", entity ? textOf(sentence, entity) : placeOf(sentence)),
          entity && chip((own ?? entity).label, own && h("span.figure", score(own.score))),
        ),
        !inReview && highlighted(sentence, spans, { onpick: (found) => show(sentence, found, { other }) }),
        h(
          "div.actions",
          h(
            "label",
            h("input", { type: "checkbox", checked: isUnfolded, onchange }),
            "Unfold every prompt and sample",
          ),
          canReview &&
            h("button.link", { onclick: () => goTo("review", { sentence }) }, "Review this sentence →"),
        ),
      ),
      body,
    );
    panel.hidden = false;
    panel.scrollTop = 0;
    element?.scrollIntoView({ block: "nearest" });
    const traces = await api.traces(sentence, other).catch((error) => error);
    if (mine !== latest) return;
    if (traces instanceof Error) fill(body, h("p.problem", traces.message));
    else if (!traces.length) fill(body, h("p.empty", "There is no trace of this sentence."));
    else
      fill(
        body,
        traces.map((trace) => path(trace, entity && focusOn(sentence, entity, trace))),
      );
    if (isUnfolded) for (const details of body.querySelectorAll("details")) details.open = true;
  }

  return { show, close, isOpen: () => !panel.hidden };
}

const question = (entity, own) =>
  !entity ? "This sentence" : own ? "Why this entity?" : "Why not this span?";

/** The entity as a trace names it: its offset there counts from the start of the trace's sentence. */
const focusOn = (sentence, entity, trace) => ({
  text: textOf(sentence, entity),
  start: entity.start - trace.start,
});

function path(trace, focus) {
  const steps = trace.steps ?? [];
  const cards = steps.map((step) => stepCard(step, steps, focus));
  const used = steps.map((step) => step.usage).filter(Boolean);
  const sum = (figure) => used.reduce((total, usage) => total + figure(usage), 0);
  const reasons = focus ? steps.flatMap((step) => verdicts(step, focus)) : [];
  const cost = `${number(sum(tokens))} tokens · ${sum((u) => u.cache_hits)} of ${sum((u) => u.samples)} cached`;
  return [
    statusBadge(trace),
    reasons.length > 0 && h("ul.verdicts", reasons),
    h("h3", `The path: ${count(steps.length, "step")}`, used.length > 0 && h("span.quiet", cost)),
    h("ol.path", cards),
  ];
}
