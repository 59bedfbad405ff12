// Pieces of both pages. Every text is set as text, so a file's name is never markup.

/**
 * @typedef {object} Verdict
 * @property {string} [verdict]
 * @property {boolean} flagged
 * @property {string} [error]
 * @property {Record<string, number | null>} [scores]
 */

const SCORES = { nsfw: "NSFW", explicit: "Explicit", suggestive: "Suggestive", covert: "Covert" };

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} [properties]
 * @param {...(Node | string)} children
 */
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/**
 * @template {HTMLElement} [Type=HTMLElement]
 * @param {string} id
 * @param {new () => Type} [_type]
 */
export const byId = (id, _type) => /** @type {Type} */ (document.getElementById(id));

/**
 * @param {string} text
 * @param {string} [tone]
 */
export const badge = (text, tone = "") => make("span", { className: `badge ${tone}` }, text);

/** @param {Verdict} result */
export function verdictBadge({ verdict, flagged }) {
  if (!verdict) return badge("not judged", "unread");
  return badge(verdict, flagged ? "flagged" : verdict === "safe" ? "passed" : "doubt");
}

/** @param {Record<string, number | null>} scores */
export function scoreList(scores) {
  const rows = Object.entries(SCORES).flatMap(([name, label]) => {
    const value = scores[name];
    if (value === null) return [];
    const bar = make("dd", { ariaHidden: "true" }, make("progress", { value }));
    return [make("dt", {}, label), bar, make("dd", {}, value.toFixed(3))];
  });
  return make("dl", { className: "scores" }, ...rows);
}
