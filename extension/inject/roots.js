/**
 * Watch the document and every shadow root in it on behalf of `surfaces`. Mutation callbacks run
 * before the next paint, so a surface can cover a changed element in time.
 *
 * The browser gives no content script to a frame that is written to before it has loaded, so its
 * parent's script watches it too. Its nodes are of another realm: `instanceof` will not do.
 * @param {Surface[]} surfaces
 */
function watchRoots(surfaces) {
  const attributeFilter = [cover.attribute, ...surfaces.flatMap((surface) => surface.attributes)];
  /** @type {WeakSet<Node>} */
  const watched = new WeakSet();

  const observer = new MutationObserver((mutations) => {
    for (const mutation of mutations) {
      const { target } = mutation;
      if (!cover.isOurs(target)) continue;
      const root = /** @type {Document | ShadowRoot} */ (target.getRootNode());
      // Frameworks replace a root's style sheets after attaching it.
      if (watched.has(root)) cover.extendTo(root);
      if (mutation.attributeName === cover.attribute) {
        cover.restore(/** @type {Element} */ (target));
        continue;
      }
      // document.open() drops every listener.
      if (target.nodeType === Node.DOCUMENT_NODE) listen(root);
      for (const node of mutation.addedNodes) {
        if (node.nodeType === Node.ELEMENT_NODE && cover.isOurs(node))
          search(/** @type {Element} */ (node));
      }
      for (const surface of surfaces) surface.mutated(mutation);
    }
  });

  /**
   * @param {Document | ShadowRoot} root
   * @param {boolean} [justParsed] The parser attaches declared shadow roots without a mutation.
   */
  function watch(root, justParsed = false) {
    if (!cover.isOurs(root)) return;
    cover.extendTo(root);
    if (watched.has(root) && !justParsed) return;
    watched.add(root);
    observer.observe(root, { subtree: true, childList: true, attributeFilter });
    listen(root);
    for (const child of root.children) search(child, justParsed);
  }

  /** @param {Document | ShadowRoot} root */
  function listen(root) {
    root.addEventListener("edgeveil-shadow-root", onShadowRoot, true);
    root.addEventListener("DOMContentLoaded", onParsed);
    root.addEventListener("load", onLoad, true);
    for (const surface of surfaces) {
      for (const type of surface.events) root.addEventListener(type, surface, true);
    }
  }

  /**
   * @param {Element} top
   * @param {boolean} [justParsed]
   */
  function search(top, justParsed = false) {
    for (const surface of surfaces) {
      if (top.matches(surface.selector)) surface.found(top);
      for (const element of top.querySelectorAll(surface.selector)) surface.found(element);
    }
    // Asking for a closed root is slow, and those that scripts attach are announced anyway.
    const declared = justParsed || top.ownerDocument.readyState === "loading";
    const walker = document.createTreeWalker(top, NodeFilter.SHOW_ELEMENT);
    do {
      const element = /** @type {Element} */ (walker.currentNode);
      const mayBeClosed = declared || element.localName.includes("-");
      const inner = mayBeClosed ? anyRootOf(element) : element.shadowRoot;
      if (inner) watch(inner, justParsed);
      watchFrame(element);
    } while (walker.nextNode());
  }

  /** @param {Element} element */
  function anyRootOf(element) {
    if (element.namespaceURI !== "http://www.w3.org/1999/xhtml") return null;
    return chrome.dom.openOrClosedShadowRoot(/** @type {HTMLElement} */ (element));
  }

  /** @param {Element} element */
  function watchFrame(element) {
    if (element.localName !== "iframe" && element.localName !== "frame") return;
    const inner = /** @type {HTMLIFrameElement} */ (element).contentDocument;
    if (inner) watch(inner);
  }

  /** @param {Event} event */
  function onShadowRoot(event) {
    const host = /** @type {FocusEvent} */ (event).relatedTarget ?? event.target;
    const root = anyRootOf(/** @type {Element} */ (host));
    if (root) watch(root);
  }

  /** @param {Event} event */
  function onParsed(event) {
    watch(/** @type {Document} */ (event.currentTarget), true);
  }

  /** @param {Event} event */
  function onLoad(event) {
    watchFrame(/** @type {Element} */ (event.target));
  }

  watch(document);
}
