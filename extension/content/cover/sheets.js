import { WeakList } from "../weak-list.js";

/** Style sheets of ours, in the document and in shadow roots. Adopted ones are not in the DOM. */
export class Sheets {
  /** @type {WeakMap<Root, Map<string, {css: string, sheet: CSSStyleSheet}>>} */
  #adopted = new WeakMap();
  /** @type {WeakList<Root>} */
  #roots = new WeakList();
  /** @type {{css: string, home: Document, sheet: CSSStyleSheet} | null} Many roots are alike. */
  #last = null;
  /** @type {WeakSet<CSSStyleSheet>} */
  #made = new WeakSet();
  #signal;

  /** @param {AbortSignal} signal Takes them all away. */
  constructor(signal) {
    this.#signal = signal;
    signal.addEventListener("abort", () => {
      for (const root of this.#roots) {
        for (const name of this.#adopted.get(root)?.keys() ?? []) this.#remove(root, name);
      }
    });
  }

  /**
   * @param {Root} root
   * @param {string} name It replaces the root's sheet of this name.
   * @param {string} css
   */
  set(root, name, css) {
    const adopted = this.#adopted.get(root) ?? new Map();
    if (this.#signal.aborted || css === (adopted.get(name)?.css ?? "")) return;
    this.#remove(root, name);
    const home = root.ownerDocument ?? /** @type {Document} */ (root);
    if (!css || !home.defaultView) return;
    if (this.#last?.css !== css || this.#last.home !== home) {
      this.#last = { css, home, sheet: new home.defaultView.CSSStyleSheet() };
      this.#last.sheet.replaceSync(css);
      this.#made.add(this.#last.sheet);
    }
    this.#adopted.set(root, adopted.set(name, { css, sheet: this.#last.sheet }));
    this.#roots.add(root);
    this.restore(root);
  }

  /**
   * Pages replace a root's whole list, also with a copy of another's or of an earlier one.
   * @param {Root} root
   */
  restore(root) {
    const wanted = Array.from(this.#adopted.get(root)?.values() ?? [], ({ sheet }) => sheet);
    const list = root.adoptedStyleSheets;
    for (let index = list.length - 1; index >= 0; index--) {
      if (this.#made.has(list[index]) && !wanted.includes(list[index])) list.splice(index, 1);
    }
    for (const sheet of wanted) if (!list.includes(sheet)) list.push(sheet);
  }

  /**
   * @param {Root} root
   * @returns {CSSStyleSheet[]}
   */
  ofThePage(root) {
    return [...root.styleSheets, ...root.adoptedStyleSheets].filter((one) => !this.#made.has(one));
  }

  /**
   * @param {Root} root
   * @param {string} name
   */
  #remove(root, name) {
    const adopted = this.#adopted.get(root);
    const sheet = adopted?.get(name)?.sheet;
    const index = sheet ? root.adoptedStyleSheets.indexOf(sheet) : -1;
    if (index >= 0) root.adoptedStyleSheets.splice(index, 1);
    adopted?.delete(name);
  }
}
