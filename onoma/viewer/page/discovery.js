// The Discovery tab: the map, and a card for each type.

import { api } from "./api.js";
import { fill, h, toast } from "./dom.js";
import { count, number } from "./format.js";
import { mentionMap } from "./mention-map.js";
import { Types } from "./types.js";

const RAW_TYPES_SHOWN = 8;
const SHAPES = ["●", "■", "▲", "◆"];

export function discoveryView({ goTo }) {
  const [map, bar, cards] = [h("div.map-side"), h("div.bar"), h("div.types")];
  const element = h("div.discovery", map, h("div.sheet", bar, cards));
  const chosen = new Set();
  let types, mentions;

  const edit = (act) => () => {
    act();
    chosen.clear();
    draw();
  };

  async function save() {
    try {
      types.takeSaved(await api.saveTypes({ version: types.version, types: types.all }));
    } catch (error) {
      return toast(`Not saved. ${error.message}`, { failure: true });
    }
    toast("Saved labels.yaml. Give it to onoma extract --labels.");
    chosen.clear();
    draw();
  }

  function drawMap() {
    const typeOf = (mention) => types.standingFor(mention.label);
    const onpick = ({ text, label }) => goTo("documents", { search: text, labels: [label] });
    const hint = "Mentions that lie close together were read alike. Click one to see it in its sentences.";
    fill(map, mentions?.length ? [mentionMap(mentions, typeOf, chosen, onpick), h("p.quiet", hint)] : []);
  }

  // The buttons stay the same elements: leaving a field redraws the bar in the middle of a click on one.
  const status = h("span.total", { role: "status" });
  const undo = h("button", { onclick: edit(() => types.undo()) }, "Undo");
  const merge = h(
    "button",
    { onclick: edit(() => types.merge([...chosen])), title: "Tick two types or more" },
    "Merge",
  );
  const saver = h("button.primary", { onclick: save }, "Save labels.yaml");

  function drawBar() {
    fill(status, count(types.all.length, "type"), types.isEdited && h("span.badge", "✎ not saved"));
    undo.disabled = saver.disabled = !types.isEdited;
    merge.disabled = chosen.size < 2;
  }

  function field(type, name, shownName) {
    const oninput = ({ target }) => {
      // A run of keystrokes is one step to undo.
      if (isTyping) type[name] = target.value;
      else types.change(type, { [name]: target.value });
      isTyping = true;
      drawBar();
    };
    const onchange = () => {
      isTyping = false;
      drawMap();
    };
    let isTyping = false;
    const about = {
      title: !api.readOnly && "Click to edit",
      "aria-label": `${shownName} of ${type.name}`,
      placeholder: shownName,
      dir: "auto",
    };
    return h(`input.${name}`, { value: type[name], readonly: api.readOnly, oninput, onchange, ...about });
  }

  function card(type) {
    const raw = types.rawTypes(type);
    const tick = ({ target }) => {
      chosen[target.checked ? "add" : "delete"](type);
      drawBar();
      drawMap();
    };
    const without = (example) =>
      edit(() => types.change(type, { examples: type.examples.filter((e) => e !== example) }));
    const example = (text) =>
      h(
        "span.example",
        h("bdi", text),
        !api.readOnly && h("button", { onclick: without(text), "aria-label": `Remove ${text}` }, "×"),
      );
    const rawType = ([name, total]) => h("span", h("bdi", name), " ", h("i", number(total)));
    const seeAll = () => goTo("documents", { labels: [...type.sources] });
    return h(
      "article.type",
      { "--hue": type.hue },
      h(
        "header",
        h("input", { type: "checkbox", "aria-label": `Choose ${type.name}`, onchange: tick }),
        h("span.shape", { "aria-hidden": "true" }, SHAPES[type.shape % SHAPES.length]),
        field(type, "name", "Name"),
        type.sources.length > 0 && h("button.link", { onclick: seeAll }, count(types.size(type), "mention")),
        !api.readOnly &&
          type.sources.length > 1 &&
          h("button", { onclick: edit(() => types.split(type)) }, "Split"),
        !api.readOnly && h("button", { onclick: edit(() => types.drop(type)) }, "Drop"),
      ),
      field(type, "description", "Description"),
      h("p", type.examples.map(example)),
      type.sources.length > 1 &&
        h(
          "p.raw",
          h("b", "Merged from"),
          type.sources.map((name) => h("span", h("bdi", name))),
        ),
      raw.length > 0 && h("p.raw", h("b", "Absorbed"), raw.slice(0, RAW_TYPES_SHOWN).map(rawType)),
      raw.length > RAW_TYPES_SHOWN &&
        h(
          "details.raw",
          h("summary", `${raw.length - RAW_TYPES_SHOWN} more`),
          raw.slice(RAW_TYPES_SHOWN).map(rawType),
        ),
    );
  }

  function draw() {
    const restore = (name) =>
      h(
        "button",
        { onclick: edit(() => types.restore(name)), disabled: api.readOnly, title: "Restore" },
        `↺ ${name}`,
      );
    const { dropped } = types;
    fill(
      cards,
      types.all.map(card),
      dropped.length > 0 && h("p.dropped-types", h("b", "Dropped"), dropped.map(restore)),
    );
    drawBar();
    drawMap();
  }

  async function open() {
    if (types) return;
    const stored = await api.types();
    if (!stored) return void fill(element, h("p.empty", "This run found no mentions, and so no types."));
    if (stored.problem) return void fill(element, h("p.empty", stored.problem));
    [types, mentions] = [new Types(stored), stored.map];
    fill(bar, status, !api.readOnly && [undo, merge, saver]);
    draw();
  }

  addEventListener("beforeunload", (event) => types?.isEdited && event.preventDefault());
  return { element, open };
}
