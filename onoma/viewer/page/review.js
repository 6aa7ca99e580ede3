// The Review tab.

import { fill, h, report } from "./dom.js";
import { Draft } from "./draft.js";
import { number, score } from "./format.js";
import { highlighted } from "./highlight.js";
import { chip } from "./labels.js";
import { commands, keyOf } from "./review-keys.js";
import { Reviewer } from "./reviewer.js";
import { placeOf, reviewBadge, statusBadge } from "./rows.js";
import { doubt } from "./run.js";
import { sameSpan, textOf } from "./spans.js";

const QUEUE_BEFORE = 3;
const QUEUE_SHOWN = 30;
const DIGITS = 9;

export function reviewView({ run, why, doubtsRead }) {
  const reviewer = new Reviewer(run);
  const [progress, queue, desk] = [
    h("div.progress"),
    h("ol.queue"),
    h("div.desk", h("p.empty", "Reading the traces…")),
  ];
  let awaitsDialog = false;
  let pending = doubtsRead.then(() => reviewer.order(true)).catch(report);

  /** Commands wait for each other, so that none is lost or misplaced however fast the keys come. */
  function enqueue(act) {
    pending = pending.then(act).catch(report).then(draw);
  }

  const toggleWhy = () => (why.isOpen() ? why.close() : explain());
  const explain = () => void why.show(reviewer.sentence, reviewer.span, { inReview: true });

  function press(key) {
    const label = /^[1-9]$/.test(key) && reviewer.labels[key - 1];
    if (label) return reviewer.label(label.name);
    return commands(reviewer, toggleWhy)
      .find(({ keys }) => keys.includes(key))
      ?.act(key);
  }

  function onkey(event) {
    const key = keyOf(event);
    if (!key || (key === "Enter" && event.target.closest("button, a, summary"))) return;
    event.preventDefault();
    // A key that is held down must not settle sentences that nobody has seen, and the letters of a label
    // that are typed before its dialog is up are no commands.
    if ((event.repeat && !/Arrow|^[jk]$/.test(key)) || awaitsDialog) return;
    awaitsDialog = key === "l";
    enqueue(() => {
      if (key === "l") awaitsDialog = false;
      return press(key);
    });
  }

  function draw() {
    if (!element.isConnected) return;
    const settled = reviewer.queue.reduce((sum, sentence) => sum + sentence.settled, 0);
    const total = reviewer.queue.length;
    fill(
      progress,
      h("b", number(settled)),
      ` of ${number(total)} settled`,
      h("span.meter", { "--share": settled / total }),
    );
    const first = Math.max(0, reviewer.at - QUEUE_BEFORE);
    fill(
      queue,
      reviewer.queue.slice(first, first + QUEUE_SHOWN).map((sentence, n) => queued(sentence, first + n)),
    );
    fill(desk, card(), spanTable(), keyBar());
    desk.querySelector("tr.focus")?.scrollIntoView({ block: "nearest" });
    if (why.isOpen()) explain();
  }

  const queued = (sentence, index) =>
    h(
      "li",
      { "aria-current": index === reviewer.at && "true", onclick: () => enqueue(() => reviewer.goTo(index)) },
      h("span.doubt", sentence.settled ? "✓" : sentence.status === "ok" ? score(doubt(sentence)) : "!"),
      h("span.excerpt", { dir: "auto" }, sentence.text),
    );

  const choose = (span) =>
    enqueue(() => {
      reviewer.chosen = Math.max(
        0,
        reviewer.spans.findIndex((other) => sameSpan(other, span)),
      );
      reviewer.draft = null;
    });

  function card() {
    const { sentence, draft, spans, chosen } = reviewer;
    const marked = spans
      .map((span, index) => ({ ...span, current: index === chosen && !draft }))
      .filter(
        (span) =>
          (span.kind !== "suggested" || span.current) && !(draft?.original && sameSpan(span, draft.original)),
      );
    if (draft)
      marked.push({ start: draft.start, end: draft.end, label: draft.original?.label, kind: "draft" });
    const text = highlighted(sentence, marked, { onpick: choose });
    const neighbour = (step) => {
      const other =
        sentence.place &&
        run.sentences[run.firstSentence[sentence.documentNumber] + sentence.place - 1 + step];
      return other?.document === sentence.document && h("p.context", { dir: "auto" }, other.text);
    };
    const onmouseup = () => {
      const selected = Draft.selected(sentence, text);
      if (selected) setTimeout(enqueue, 0, () => void (reviewer.draft = selected));
    };
    return h(
      "section.card",
      { onmouseup },
      h("div.card-title", h("bdi", placeOf(sentence)), reviewBadge(sentence)),
      neighbour(-1),
      text,
      neighbour(1),
      statusBadge(sentence),
    );
  }

  function spanTable() {
    const state = (span) =>
      ({ rejected: "✕ rejected", suggested: "? nearly marked" })[span.kind] ??
      (span.accepted ? "✓ accepted" : "");
    const row = (span, index) =>
      h(
        "tr",
        {
          class: `${span.kind ?? ""} ${index === reviewer.chosen ? "focus" : ""}`,
          onclick: () => choose(span),
        },
        h("td", h("bdi", textOf(reviewer.sentence, span))),
        h("td", chip(span.label)),
        h("td.state", state(span)),
        h(
          "td",
          !span.accepted &&
            span.score != null && [h("span.meter", { "--share": span.score }), score(span.score)],
        ),
      );
    const found =
      reviewer.sentence.status === "ok" ? "No entities." : "The agents could not read this sentence.";
    const none = h("p.empty", `${found} Press N to add an entity, or Enter if it has none.`);
    return h("div.span-list", reviewer.spans.length ? h("table.spans", reviewer.spans.map(row)) : none);
  }

  function keyBar() {
    const button = (shown, name, key) =>
      h(
        key === "Enter" ? "button.key.primary" : "button.key",
        { onclick: () => enqueue(() => press(key)) },
        h("kbd", shown),
        name,
      );
    const labels = reviewer.labels
      .slice(0, DIGITS)
      .map(({ name }, n) => button(n + 1, chip(name), String(n + 1)));
    const others = commands(reviewer).map(({ shown, name, keys }) => button(shown, name, keys.at(-1)));
    return h("div.keys", h("div", labels, others.at(-1)), h("div", others.slice(0, -1)));
  }

  const reorder = ({ target }) => {
    target.blur();
    enqueue(() => reviewer.order(target.selectedIndex === 0));
  };
  const order = h(
    "select",
    { "aria-label": "Order", onchange: reorder },
    ["Most disputed first", "In the text's order"].map((name) => h("option", name)),
  );
  const element = h("div.review", h("div.side", progress, order, queue), desk);
  const open = (given) => enqueue(() => given && reviewer.goTo(reviewer.queue.indexOf(given.sentence)));
  return { element, open, onkey };
}
