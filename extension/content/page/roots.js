import { IN_FIREFOX } from "../../shared/browser.js";
import { ANNOUNCED, NEWS } from "../events.js";
import { WeakList } from "../weak-list.js";

// Only this extension's scripts can see a property that they put on a node.
const HAS_SCRIPT = Symbol.for("edgeveil.has-script");
const FRAMES = "iframe, frame";
/** Past this many changes at once, one search of what holds them all is quicker than one for each. */
const MANY_CHANGES = 100;

/**
 * Finds the surfaces' elements in the document and every shadow root in it. Mutation callbacks run
 * before the next paint, and the browser does the searching, so no script visits other elements.
 *
 * Chromium gives no content script to a frame that is written to before it has loaded, so its
 * parent's script watches it too. Its nodes are of another realm: `instanceof` will not do.
 */
export class Roots {
  /** @type {WeakList<Root>} */
  all = new WeakList();
  /** @type {Surface[]} */
  #surfaces = [];
  #selector = "";
  /** @type {WeakSet<Node>} */
  #watched = new WeakSet();
  #observer = new MutationObserver((mutations) => this.#onMutations(mutations));
  /** Once a page has roots that can be cloned or parsed, which no hook sees, it is searched. */
  #hasSilentRoots = false;
  #signal;
  /** @type {(root: Root) => void} When a root is found, and when its adopted sheets may change. */
  onSheets = () => {};
  /** @type {(element: Element) => void} When the page's script has animated it. */
  onAnimated = () => {};

  /** @param {AbortSignal} signal */
  constructor(signal) {
    this.#signal = signal;
    Reflect.set(document, HAS_SCRIPT, true);
    signal.addEventListener("abort", () => this.#observer.disconnect());
  }

  /** @param {Surface[]} surfaces */
  start(surfaces) {
    this.#surfaces = [...surfaces, { selector: FRAMES, found: (one) => this.#enterFrame(one) }];
    this.#selector = this.#surfaces.map(({ selector }) => selector).join();
    this.#watch(document);
    this.#searchForRoots(document);
  }

  /**
   * Two frames' scripts must not both look after one element.
   * @param {Node} node
   */
  #isOurs(node) {
    const home = node.ownerDocument ?? /** @type {Document} */ (node);
    if (home === document) return true;
    return home.defaultView !== null && !Reflect.get(home, HAS_SCRIPT);
  }

  /** @param {Root} root */
  #watch(root) {
    if (this.#watched.has(root) || !this.#isOurs(root)) return;
    this.#watched.add(root);
    this.all.add(root);
    const attributeFilter = ["style", "background", "type"];
    this.#observer.observe(root, { subtree: true, childList: true, attributeFilter });
    root.addEventListener(ANNOUNCED, this, true);
    this.onSheets(root);
    this.#find(root);
  }

  /** @param {MutationRecord[]} mutations */
  #onMutations(mutations) {
    /** @type {Set<Element | Root>} */
    const added = new Set();
    /** @type {Set<Element>} */
    const changed = new Set();
    const parsing = document.readyState === "loading";
    const many = mutations.length > MANY_CHANGES && !parsing && !this.#hasSilentRoots;
    /** @type {Set<Node>} */
    const parents = new Set();
    /** @type {Element | undefined} */
    let last;
    for (const mutation of mutations) {
      const { target } = mutation;
      // The parser reports each node, and the search of the outermost will find it.
      if (last?.contains(target) && !mutation.attributeName) continue;
      if (mutation.attributeName) changed.add(/** @type {Element} */ (target));
      else if (parents.add(target) && !many) {
        for (const node of mutation.addedNodes) {
          if (node.nodeType !== Node.ELEMENT_NODE) continue;
          last = /** @type {Element} */ (node);
          added.add(last);
        }
      }
    }
    // document.open() drops every listener.
    for (const parent of parents) {
      if (parent.nodeType === Node.DOCUMENT_NODE) parent.addEventListener(ANNOUNCED, this, true);
    }
    for (const [root, holder] of many ? holdersOf(parents) : []) {
      if (this.#watched.has(root)) added.add(holder);
    }
    for (const top of added) {
      if (added.has(/** @type {Element} */ (top.parentNode)) || !this.#isOurs(top)) continue;
      this.#find(top);
      const isHooked = (top.ownerDocument ?? top) === document;
      if (parsing || this.#hasSilentRoots || !isHooked) this.#searchForRoots(top);
    }
    for (const element of changed) if (element.matches(this.#selector)) this.#found(element);
    if (parsing) this.#checkOpenElements();
  }

  /** @param {Element | Root} top */
  #find(top) {
    if ("matches" in top && top.matches(this.#selector)) this.#found(top);
    if (!top.firstElementChild) return;
    for (const element of top.querySelectorAll(this.#selector)) this.#found(element);
  }

  /** @param {Element} element */
  #found(element) {
    for (const surface of this.#surfaces) {
      if (element.matches(surface.selector)) surface.found(element);
    }
  }

  /** @param {Element} frame */
  #enterFrame(frame) {
    frame.addEventListener("load", this);
    const inner = /** @type {HTMLIFrameElement} */ (frame).contentDocument;
    if (!inner || this.#watched.has(inner) || !this.#isOurs(inner)) return;
    this.#watch(inner);
    this.#searchForRoots(inner);
  }

  /**
   * The parser attaches shadow roots without a mutation or a hook, so these must be asked for.
   * @param {Element | Root | DocumentFragment} top
   */
  #searchForRoots(top) {
    const walker = document.createTreeWalker(top, NodeFilter.SHOW_ELEMENT);
    let node = top.nodeType === Node.ELEMENT_NODE ? top : walker.nextNode();
    for (; node; node = walker.nextNode()) this.#enter(/** @type {Element} */ (node));
  }

  /** @param {Element} element */
  #enter(element) {
    if (element.localName === "template") {
      const { content } = /** @type {HTMLTemplateElement} */ (element);
      if (content) this.#searchForRoots(content);
    }
    const root = anyRootOf(element);
    if (!root || this.#watched.has(root)) return;
    this.#hasSilentRoots ||= root.clonable;
    this.#watch(root);
    this.#searchForRoots(root);
  }

  /** A host's root may come in a later piece of the page than the host, with no other change. */
  #checkOpenElements() {
    if (this.#frame) return;
    let open = this.#lastElements();
    const check = () => {
      const now = this.#lastElements();
      for (const element of [...open, ...now]) this.#enter(element);
      open = now;
      const goOn = document.readyState === "loading" && !this.#signal.aborted;
      this.#frame = goOn ? requestAnimationFrame(check) : 0;
    };
    this.#frame = requestAnimationFrame(check);
    const searchAll = () => this.#searchForRoots(document);
    document.addEventListener("DOMContentLoaded", searchAll, { signal: this.#signal });
  }
  #frame = 0;

  #lastElements() {
    const elements = [];
    for (let last = document.lastElementChild; last; last = last.lastElementChild) {
      elements.push(last);
    }
    return elements;
  }

  /** @param {Event} event */
  handleEvent(event) {
    if (this.#signal.aborted) return;
    const { relatedTarget, target, detail } = /** @type {FocusEvent} */ (event);
    const element = /** @type {Element} */ (relatedTarget ?? target);
    if (event.type === "load") return this.#enterFrame(element);
    if (detail === NEWS.animation) return this.onAnimated(element);
    if (detail === NEWS.parsed) {
      this.#hasSilentRoots = true;
      for (const root of [...this.all]) this.#searchForRoots(root);
      return;
    }
    const root = element === /** @type {Node} */ (document) ? document : anyRootOf(element);
    if (!root) return;
    if (this.#watched.has(root)) return this.onSheets(root);
    this.#watch(root);
    if (this.#hasSilentRoots) this.#searchForRoots(root);
  }
}

/**
 * For each root, the lowest node that holds all of these that are in it.
 * @param {Iterable<Node>} nodes
 */
function holdersOf(nodes) {
  /** @type {Map<Node, Element | Root>} */
  const holders = new Map();
  for (const node of nodes) {
    const root = node.getRootNode();
    let holder = holders.get(root) ?? node;
    while (!holder.contains(node)) holder = holder.parentNode ?? root;
    holders.set(root, /** @type {Element | Root} */ (holder));
  }
  return holders;
}

const POSSIBLE_HOSTS =
  /-|^(article|aside|blockquote|body|div|footer|h[1-6]|header|main|nav|p|section|span)$/;

/** @param {Element} element */
export function anyRootOf(element) {
  if (IN_FIREFOX) return element.openOrClosedShadowRoot;
  if (element.shadowRoot) return element.shadowRoot;
  if (!POSSIBLE_HOSTS.test(element.localName)) return null;
  if (element.namespaceURI !== "http://www.w3.org/1999/xhtml") return null;
  return chrome.dom.openOrClosedShadowRoot(/** @type {HTMLElement} */ (element));
}
