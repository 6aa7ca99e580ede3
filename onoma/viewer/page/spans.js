// Offsets count code points, as in the run's files. JavaScript's strings count UTF-16 units, so text is
// cut only here.

const SURROGATE = /[\ud800-\udfff]/;

/** A text that can be measured and sliced in code points. */
export function codePoints(text) {
  if (!SURROGATE.test(text)) return text;
  const points = Array.from(text);
  return { length: points.length, slice: (start, end) => points.slice(start, end).join("") };
}

export const textOf = (sentence, { start, end }) =>
  codePoints(sentence.text).slice(Math.max(start - sentence.start, 0), end - sentence.start);

/** The document offset of a UTF-16 index into a sentence. */
export const offsetAt = (sentence, index) =>
  sentence.start + codePoints(sentence.text.slice(0, index)).length;

/** The spans of a sentence's words and marks of punctuation, or of its characters as a reader sees them. */
export function units(sentence, granularity) {
  const found = [];
  let start = sentence.start;
  for (const { segment } of new Intl.Segmenter(undefined, { granularity }).segment(sentence.text)) {
    const end = start + codePoints(segment).length;
    if (segment.trim()) found.push({ start, end });
    start = end;
  }
  return found;
}

export const overlap = (one, other) => one.start < other.end && other.start < one.end;

export const sameSpan = (one, other) => one.start === other.start && one.end === other.end;

export const sameEntity = (one, other) => sameSpan(one, other) && one.label === other.label;

export const inReadingOrder = (one, other) => one.start - other.start || other.end - one.end;
