// The commands of the review. Each is a key and a button alike.

const command = (keys, shown, name, act) => ({ keys, shown, name, act });

const stepOf = (key) => (key.endsWith("ArrowRight") ? 1 : -1);

const ARROWS = ["ArrowLeft", "ArrowRight"];

export function commands(reviewer, toggleWhy) {
  const { draft } = reviewer;
  const pick = command(["l"], "L", "Label…", () => reviewer.label());
  if (draft) {
    const shifted = ARROWS.map((key) => `Shift+${key}`);
    return [
      command(ARROWS, "← →", draft.original ? "Move the start" : "Move", (key) =>
        draft.moveStart(stepOf(key)),
      ),
      command(shifted, "⇧ ← →", "Move the end", (key) => draft.moveEnd(stepOf(key))),
      command(["c"], "C", draft.byCharacter ? "By word" : "By character", () => {
        draft.byCharacter = !draft.byCharacter;
      }),
      pick,
      command(["Escape"], "Esc", "Cancel", () => {
        reviewer.draft = null;
      }),
      command(["Enter"], "Enter", "Save the span", () => reviewer.label(draft.original?.label)),
    ];
  }
  return [
    command(["a"], "A", "Accept", () => reviewer.accept()),
    command(["x", "Delete", "Backspace"], "X", "Reject", () => reviewer.reject()),
    pick,
    command(["r"], "R", "Resize", () => reviewer.startResizing()),
    command(["n"], "N", "New span", () => reviewer.startAdding()),
    command(["u", "Control+z"], "U", "Undo", () => reviewer.undo()),
    command(["w"], "W", "Why?", toggleWhy),
    command(ARROWS, "← →", "Span", (key) => reviewer.choose(stepOf(key))),
    command(["ArrowUp", "k", "j", "ArrowDown"], "↑ ↓", "Sentence", (key) =>
      reviewer.goTo(reviewer.at + (key === "ArrowUp" || key === "k" ? -1 : 1)),
    ),
    command(["Enter"], "Enter", "Settle and go on", () => reviewer.settle()),
  ];
}

/** Null for what belongs to the browser, such as Ctrl+R. */
export function keyOf(event) {
  // On a Cyrillic or Arabic layout, the key's place stands in for its letter.
  const letter =
    /^\p{L}$/u.test(event.key) && !/^[a-z]$/i.test(event.key) && /^Key(.)$/.exec(event.code)?.[1];
  const key = event.key.length === 1 ? (letter || event.key).toLowerCase() : event.key;
  if (event.altKey || !/^(\S|Enter|Escape|Delete|Backspace|Arrow.*)$/.test(key)) return null;
  if (event.ctrlKey || event.metaKey) return key === "z" && !event.shiftKey ? "Control+z" : null;
  return event.shiftKey && ARROWS.includes(key) ? `Shift+${key}` : key;
}
