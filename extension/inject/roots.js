/**
 * Watch the document and every shadow root in it on behalf of `surfaces`. Mutation callbacks run
 * before the next paint, so a surface can cover a changed element in time.
 * @param {Surface[]} surfaces
 */
function watchRoots(surfaces) {
  const attributeFilter = [cover.attribute, ...surfaces.flatMap((surface) => surface.attributes)];
  const observer = new MutationObserver((mutations) => {
    for (const mutation of mutations) {
      const root = mutation.target.getRootNode();
      // Frameworks replace a root's style sheets after attaching it.
      if (root instanceof ShadowRoot) cover.extendTo(root);
      if (mutation.attributeName === cover.attribute) {
        cover.restore(/** @type {Element} */ (mutation.target));
        continue;
      }
      // document.open() drops every listener.
      if (mutation.target === document) listen(document);
      for (const node of mutation.addedNodes) if (node instanceof Element) search(node);
      for (const surface of surfaces) surface.mutated(mutation);
    }
  });
  /** @type {WeakSet<Document | ShadowRoot>} */
  const watched = new WeakSet();

  /** @param {Document | ShadowRoot} root */
  function watch(root) {
    if (root instanceof ShadowRoot) cover.extendTo(root);
    if (!watched.has(root)) {
      watched.add(root);
      observer.observe(root, { subtree: true, childList: true, attributeFilter });
      listen(root);
    }
    for (const child of root.children) search(child);
  }

  /** @param {Document | ShadowRoot} root */
  function listen(root) {
    root.addEventListener("edgeveil-shadow-root", onShadowRoot, true);
    root.addEventListener("DOMContentLoaded", onParsed);
    for (const surface of surfaces) {
      for (const type of surface.events) root.addEventListener(type, surface, true);
    }
  }

  /** @param {Element} top */
  function search(top) {
    for (const element of [top, ...top.querySelectorAll("*")]) {
      for (const surface of surfaces) if (element.matches(surface.selector)) surface.found(element);
      const root = element instanceof HTMLElement && chrome.dom.openOrClosedShadowRoot(element);
      if (root) watch(root);
    }
  }

  /** @param {Event} event */
  function onShadowRoot(event) {
    if (event.target instanceof Element) search(event.target);
  }

  /** The parser attaches a declared shadow root without any mutation. */
  function onParsed() {
    watch(document);
  }

  watch(document);
}
