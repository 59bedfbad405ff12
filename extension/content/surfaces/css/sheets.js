import { sheetText } from "../../capture/files.js";
import { RULES_EDITED, SHEETS_EDITED } from "../../events.js";
import { RuleReader } from "./rules.js";

/** @typedef {import("./rules.js").PictureRule} PictureRule */
/**
 * @typedef {object} Reading
 * @property {PictureRule[]} rules
 * @property {boolean} [pending] Another site's sheet is being fetched.
 * @property {boolean} [failed] One could not be.
 */

const LOADING_MS = 30_000;
const IMPORT = /@import\s*(?:url\(\s*)?["']?([^"')\s]+(?:\s[^"')]*(?=["']))?)/gi;

/**
 * Keeps track of every root's style sheets, and tells which of their rules may paint pictures.
 * @implements {Surface}
 */
export class StyleSheets {
  selector = 'style, link[rel~="stylesheet" i], link[rel~="preload" i][as="style" i]';
  reader = new RuleReader();
  /** @type {WeakMap<CSSStyleSheet, Reading>} Of those that are complete. */
  #readings = new WeakMap();
  /** @type {Map<string, {sheet: CSSStyleSheet, base: string, imports: string[]} | "pending" | "failed">} */
  #fetched = new Map();
  /** @type {Map<string, CSSStyleSheet>} By text. */
  #parsed = new Map();
  /** @type {Map<Element, number>} Links and imports, with the time to give up on each. */
  #loading = new Map();
  /** @type {WeakSet<Node>} */
  #broken = new WeakSet();
  /** @type {Set<Root>} */
  #due = new Set();
  #observer = new MutationObserver((mutations) => {
    for (const { target } of mutations) {
      const owner = target.nodeType === Node.TEXT_NODE ? target.parentElement : target;
      if (owner) this.found(/** @type {Element} */ (owner));
    }
  });
  #frame = 0;
  #carriers = 0;
  #parts;
  #onRead;

  /**
   * @param {import("../../filter.js").Parts} parts
   * @param {(root: Root, reading: Reading) => void} onRead
   */
  constructor(parts, onRead) {
    const { signal } = parts;
    this.#parts = parts;
    this.#onRead = onRead;
    // The last resort, for a change that nothing else reports.
    const loads = new PerformanceObserver((list) => {
      const entries = /** @type {PerformanceResourceTiming[]} */ (list.getEntries());
      const { named } = this.reader;
      const strays = entries.filter(
        ({ initiatorType, name }) => initiatorType === "css" && !named.has(name),
      );
      for (const { name } of strays) named.add(name);
      if (strays.some(({ name }) => !/\.(css|woff2?|[ot]tf)\b/.test(name))) this.#readAll("rules");
    });
    loads.observe({ type: "resource" });
    signal.addEventListener("abort", () => {
      loads.disconnect();
      this.#observer.disconnect();
    });
  }

  /** Any sheet has changed, perhaps without naming a picture. */
  onEdited = () => {};

  /** @param {Event} event */
  #onEdit = (event) => {
    if (this.#parts.signal.aborted) return;
    const css = String(/** @type {CustomEvent} */ (event).detail);
    if (this.reader.mayPaint(css)) this.#readAll(event.type === RULES_EDITED ? "rules" : "sheets");
    this.onEdited();
  };

  /** @param {Element} owner */
  found(owner) {
    const isLink = owner.localName === "link";
    const changes = isLink
      ? { attributes: true }
      : { childList: true, characterData: true, subtree: true };
    this.#observer.observe(owner, changes);
    const css = isLink ? "" : (owner.textContent ?? "");
    // The parser gives a style element its sheet at its end tag, with no mutation.
    const unparsed = !isLink && document.readyState === "loading" && !Reflect.get(owner, "sheet");
    if (isLink || unparsed || css.includes("@import")) {
      for (const type of ["load", "error"]) owner.addEventListener(type, this);
      const awaited = !isLink || owner.matches('[rel~="stylesheet" i]:not([disabled])');
      if (awaited) this.#loading.set(owner, performance.now() + LOADING_MS);
      this.#frame ||= requestAnimationFrame(() => this.#checkLoading());
    }
    this.changed(/** @type {Root} */ (owner.getRootNode()));
  }

  /** @param {Event} event */
  handleEvent({ type, target }) {
    const owner = /** @type {Element} */ (target);
    this.#loading.delete(owner);
    if (type === "error") this.#broken.add(owner);
    else this.#broken.delete(owner);
    this.changed(/** @type {Root} */ (owner.getRootNode()));
  }

  /** @param {Root} root */
  changed(root) {
    if (!("styleSheets" in root)) return;
    if (!this.#due.size) queueMicrotask(() => this.#readDue());
    this.#due.add(root);
  }

  /** @param {Element} element Whose inline style may define a variable. */
  noteInline(element) {
    this.reader.noteVariables(/** @type {HTMLElement} */ (element).style, element.baseURI);
    if (this.reader.carriers.size !== this.#carriers) this.changed(document);
  }

  /** A sheet can be painted before its load event. */
  #checkLoading() {
    this.#frame = 0;
    for (const [owner, deadline] of this.#loading) {
      const { sheet } = /** @type {HTMLLinkElement} */ (owner);
      if (sheet && !this.#readings.has(sheet))
        this.changed(/** @type {Root} */ (owner.getRootNode()));
      else if (sheet || !owner.isConnected || performance.now() > deadline)
        this.#loading.delete(owner);
    }
    if (!this.#loading.size || this.#parts.signal.aborted) return;
    this.#frame = requestAnimationFrame(() => this.#checkLoading());
  }

  /** @param {"sheets" | "rules"} outdated */
  #readAll(outdated) {
    if (outdated === "rules") this.reader.forget();
    this.#readings = new WeakMap();
    for (const root of this.#parts.roots.all) this.changed(root);
  }

  #readDue() {
    // Each time, since document.open() drops every listener.
    for (const type of [SHEETS_EDITED, RULES_EDITED]) document.addEventListener(type, this.#onEdit);
    for (const root of this.#due) {
      if (this.#parts.signal.aborted) return;
      const reading = this.#readRoot(root);
      this.#due.delete(root);
      this.#onRead(root, reading);
      // What has been read so far may use a carrier that has only now been found.
      if (this.reader.carriers.size === this.#carriers) continue;
      this.#carriers = this.reader.carriers.size;
      this.#inlineRules = this.reader.inlineRules();
      this.#readAll("sheets");
    }
    this.onEdited();
  }
  /** @type {PictureRule[]} */
  #inlineRules = [];

  /** @param {Root} root */
  #readRoot(root) {
    const sheets = this.#parts.sheets.ofThePage(root);
    // Off the page a style element has no sheet, and nothing tells this root when it gets one.
    for (const { textContent } of root.isConnected ? [] : root.querySelectorAll("style")) {
      if (this.reader.mayPaint(textContent)) sheets.push(this.#parse(textContent));
    }
    const readings = sheets.map((sheet) => this.#readSheet(sheet, sheet.href ?? root.baseURI));
    return joined([{ rules: this.#inlineRules }, ...readings]);
  }

  /**
   * @param {CSSStyleSheet} sheet
   * @param {string} base
   * @returns {Reading}
   */
  #readSheet(sheet, base) {
    const known = this.#readings.get(sheet);
    if (known) return known;
    let rules;
    try {
      rules = [...sheet.cssRules];
    } catch {
      const broken = sheet.ownerNode && this.#broken.has(sheet.ownerNode);
      const reading = broken ? { rules: [] } : this.#readForeign(base, []);
      if (!reading.pending) this.#readings.set(sheet, reading);
      return reading;
    }
    let complete = true;
    /** @type {Reading[]} */
    const imported = [];
    const own = rules.flatMap((rule) => {
      if (!("styleSheet" in rule)) return this.reader.read(rule, base);
      const inner = /** @type {CSSImportRule} */ (rule).styleSheet;
      if (inner) imported.push(this.#readSheet(inner, inner.href ?? base));
      const owner = /** @type {Element} */ (sheet.ownerNode);
      complete &&=
        !this.#loading.has(owner) &&
        (!inner || this.#readings.has(inner)) &&
        Boolean(inner || owner);
      return [];
    });
    const reading = joined([{ rules: own }, ...imported]);
    if (complete) this.#readings.set(sheet, reading);
    return reading;
  }

  /**
   * @param {string} url
   * @param {string[]} importers
   * @returns {Reading}
   */
  #readForeign(url, importers) {
    if (!this.#fetched.has(url)) this.#fetch(url);
    const fetched = this.#fetched.get(url) ?? "pending";
    if (typeof fetched === "string") return { rules: [], [fetched]: true };
    const chain = [...importers, url];
    const imports = fetched.imports.filter((one) => !chain.includes(one));
    const own = this.#readSheet(fetched.sheet, fetched.base);
    return joined([own, ...imports.map((one) => this.#readForeign(one, chain))]);
  }

  /** @param {string} url */
  async #fetch(url) {
    const { server, signal, roots } = this.#parts;
    this.#fetched.set(url, "pending");
    await server.allowed;
    const file = await sheetText(url, signal).catch(() => null);
    if (file) {
      const css = file.css.replace(/\/\*.*?\*\//gs, "");
      const imports = [...css.matchAll(IMPORT)].flatMap(
        ([, one]) => URL.parse(one, file.base)?.href ?? [],
      );
      this.#fetched.set(url, { sheet: parse(css), base: file.base, imports });
    } else this.#fetched.set(url, "failed");
    for (const root of roots.all) this.changed(root);
  }

  /** @param {string} css */
  #parse(css) {
    const sheet = this.#parsed.get(css) ?? parse(css);
    if (this.#parsed.size > 200) this.#parsed.clear();
    this.#parsed.set(css, sheet);
    return sheet;
  }
}

/** @param {string} css */
function parse(css) {
  const sheet = new CSSStyleSheet();
  // A constructed sheet takes no imports, and would say so in the console.
  sheet.replaceSync(css.replace(/@import(?:"[^"]*"|'[^']*'|\([^)]*\)|[^;])*;/gi, ""));
  return sheet;
}

/**
 * @param {Reading[]} readings
 * @returns {Reading}
 */
const joined = (readings) => ({
  rules: readings.flatMap(({ rules }) => rules),
  pending: readings.some(({ pending }) => pending),
  failed: readings.some(({ failed }) => failed),
});
