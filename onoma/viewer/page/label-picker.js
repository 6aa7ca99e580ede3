// A dialog for choosing a label by typing a part of its name.

import { fill, h } from "./dom.js";
import { chip } from "./labels.js";

/** Resolves to the label's name, or to null if the dialog is dismissed. */
export function pickLabel(labels) {
  const { promise, resolve } = Promise.withResolvers();
  const options = h("div", { role: "listbox" });
  let [shown, at] = [labels, 0];

  function finish(name) {
    dialog.remove();
    resolve(name);
  }

  function draw() {
    const option = ({ name, description }, index) =>
      h(
        "div.option",
        { role: "option", "aria-selected": String(index === at), onclick: () => finish(name) },
        chip(name),
        h("span.quiet", description),
      );
    fill(options, shown.length ? shown.map(option) : h("p.empty", "No label has that in its name."));
    options.children[at]?.scrollIntoView({ block: "nearest" });
  }

  function oninput({ target }) {
    const place = (label) => label.name.toLowerCase().indexOf(target.value.toLowerCase());
    shown = labels.filter((label) => place(label) >= 0).sort((one, other) => place(one) - place(other));
    at = 0;
    draw();
  }

  function onkeydown(event) {
    event.stopPropagation();
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) at = Math.max(0, Math.min(at + step, shown.length - 1));
    else if (event.key === "Enter" && shown.length) finish(shown[at].name);
    else return;
    event.preventDefault();
    draw();
  }

  const input = h("input.search", { placeholder: "Type a label", "aria-label": "Label", oninput });
  const dialog = h("dialog", { onkeydown, oncancel: () => finish(null) }, input, options);
  document.body.append(dialog);
  dialog.showModal();
  draw();
  return promise;
}
