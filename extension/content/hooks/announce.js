import { ANNOUNCED, NEWS } from "../events.js";
import { soon } from "./hook.js";

/** @type {Set<Root>} */
const due = new Set();
/** @type {WeakSet<Root>} */
const known = new WeakSet([document]);

/**
 * The content script listens in every root that it knows of.
 * @param {Element | Document} subject
 * @param {number} detail
 */
export function announce(subject, detail) {
  const root = subject.getRootNode();
  if (root instanceof ShadowRoot && !known.has(root)) announceRoot(root);
  if (root === document || root instanceof ShadowRoot) {
    subject.dispatchEvent(new FocusEvent(ANNOUNCED, { detail }));
  } else {
    // Nothing listens above what is off the page. relatedTarget carries it across worlds.
    document.dispatchEvent(new FocusEvent(ANNOUNCED, { detail, relatedTarget: subject }));
  }
}

/** @param {Root} root */
function announceRoot(root) {
  due.delete(root);
  known.add(root);
  announce(root instanceof ShadowRoot ? root.host : root, NEWS.root);
}

/**
 * Once for all that a script does to it, and before that is painted.
 * @param {Root} root
 */
export function announceSoon(root) {
  if (!due.size) afterMicrotasks(3, () => due.forEach(announceRoot));
  due.add(root);
}

/**
 * A component fills its root a few microtasks later. One search then costs less than mutations.
 * @param {number} count
 * @param {() => void} callback
 */
function afterMicrotasks(count, callback) {
  soon(count > 1 ? () => afterMicrotasks(count - 1, callback) : callback);
}
