/** @typedef {(self: any, parameters: any[], result: any) => void} After */

/** Angular replaces the global one, and checks the whole page after each such task. */
export const soon = queueMicrotask.bind(window);

/**
 * A proxy keeps the function's name, length and look.
 * @param {Function} original
 * @param {After} after
 */
const followed = (original, after) =>
  new Proxy(original, {
    apply(method, self, parameters) {
      const result = Reflect.apply(method, self, parameters);
      after(self, parameters, result);
      return result;
    },
  });

/**
 * Has `after` called after each of these methods, getters and setters that the browser has.
 * @param {string[]} classes
 * @param {string[]} names "set width" names a setter alone.
 * @param {After} after
 */
export function hook(classes, names, after) {
  for (const prototype of classes.map((name) => Reflect.get(window, name)?.prototype)) {
    for (const name of prototype ? names : []) hookOne(prototype, name, after);
  }
}

/**
 * @param {object} owner
 * @param {string} name
 * @param {After} after
 */
export function hookOne(owner, name, after) {
  const key = name.replace("set ", "");
  const descriptor = Object.getOwnPropertyDescriptor(owner, key);
  if (!descriptor) return;
  for (const part of /** @type {const} */ (["value", "get", "set"])) {
    const wanted = key === name || part === "set";
    if (wanted && descriptor[part]) descriptor[part] = followed(descriptor[part], after);
  }
  Object.defineProperty(owner, key, descriptor);
}
