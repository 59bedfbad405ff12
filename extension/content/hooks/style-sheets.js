import { RULES_EDITED, SHEETS_EDITED } from "../events.js";
import { hook, soon } from "./hook.js";

/**
 * Gives a function that notes an edit. They are told of together.
 * @param {string} type
 */
function noting(type) {
  /** @type {Set<string | CSSRule>} */
  const edits = new Set();
  const tell = () => {
    const texts = Array.from(edits, (one) => (typeof one === "string" ? one : one.cssText));
    edits.clear();
    document.dispatchEvent(new CustomEvent(type, { detail: texts.join("\n") }));
  };
  return (/** @type {string | CSSRule} */ edit) => {
    if (!edits.size) soon(tell);
    edits.add(edit);
  };
}

const inSheet = noting(SHEETS_EDITED);
const inRule = noting(RULES_EDITED);

const EDITING = ["insertRule", "addRule", "deleteRule", "replaceSync", "replace"];
hook(["CSSStyleSheet"], EDITING, (_, parameters, result) => {
  const note = () => inSheet(parameters.join());
  if (result instanceof Promise) result.then(note, () => {});
  note();
});
hook(["CSSGroupingRule", "CSSKeyframesRule"], ["insertRule", "appendRule"], (_, [css]) =>
  inRule(String(css)),
);
// A script that takes a rule's style is likely to change it.
hook(["CSSStyleRule"], ["style", "styleMap"], inRule);
