// From a rule's selector to the elements that it styles.

import { anyRootOf } from "../../page/roots.js";

const PSEUDO = /^((?:"[^"]*"|\\.|[^"\\])*?)(::(?:part|slotted)\(.*?\)+[^:]*(?::[^:]+)*)?(::.*)?$/s;

/** @type {Map<string, {query: string, reach: string, pseudo: string}>} */
const parsed = new Map();

/** @param {string} selector */
export function parseSelector(selector) {
  let parts = parsed.get(selector);
  if (!parts) {
    const [, start = "*", reach = "", pseudo = ""] = selector.match(PSEUDO) ?? [];
    const query = /(^|[\s>+~])$/.test(start) ? `${start}*` : start;
    parts = { query, reach, pseudo };
    parsed.set(selector, parts);
  }
  return parts;
}

/**
 * It may give more than the rule styles.
 * @param {string} selector
 * @param {Root} root That has the rule.
 * @param {Node[]} [scopes] Where to look, if not everywhere.
 * @returns {Element[]}
 */
export function subjectsOf(selector, root, scopes = [root]) {
  const { query, reach } = parseSelector(selector);
  const host = "host" in root ? [root.host] : [];
  if (reach.startsWith("::slotted")) return host.flatMap(({ children }) => [...children]);
  const found = query.includes(":host") && !/[\s>+~]/.test(query.replace(/\(.*\)/, "")) ? host : [];
  try {
    for (const scope of /** @type {(Element | Root)[]} */ (scopes)) {
      if (scope !== root && scope.getRootNode() !== root) continue;
      if ("matches" in scope && scope.matches(query)) found.push(scope);
      for (const element of scope.querySelectorAll(query)) found.push(element);
    }
  } catch {
    // Such as a namespace's prefix, which only its own sheet knows.
  }
  return reach ? found.flatMap(partsIn) : found;
}

/**
 * @param {Element} host
 * @returns {Element[]}
 */
function partsIn(host) {
  const inner = [...(anyRootOf(host)?.querySelectorAll("[part], [exportparts]") ?? [])];
  return inner.flatMap((one) => (one.hasAttribute("exportparts") ? [one, ...partsIn(one)] : one));
}
