// What differs between two runs' entities in one sentence.

import { overlap, sameEntity, sameSpan } from "./spans.js";

export const CHANGES = ["added", "removed", "relabelled", "resized"];

const SIGNS = { added: "+", removed: "−", relabelled: "≠", resized: "↔" };

/** Both sides' entities, each with its `change` if it has one, on the way from `before` to `after`. */
export function changes(before, after) {
  const side = (own, others, alone) => {
    const unmatched = others.filter((other) => !own.some((entity) => sameEntity(entity, other)));
    return own.map((entity) => {
      if (others.some((other) => sameEntity(entity, other))) return entity;
      const relabelled = unmatched.some((other) => sameSpan(entity, other));
      const change = relabelled
        ? "relabelled"
        : unmatched.some((other) => overlap(entity, other))
          ? "resized"
          : alone;
      return { ...entity, change, note: `${SIGNS[change]} ${change}` };
    });
  };
  return { before: side(before, after, "removed"), after: side(after, before, "added") };
}

/** Wrong entities and missed ones. */
export function mistakes(found, gold, spansOnly) {
  const same = spansOnly ? sameSpan : sameEntity;
  const right = found.filter((entity) => gold.some((wanted) => same(entity, wanted))).length;
  return found.length + gold.length - 2 * right;
}
