// Builds elements. A string always becomes a text node, so nothing from a document or a model is markup.

/** h("p.note", { title: "…", onclick }, "text", child): false, null and undefined are left out. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  if (classes.length) element.className = classes.join(" ");
  return built(element, children);
}

export function svg(tag, ...children) {
  return built(document.createElementNS("http://www.w3.org/2000/svg", tag), children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(isShown));
  return element;
}

function built(element, children) {
  const attributes = isObject(children[0]) ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (!isShown(value)) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

export const isObject = (value) => Boolean(value) && Object.getPrototypeOf(value) === Object.prototype;

const isShown = (value) => value !== false && value !== null && value !== undefined;

let toastTimer;

/** A failure stays until it is clicked or the next message comes. */
export function toast(message, { failure = false } = {}) {
  const box = document.getElementById("toast");
  clearTimeout(toastTimer);
  fill(box, h(failure ? "p.failure" : "p", { onclick: () => fill(box) }, failure ? "⚠ " : "", message));
  if (!failure) toastTimer = setTimeout(() => fill(box), 2500);
}

export const report = (error) => toast(error.message, { failure: true });
