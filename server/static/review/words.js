/**
 * @param {number} count
 * @param {string} [noun]
 */
export const counted = (count, noun = "file") =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** @param {number} seconds */
export function clockTime(seconds) {
  const tenths = Math.round(10 * seconds);
  return `${Math.floor(tenths / 600)}:${((tenths % 600) / 10).toFixed(1).padStart(4, "0")}`;
}

/** @param {Item} item */
export const pathOf = ({ folder, name }) => (folder ? `${folder}/${name}` : name);

/** @param {string} date */
export const dateOf = (date) =>
  new Date(date).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

/** @param {string} text */
export const sentence = (text) =>
  `${text.startsWith("edge-") ? text : text[0].toUpperCase() + text.slice(1)}.`;
