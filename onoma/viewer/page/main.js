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

  // Reading a large run's traces takes a while, so the first sentences are drawn before it starts.
  const doubtsRead = new Promise((resume) => requestAnimationFrame(() => setTimeout(resume)))
    .then(api.doubts)
    .then((doubts) => {
      run.takeDoubts(doubts);
      current?.ondoubts?.();
    })
    .catch(report);

  /** `given` is what the tab should open on. */
  async function show(given) {
    const name = makers.has(location.hash.slice(1)) ? location.hash.slice(1) : tabs[0][0];
    if (!views.has(name))
      views.set(
        name,
        makers
          .get(name)()
          .then((make) => make({ run, why, goTo, doubtsRead })),
      );
    current = await views.get(name);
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
  fill(document.getElementById("top"), h("h1", "Onoma"), h("nav", links), summary(run));
  fill(
    document.getElementById("notices"),
    notices(run).map((notice) => h("p", `! ${notice}`)),
  );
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

function notices({ notices, review }) {
  const aside = `${count(review.set_aside, "decision")} on text that this run no longer has: kept, but not applied.`;
  return review.set_aside ? [...notices, `reviews.jsonl holds ${aside}`] : notices;
}

api
  .run()
  .then((payload) => start(new Run(payload)))
  .catch((error) => fill(main, h("p.empty", `⚠ ${error.message}`)));
