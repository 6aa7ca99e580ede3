// Which sentences pass the filters. Label, score and error type must all hold for one entity.

import { offsetAt, sameSpan } from "./spans.js";

export const noFilters = () => ({
  search: "",
  labels: [],
  statuses: [],
  reviews: [],
  errors: [],
  low: 0,
  high: 1,
});

export const reviewState = (sentence) => (sentence.settled ? "settled" : sentence.edited ? "edited" : "open");

/** Beside gold it is the agents' own output that is judged; elsewhere the review counts. */
export const shownEntities = (sentence) => (sentence.gold ? sentence.predicted : sentence.entities);

export const isOmission = (error) => error.type === "Omitted";

export const errorOf = (sentence, predicted) =>
  sentence.errors.find((error) => sameSpan(error, predicted) && !isOmission(error));

const pattern = (search, flags) => new RegExp(search.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"), flags);

/** The places where the search's text occurs in a sentence. */
export const occurrences = (sentence, search) =>
  Array.from(search ? sentence.text.matchAll(pattern(search, "giu")) : [], ({ 0: found, index }) => ({
    start: offsetAt(sentence, index),
    end: offsetAt(sentence, index + found.length),
  }));

export function searchTest(search) {
  const wanted = pattern(search, "iu");
  return (sentence) => !search || sentence.document.id === search || wanted.test(sentence.text);
}

/** Null if every entity passes. */
export function entityTest({ labels, errors, low, high }) {
  if (!labels.length && !errors.length && low === 0 && high === 1) return null;
  return (entity, sentence) =>
    (!labels.length || labels.includes(entity.label)) &&
    entity.score >= low &&
    entity.score <= high &&
    (!errors.length || errors.includes(errorOf(sentence, entity)?.type));
}

export function filtered(sentences, filters) {
  const { labels, statuses, reviews, errors, low, high } = filters;
  const [isFound, isWanted] = [searchTest(filters.search), entityTest(filters)];
  // An omitted entity has no score, and its label is the gold's.
  const wantsOmitted = errors.includes("Omitted") && low === 0 && high === 1;
  const isWantedOmission = (error) => isOmission(error) && (!labels.length || labels.includes(error.label));
  return sentences.filter(
    (sentence) =>
      (!statuses.length || statuses.includes(sentence.status)) &&
      (!reviews.length || reviews.includes(reviewState(sentence))) &&
      (!isWanted ||
        shownEntities(sentence).some((entity) => isWanted(entity, sentence)) ||
        (wantsOmitted && sentence.errors.some(isWantedOmission))) &&
      isFound(sentence),
  );
}
