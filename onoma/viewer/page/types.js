// A discovery's types as they are being edited. Each stands for some of the types that were discovered.

import { hue } from "./labels.js";

const MOST_EXAMPLES = 8;

export class Types {
  #history = [];

  constructor(stored) {
    this.discovered = new Map(stored.discovered.map((found) => [found.name, found]));
    this.takeSaved(stored);
  }

  takeSaved({ version, types }) {
    this.version = version;
    this.all = types.map((type) => this.#dressed(type));
    this.#history = [];
  }

  get isEdited() {
    return this.#history.length > 0;
  }

  get dropped() {
    return [...this.discovered.keys()].filter((name) => !this.standingFor(name));
  }

  standingFor(discoveredName) {
    return this.all.find((type) => type.sources.includes(discoveredName));
  }

  size(type) {
    return type.sources.reduce((sum, name) => sum + (this.discovered.get(name).size ?? 0), 0);
  }

  /** The model's own names for the type's mentions, commonest first. */
  rawTypes(type) {
    const counts = new Map();
    for (const [name, count] of type.sources.flatMap((s) =>
      Object.entries(this.discovered.get(s).raw_types ?? {}),
    )) {
      counts.set(name, (counts.get(name) ?? 0) + count);
    }
    return [...counts].sort((one, other) => other[1] - one[1]);
  }

  change(type, fields) {
    this.#remember();
    Object.assign(type, fields);
  }

  /** The largest gives its name and description, and each gives its best examples. */
  merge(types) {
    const [largest, ...others] = types.toSorted((one, other) => this.size(other) - this.size(one));
    const ranked = [largest, ...others].flatMap((type) =>
      type.examples.map((example, rank) => [example, rank]),
    );
    const examples = new Set(ranked.sort((one, other) => one[1] - other[1]).map(([example]) => example));
    this.change(largest, {
      sources: [largest, ...others].flatMap((type) => type.sources),
      examples: [...examples].slice(0, MOST_EXAMPLES),
    });
    this.all = this.all.filter((type) => !others.includes(type));
  }

  split(type) {
    this.#remember();
    this.all.splice(this.all.indexOf(type), 1, ...type.sources.map((name) => this.#asDiscovered(name)));
  }

  drop(type) {
    this.#remember();
    this.all = this.all.filter((other) => other !== type);
  }

  restore(name) {
    this.#remember();
    this.all.push(this.#asDiscovered(name));
  }

  undo() {
    this.all = this.#history.pop();
  }

  #remember() {
    this.#history.push(structuredClone(this.all));
  }

  #asDiscovered(name) {
    const { description, examples } = this.discovered.get(name);
    return this.#dressed({ name, description, examples, sources: [name] });
  }

  /** A type keeps its colour and shape when it is renamed. */
  #dressed(type) {
    const first = type.sources[0] ?? type.name;
    return { ...type, hue: hue(first), shape: Math.max(0, [...this.discovered.keys()].indexOf(first)) };
  }
}
