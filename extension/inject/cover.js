// The content scripts share one scope, in the manifest's order.

/** An element's mark, which cover.css reads. The page can copy or drop it, so it is kept here. */
const cover = (() => {
  const attribute = "data-edgeveil";
  /** @type {WeakMap<Element, Outcome>} */
  const marks = new WeakMap();

  // For where the manifest's cover.css does not reach: shadow roots, and frames without a script.
  const rule = `@layer edgeveil { img:not([${attribute}="passed"]) {
    filter: contrast(0) blur(24px) !important; transition: none !important } }`;
  /** @type {WeakMap<Document, CSSStyleSheet>} A sheet cannot be shared between documents. */
  const sheets = new WeakMap();

  /** @param {Document | ShadowRoot} root */
  function extendTo(root) {
    const home = root.ownerDocument ?? /** @type {Document} */ (root);
    if (root === document || !home.defaultView) return;
    let sheet = sheets.get(home);
    if (!sheet) {
      sheet = new home.defaultView.CSSStyleSheet();
      sheet.replaceSync(rule);
      sheets.set(home, sheet);
    }
    if (!root.adoptedStyleSheets.includes(sheet)) root.adoptedStyleSheets.push(sheet);
  }

  // Only this extension's scripts can see a property that they put on a node.
  const hasScript = Symbol.for("edgeveil.has-script");
  Reflect.set(document, hasScript, true);

  /**
   * Two frames' scripts must not mark one element, or each would undo the other for ever.
   * @param {Node} node
   */
  function isOurs(node) {
    const home = node.ownerDocument ?? /** @type {Document} */ (node);
    return home === document || (home.defaultView !== null && !Reflect.get(home, hasScript));
  }

  /** @param {Element} element */
  function restore(element) {
    if (!isOurs(element)) return;
    const mark = marks.get(element) ?? null;
    if (element.getAttribute(attribute) === mark) return;
    if (mark) element.setAttribute(attribute, mark);
    else element.removeAttribute(attribute);
  }

  return {
    attribute,
    extendTo,
    isOurs,
    restore,
    /**
     * @param {Element} element
     * @param {Outcome} outcome
     */
    set(element, outcome) {
      marks.set(element, outcome);
      restore(element);
    },
  };
})();
