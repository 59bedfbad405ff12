// The content scripts share one scope, in the manifest's order.

/** An element's mark, which cover.css reads. The page can copy or drop it, so it is kept here. */
const cover = (() => {
  const attribute = "data-edgeveil";
  /** @type {WeakMap<Element, Outcome>} */
  const marks = new WeakMap();

  // cover.css reaches shadow roots only as a user style sheet, which may come after a paint.
  const shadowSheet = new CSSStyleSheet();
  shadowSheet.replaceSync(`@layer edgeveil { img:not([${attribute}="passed"]) {
    filter: contrast(0) blur(24px) !important; transition: none !important } }`);

  /** @param {Element} element */
  function restore(element) {
    const mark = marks.get(element) ?? null;
    if (element.getAttribute(attribute) === mark) return;
    if (mark) element.setAttribute(attribute, mark);
    else element.removeAttribute(attribute);
  }

  return {
    attribute,
    restore,
    /**
     * @param {Element} element
     * @param {Outcome} outcome
     */
    set(element, outcome) {
      marks.set(element, outcome);
      restore(element);
    },
    /** @param {ShadowRoot} root */
    extendTo(root) {
      if (!root.adoptedStyleSheets.includes(shadowSheet)) root.adoptedStyleSheets.push(shadowSheet);
    },
  };
})();
