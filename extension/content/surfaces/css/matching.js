import { flushStyle } from "../../page/flush.js";
import { Restyles } from "../../page/restyles.js";
import { WeakList } from "../../weak-list.js";
import { HIDING_ALL } from "./rules.js";
import { parseSelector, subjectsOf } from "./subjects.js";

/** @typedef {import("./rules.js").PictureRule} PictureRule */
/** @typedef {{element: Element, pseudo: string}} Subject */
/**
 * @typedef {object} State
 * @property {PictureRule[]} rules
 * @property {boolean} pending
 * @property {boolean} failed
 * @property {Set<PictureRule>} watched
 */

/** Both browsers let a script animate these, and so cover one element's alone. */
const COVERABLE = ["", "::before", "::after", "::backdrop"];
const SLICE_MS = 3;
/** The most of the time that searching takes on a page that keeps changing. */
const SHARE = 0.03;
const RETRY_MS = 3000;

/**
 * Finds the elements to which picture rules apply. A rule goes through three stages:
 *
 * 1. Hidden: a rule of ours with the same selector hides whatever it paints. The browser applies
 *    that by itself, so its elements are searched for only in idle time.
 * 2. Watched, once one is rendered: its elements are found before each paint, and covered one by one.
 * 3. Settled, once its pictures have passed: it costs nothing more.
 */
export class RuleMatcher {
  /** @type {WeakMap<Root, State>} */
  #states = new WeakMap();
  /** @type {WeakList<Root>} Those with any rule. */
  #roots = new WeakList();
  /** @type {WeakList<Root>} Those with a watched rule. */
  #watchedRoots = new WeakList();
  /** @type {WeakSet<PictureRule>} */
  #settled = new WeakSet();
  /** @type {WeakSet<PictureRule>} */
  #beingJudged = new WeakSet();
  #forWatched;
  #forHidden;
  /** An element can appear without any mutation or event, as when its frame does. */
  #unrendered = new ResizeObserver((entries) => {
    const appeared = entries.filter(({ target }) => target.checkVisibility());
    for (const { target } of appeared) this.#unrendered.unobserve(target);
    if (appeared.length) this.#searchSoon();
  });
  /** @type {Generator<void> | null} */
  #search = null;
  #searchIsDue = false;
  #searchIsScheduled = false;
  #restUntil = 0;
  #parts;
  #backgrounds;

  /**
   * @param {import("../../filter.js").Parts} parts
   * @param {import("./backgrounds.js").Backgrounds} backgrounds
   */
  constructor(parts, backgrounds) {
    this.#parts = parts;
    this.#backgrounds = backgrounds;
    this.#forWatched = new Restyles((scopes) => this.checkWatched(scopes), parts.signal);
    this.#forHidden = new Restyles(() => this.#searchSoon(), parts.signal);
    parts.signal.addEventListener("abort", () => this.#unrendered.disconnect());
    const searchNow = () => [...this.#searchAll()];
    window.addEventListener("beforeprint", searchNow, { signal: parts.signal });
  }

  /**
   * @param {Root} root
   * @param {import("./sheets.js").Reading} reading
   */
  setRules(root, { rules, pending = false, failed = false }) {
    const before = this.#states.get(root);
    if (!before && !rules.length && !pending && !failed) return;
    // A sheet that is read again gives equal rules.
    const earlier = new Map(before?.rules.map((rule) => [JSON.stringify(rule), rule]));
    const kept = [...new Set(rules.map((rule) => earlier.get(JSON.stringify(rule)) ?? rule))];
    const watched = new Set(kept.filter((rule) => before?.watched.has(rule)));
    this.#states.set(root, { rules: kept, pending, failed, watched });
    this.#roots.add(root);
    this.#hide(root);
    this.#restUntil = 0;
    this.#searchSoon();
  }

  /** For when the verdicts that settled rules may have changed. */
  unsettle() {
    const settled = this.#settled;
    this.#settled = new WeakSet();
    for (const root of this.#roots) {
      for (const rule of this.#state(root).rules) {
        if (settled.has(rule) && isCoverable(rule)) this.#watch(root, rule);
      }
      this.#hide(root);
    }
    this.checkWatched();
    this.#searchSoon();
  }

  /** Those of settled rules too, which are otherwise left alone. */
  allSubjects() {
    return [...this.#roots].flatMap((root) =>
      this.#state(root)
        .rules.filter(isCoverable)
        .flatMap((rule) => subjectsFor(rule, root)),
    );
  }

  /** @param {Node[]} [scopes] */
  checkWatched(scopes) {
    const found = [...this.#watchedRoots].flatMap((root) =>
      Array.from(root.isConnected ? this.#state(root).watched : [], (rule) => ({
        root,
        rule,
        subjects: subjectsFor(rule, root, scopes),
      })),
    );
    this.#backgrounds.visit(found.flatMap(({ subjects }) => subjects));
    if (scopes) return;
    for (const { root, rule, subjects } of found) {
      if (!rule.urls || !this.#backgrounds.maySettle(rule.urls, subjects)) continue;
      const { watched } = this.#state(root);
      this.#settled.add(rule);
      watched.delete(rule);
      if (!watched.size) this.#watchedRoots.delete(root);
    }
    if (!this.#watchedRoots.size) this.#forWatched.pause();
  }

  /** @param {Root} root */
  #state(root) {
    return /** @type {State} */ (this.#states.get(root));
  }

  /** @param {Root} root */
  #hiddenIn(root) {
    const { rules, watched } = this.#state(root);
    return rules.filter((rule) => !watched.has(rule) && !this.#settled.has(rule));
  }

  /** @param {Root} root */
  #hide(root) {
    const texts = this.#hiddenIn(root).map(({ selector, hiding }) => `${selector} { ${hiding} }`);
    // Until another site's sheet has been read, any element may have a picture.
    if (this.#state(root).pending) texts.push(`*, ::before, ::after, ::backdrop { ${HIDING_ALL} }`);
    this.#parts.sheets.set(
      root,
      "rules",
      texts.length ? `@layer edgeveil { ${texts.join("\n")} }` : "",
    );
    this.#backgrounds.onUnhidden();
  }

  /**
   * @param {Root} root
   * @param {PictureRule} rule
   */
  #watch(root, rule) {
    this.#state(root).watched.add(rule);
    this.#watchedRoots.add(root);
    this.#forWatched.watch(root);
  }

  #searchSoon() {
    this.#searchIsDue = true;
    // One change is enough to know.
    this.#forHidden.pause();
    this.#schedule();
  }

  #schedule() {
    if (this.#searchIsScheduled) return;
    this.#searchIsScheduled = true;
    const whenIdle = () => requestIdleCallback(() => this.#work(), { timeout: 100 });
    const rest = this.#search ? 0 : this.#restUntil - performance.now();
    if (rest > 1) setTimeout(whenIdle, rest);
    else whenIdle();
  }

  #work() {
    this.#searchIsScheduled = false;
    if (this.#parts.signal.aborted) return;
    const start = performance.now();
    if (!this.#search) {
      this.#searchIsDue = false;
      this.#restUntil = start;
      this.#search = this.#searchAll();
    }
    let done = false;
    while (!done && performance.now() - start < SLICE_MS) done = Boolean(this.#search.next().done);
    this.#restUntil = Math.min(start + 2000, this.#restUntil + (performance.now() - start) / SHARE);
    if (done) this.#search = null;
    if (!done || this.#searchIsDue) this.#schedule();
  }

  /** Pauses after each rule. */
  *#searchAll() {
    for (const root of [...this.#roots]) {
      const rules = this.#hiddenIn(root);
      if (!rules.length && !this.#state(root).failed) continue;
      if (!this.#searchIsDue) this.#forHidden.watch(root);
      if (!root.isConnected) continue;
      const matched = [];
      for (const rule of rules) {
        const element = this.#firstRendered(subjectsOf(rule.selector, root));
        if (element && isCoverable(rule)) matched.push(rule);
        else if (element) this.#judgeWhole(rule, element, root);
        yield;
      }
      for (const rule of matched) this.#watch(root, rule);
      if (matched.length) {
        this.#hide(root);
        this.checkWatched();
      }
      // Nothing is known of a sheet that could not be read, so every element is asked.
      for (const element of this.#state(root).failed ? root.querySelectorAll("*") : []) {
        this.#backgrounds.visit(COVERABLE.slice(0, 3).map((pseudo) => ({ element, pseudo })));
        yield;
      }
    }
  }

  /**
   * A browser loads no picture for a closed menu or the like, so its rule could never settle.
   * @param {Element[]} elements
   */
  #firstRendered(elements) {
    if (elements.length) flushStyle();
    const rendered = elements.find(
      (one) => one.checkVisibility() || getComputedStyle(one).display === "contents",
    );
    if (!rendered && elements.length) this.#unrendered.observe(elements[0]);
    return rendered;
  }

  /**
   * For a scroll bar, a part of a control and the like, which stay hidden unless the rule settles.
   * @param {PictureRule} rule
   * @param {Element} element
   * @param {Root} root
   */
  async #judgeWhole(rule, element, root) {
    if (this.#beingJudged.has(rule)) return;
    this.#beingJudged.add(rule);
    const outcome = await this.#backgrounds.judgeRule(rule, element).catch(() => "waiting");
    if (outcome === "passed") this.#settled.add(rule);
    this.#hide(root);
    if (outcome !== "waiting" && outcome !== "passed") return;
    this.#beingJudged.delete(rule);
    if (outcome === "waiting") setTimeout(() => this.#searchSoon(), RETRY_MS);
  }
}

/** @param {PictureRule} rule */
const isCoverable = ({ selector }) => COVERABLE.includes(parseSelector(selector).pseudo);

/**
 * @param {PictureRule} rule
 * @param {Root} root
 * @param {Node[]} [scopes]
 * @returns {Subject[]}
 */
function subjectsFor({ selector }, root, scopes) {
  const { pseudo } = parseSelector(selector);
  return subjectsOf(selector, root, scopes).map((element) => ({ element, pseudo }));
}
