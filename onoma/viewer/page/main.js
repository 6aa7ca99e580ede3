// Loads the run, and shows the tab that the address names.

import { api } from "./api.js";
import { documentsView } from "./documents.js";
import { fill, h, report } from "./dom.js";
import { count, dollars, heading, number, tokens } from "./format.js";
import { hue } from "./labels.js";
import { Run } from "./run.js";
import { whyPanel } from "./why.js";

const main = document.getElementById("view");

function start(run) {
  const tabs = [
    run.other && ["compare", async () => (await import("./compare.js")).compareView],
    run.is_discovery && ["discovery", async () => (await import("./discovery.js")).discoveryView],
    ["documents", async () => documentsView],
    !api.readOnly && run.sentences.length && ["review", async () => (await import("./review.js")).reviewView],
  ].filter(Boolean);
  const makers = new Map(tabs);
  const views = new Map();
  const links = tabs.map(([name]) => h("a", { href: `#${name}` }, heading(name)));
  const why = whyPanel(run, goTo);
  let current;

  // A large run's gold and traces take a while to read, so the first sentences are drawn before that starts.
  const goldRead = new Promise((resume) => requestAnimationFrame(() => setTimeout(resume)))
    .then(async () => {
      if (!run.has_gold) return;
      run.takeGold(await api.gold().catch((error) => ({ problem: error.message })));
      drawTop();
      current?.refresh?.();
    })
    .catch(report);
  const doubtsRead = goldRead
    .then(api.doubts)
    .then((doubts) => {
      run.takeDoubts(doubts);
      if (run.documents.some((document) => document.status !== "ok")) current?.refresh?.();
    })
    .catch(report);

  const wantedTab = () => (makers.has(location.hash.slice(1)) ? location.hash.slice(1) : tabs[0][0]);

  function drawTop() {
    fill(document.getElementById("top"), h("h1", "Onoma"), h("nav", links), summary(run));
    fill(
      document.getElementById("notices"),
      notices(run).map((notice) => h("p", `! ${notice}`)),
    );
  }

  /** `given` is what the tab should open on. */
  async function show(given) {
    const name = wantedTab();
    if (!views.has(name))
      views.set(
        name,
        makers
          .get(name)()
          .then((make) => make({ run, why, goTo, goldRead, doubtsRead })),
      );
    const view = await views.get(name);
    if (name !== wantedTab()) return;
    current = view;
    for (const link of links) link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
    why.close();
    fill(main, current.element).focus();
    await current.open(given);
  }

  function goTo(name, given) {
    history.pushState(null, "", `#${name}`);
    show(given).catch(report);
  }

  addEventListener("hashchange", () => show().catch(report));
  addEventListener("keydown", (event) => {
    if (event.target.matches("input:not([type=checkbox], [type=range]), select")) return;
    const search = event.key === "/" && main.querySelector(".search");
    if (search) {
      event.preventDefault();
      search.focus();
    } else if (event.key === "Escape" && why.isOpen()) why.close();
    else current?.onkey?.(event);
  });

  for (const { name } of run.about.labels) hue(name);
  document.title = `${run.about.name} · Onoma`;
  drawTop();
  return show();
}

function summary({ about, documents, gold }) {
  const facts = [
    about.method,
    about.usage?.samples > 0 && about.model?.split("/").at(-1),
    count(documents.length, "document"),
    gold && `${gold.scores.spans_only ? "F1 of spans" : "F1"} ${gold.scores.score.f1.toFixed(1)}`,
    about.usage?.samples > 0 && `${number(tokens(about.usage))} tokens`,
    about.cost > 0 && dollars(about.cost),
  ];
  return h(
    "p.about",
    h("b", about.name),
    facts.filter(Boolean).map((fact) => h("span", fact)),
  );
}

function notices({ about, review, goldProblem }) {
  const aside = `${count(review.set_aside, "decision")} on text that this run no longer has: kept, but not applied.`;
  return [
    !about.finished && "This run has not finished. Reload the page to see its newer documents.",
    goldProblem,
    review.set_aside > 0 && `reviews.jsonl holds ${aside}`,
  ].filter(Boolean);
}

api
  .run()
  .then((payload) => start(new Run(payload)))
  .catch((error) => fill(main, h("p.empty", `⚠ ${error.message}`)));
