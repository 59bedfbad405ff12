import { addressesIn, splitList } from "./values.js";

/** The properties that paint pictures, and what hides one without changing the layout. */
const PAINTING = {
  "background-image": {
    shorthand: "background",
    // Chromium paints no colour under an opaque picture that repeats, whatever its size.
    // A page's transition would beat this, but none runs between `auto` and a length.
    hiding: "background-size: auto 0 !important; background-repeat: no-repeat !important;",
  },
  "border-image-source": { shorthand: "border-image", hiding: "border-image-slice: 0 !important;" },
  "list-style-image": { shorthand: "list-style", hiding: "list-style-image: none !important;" },
  content: { shorthand: "content", hiding: "opacity: 0 !important;" },
};
const HIDING_BACKGROUND = PAINTING["background-image"].hiding;
/** Hiding every `content` would hide its text too. */
export const HIDING_ALL = Object.values(PAINTING)
  .flatMap(({ shorthand, hiding }) => (shorthand === "content" ? [] : hiding))
  .join("");
/** A shorthand that has a variable, and is partly overridden, reads as empty. */
const ALWAYS = /url\(|image-set\(|@import|background(-image)?:\s*(inherit|;)/i;

/**
 * One selector of a rule that may paint a picture.
 * @typedef {object} PictureRule
 * @property {string} selector
 * @property {string} hiding Declarations.
 * @property {string[] | null} urls Null if only an element's computed style can tell.
 */

/** Finds the rules that may paint a picture, by naming it, or a variable or animation that does. */
export class RuleReader {
  /** @type {Map<string, string[]>} Such variables and animations, and each animation's pictures. */
  carriers = new Map();
  /** @type {Set<string>} Every address in the rules that it has read. */
  named = new Set();
  #mention = /(?!)/;
  /** @type {WeakMap<CSSRule, PictureRule[]>} */
  #read = new WeakMap();

  /**
   * A quick test, which errs towards yes.
   * @param {string} css
   */
  mayPaint(css) {
    return ALWAYS.test(css) || this.#mention.test(css);
  }

  forget() {
    this.#read = new WeakMap();
  }

  /**
   * @param {CSSRule} rule At the top of a sheet.
   * @param {string} base
   */
  read(rule, base) {
    return this.#read.getOrInsertComputed(rule, () => this.#rulesIn(rule, base, []));
  }

  /** For inline styles that use a carrier. */
  inlineRules() {
    return Array.from(this.carriers.keys(), (name) => {
      const mention = CSS.escape(name.startsWith("--") ? `(${name}` : name);
      return { selector: `[style*="${mention}"]`, hiding: HIDING_BACKGROUND, urls: null };
    });
  }

  /**
   * @param {CSSStyleDeclaration} style
   * @param {string} base
   */
  noteVariables(style, base) {
    for (const name of style) {
      if (!name.startsWith("--") || this.carriers.has(name)) continue;
      const value = style.getPropertyValue(name);
      if (addressesIn(value, base).length || this.#mention.test(value)) this.#carry(name, []);
    }
  }

  /**
   * @param {string} name
   * @param {string[]} urls
   */
  #carry(name, urls) {
    const isNew = !this.carriers.has(name);
    this.carriers.set(name, urls);
    if (!isNew) return;
    const names = Array.from(this.carriers.keys(), (one) => RegExp.escape(one));
    this.#mention = new RegExp(`(?<![\\w-])(${names.join("|")})(?![\\w-])`);
    this.forget();
  }

  /**
   * Conditions such as `@media` are taken to hold.
   * @param {CSSRule} rule
   * @param {string} base
   * @param {string[]} outer The selectors that it is nested in.
   * @returns {PictureRule[]}
   */
  #rulesIn(rule, base, outer) {
    const { cssText } = rule;
    if (!this.mayPaint(cssText) || cssText.startsWith("@import")) return [];
    const urls = addressesIn(cssText, base);
    for (const url of urls) if (!url.startsWith("data:")) this.named.add(url);
    if (/^@(-\w+-)?(keyframes|property)/.test(cssText)) {
      const paints = /background|border-image|content|list-style|--/.test(cssText);
      if (paints && (urls.length || this.#mention.test(cssText.replace(/^[^{]*/, "")))) {
        this.#carry(/** @type {CSSKeyframesRule} */ (rule).name, urls);
      }
      return [];
    }
    if (/^@(font-face|page|counter-style)/.test(cssText)) return [];
    const { selectorText, start, style, cssRules = [] } = /** @type {any} */ (rule);
    const written = selectorText ?? start;
    const selectors = written ? splitList(written).map((one) => nested(one, outer)) : outer;
    return [
      ...(style ? this.#declared(style, base, selectors) : []),
      ...[...cssRules].flatMap((inner) => this.#rulesIn(inner, base, selectors)),
    ];
  }

  /**
   * @param {CSSStyleDeclaration} style
   * @param {string} base
   * @param {string[]} selectors
   */
  #declared(style, base, selectors) {
    this.noteVariables(style, base);
    const declared = new Set(style);
    const animation = style.animationName || style.animation;
    let indirect = this.#mention.test(animation);
    let hiding = indirect ? HIDING_BACKGROUND : "";
    /** @type {string[]} */
    const urls = [];
    for (const [name, property] of Object.entries(PAINTING)) {
      if (!declared.has(name)) continue;
      const value = style.getPropertyValue(name) || style.getPropertyValue(property.shorthand);
      const unknown =
        this.#mention.test(value) || (name === "background-image" && /^(inherit)?$/.test(value));
      const named = addressesIn(value, base);
      if (unknown || named.length) hiding += property.hiding;
      indirect ||= unknown;
      urls.push(...named);
    }
    if (!hiding) return [];
    return selectors.map((selector) => ({ selector, hiding, urls: indirect ? null : urls }));
  }
}

/**
 * @param {string} selector
 * @param {string[]} outer
 */
function nested(selector, outer) {
  const parent = outer.length ? `:is(${outer.join()})` : ":root";
  return selector.replace(/"[^"]*"|\\.|&|:scope\b/g, (token) =>
    /^[&:]/.test(token) ? parent : token,
  );
}
