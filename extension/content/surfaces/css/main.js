import { Backgrounds } from "./backgrounds.js";
import { RuleMatcher } from "./matching.js";
import { StyleSheets } from "./sheets.js";

const INLINE = '[style*="url(" i], [style*="image-set(" i], [background]';
/** An inline style may change in every frame, as for a parallax, without changing its picture. */
const OF_PICTURES =
  /(background|border-image|content|list-style|--)[^:;]*:(?:"[^"]*"|\([^)]*\)|[^;])*/gi;

/**
 * Pictures that CSS paints. They are found from the rules and inline styles that name them.
 * @param {import("../../filter.js").Parts} parts
 */
export function cssSurfaces(parts) {
  const sheets = new StyleSheets(parts, (root, reading) => matcher.setRules(root, reading));
  const backgrounds = new Backgrounds(parts, sheets.reader);
  const matcher = new RuleMatcher(parts, backgrounds);
  /** @type {WeakMap<Element, string>} */
  const declared = new WeakMap();
  /** @type {Set<Element>} */
  const due = new Set();
  let settling = 0;

  sheets.onEdited = () => {
    matcher.checkWatched();
    backgrounds.checkOverridden();
    parts.guard.restyled();
  };
  backgrounds.onDecided = () => {
    if (settling) return;
    settling = requestIdleCallback(() => {
      settling = 0;
      matcher.checkWatched();
      // An element may have lost its picture while that was being judged.
      parts.guard.restyled();
    });
  };

  /** @param {Element} element */
  function inspectSoon(element) {
    if (!due.size) {
      queueMicrotask(() => {
        const elements = [...due];
        due.clear();
        backgrounds.inspect(elements, "");
      });
    }
    due.add(element);
  }

  /** @param {Element} element */
  function onInline(element) {
    const style = element.getAttribute("style") ?? "";
    // One that has entered the page may get another picture from its new place.
    const now = [
      element.isConnected,
      style.match(OF_PICTURES),
      element.getAttribute("background"),
    ].join();
    if (now === declared.get(element)) return;
    if (!declared.has(element))
      observer.observe(element, { attributeFilter: ["style", "background"] });
    declared.set(element, now);
    if (style.includes("--")) sheets.noteInline(element);
    inspectSoon(element);
  }
  // It ceases to match when it loses its picture.
  const observer = new MutationObserver((mutations) => {
    for (const { target } of mutations) onInline(/** @type {Element} */ (target));
  });
  parts.signal.addEventListener("abort", () => observer.disconnect());

  return {
    /** @type {Surface[]} */
    surfaces: [sheets, { selector: INLINE, found: onInline }],
    backgrounds,
    onSheets: (/** @type {Root} */ root) => sheets.changed(root),
    onAnimated: inspectSoon,
    /** Makes sure that every element with a picture has a verdict. */
    findAll: () => backgrounds.visit(matcher.allSubjects()),
    unsettle: () => matcher.unsettle(),
  };
}
