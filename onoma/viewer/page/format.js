// Numbers and names as the page words them.

export const number = (value) => value.toLocaleString("en");

export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;

export const score = (value) => value.toFixed(2);

export const heading = (name) => name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");

export const tokens = (usage) => usage.prompt_tokens + usage.completion_tokens;

export const dollars = (value) => `$${value.toFixed(value < 1 ? 4 : 2)}`;

export function duration(seconds) {
  if (seconds < 90) return `${seconds.toFixed(1)} s`;
  return seconds < 5400 ? `${(seconds / 60).toFixed(1)} min` : `${(seconds / 3600).toFixed(1)} h`;
}
