import { RULES_EDITED } from "../events.js";
import { hook } from "./hook.js";

/** @type {Set<string | CSSRule>} */
const edited = new Set();

function tell() {
  const texts = Array.from(edited, (one) => (typeof one === "string" ? one : one.cssText));
  edited.clear();
  document.dispatchEvent(new CustomEvent(RULES_EDITED, { detail: texts.join("\n") }));
}

/** @param {string | CSSRule} what */
function note(what) {
  if (!edited.size) queueMicrotask(tell);
  edited.add(what);
}

const ADDING = ["insertRule", "addRule", "appendRule", "replaceSync", "replace", "deleteRule"];
hook(["CSSStyleSheet", "CSSGroupingRule", "CSSKeyframesRule"], ADDING, (_, parameters, result) => {
  const text = parameters.join();
  note(text);
  result?.then?.(
    () => note(text),
    () => {},
  );
});
// A script that takes a rule's style is likely to change it.
hook(["CSSStyleRule"], ["style", "styleMap"], note);
