/**
 * A set that can be iterated, and keeps nothing alive.
 * @template {object} Item
 */
export class WeakList {
  /** @type {Set<WeakRef<Item>>} */
  #references = new Set();
  /** @type {WeakMap<Item, WeakRef<Item>>} */
  #referenceTo = new WeakMap();
  #pruneAt = 1000;

  /** @param {Item} item */
  add(item) {
    if (this.#referenceTo.has(item)) return;
    const reference = new WeakRef(item);
    this.#referenceTo.set(item, reference);
    this.#references.add(reference);
    if (this.size > this.#pruneAt) this.#pruneAt = 1000 + 2 * [...this].length;
  }

  /** @param {Item} item */
  has(item) {
    return this.#referenceTo.has(item);
  }

  /** @param {Item} item */
  delete(item) {
    const reference = this.#referenceTo.get(item);
    this.#referenceTo.delete(item);
    return reference !== undefined && this.#references.delete(reference);
  }

  /** It counts the items collected since the last iteration too. */
  get size() {
    return this.#references.size;
  }

  *[Symbol.iterator]() {
    for (const reference of this.#references) {
      const item = reference.deref();
      if (item) yield item;
      else this.#references.delete(reference);
    }
  }
}
