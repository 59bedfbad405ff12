import { isSvgAddress } from "../../capture/formats.js";
import { cropKey } from "../../capture/memory.js";
import { waysToCover } from "../../cover/backgrounds.js";
import { flushLayout, flushStyle } from "../../page/flush.js";
import { WatchedElements } from "../../page/watched-elements.js";
import { Queue } from "../../schedule/queue.js";
import { ABSENT, isDecided, PASSED, PENDING, UNREADABLE, worstOf } from "../../verdicts.js";
import { WeakList } from "../../weak-list.js";
import { cellOf, laidOutSize, MIN_CELL_PX, partOf, signatureOf } from "./parts.js";
import { parseSelector } from "./subjects.js";
import { addressesIn } from "./values.js";

/** @typedef {import("./parts.js").Part} Part */
/**
 * @typedef {object} Painted
 * @property {Map<string, string>} signatures By pseudo-element, of those that rules have named.
 * @property {Part[]} parts
 * @property {Size} size When they were read.
 * @property {string} [wanted] The pictures and cells that its verdict speaks for.
 */

/** The elements on which CSS paints pictures: backgrounds, borders, `content` and list markers. */
export class Backgrounds {
  /** @type {WeakMap<Element, Painted>} */
  #painted = new WeakMap();
  #sizes = new ResizeObserver((entries) => {
    const elements = entries.map(({ target }) => target);
    this.inspect(elements.filter((one) => one.isConnected && this.#sizeMatters(one)));
  });
  /** @type {WeakList<Element>} Read while a rule of ours hid which cell they show. */
  #misread = new WeakList();
  /** A rule overrides their inline picture, as lazy loaders arrange. */
  #overridden;
  #parts;
  #reader;
  /** A verdict has come. */
  onDecided = () => {};

  /**
   * @param {import("../../filter.js").Parts} parts
   * @param {import("./rules.js").RuleReader} reader
   */
  constructor(parts, reader) {
    this.#parts = parts;
    this.#reader = reader;
    this.#overridden = new WatchedElements(
      (elements) => this.visit(elements.map((element) => ({ element, pseudo: "" }))),
      parts.signal,
    );
    this.queue = new Queue((element, verdict) => {
      this.#cover(element, verdict);
      parts.onVerdict(verdict);
    }, parts.signal);
    parts.signal.addEventListener("abort", () => this.#sizes.disconnect());
    // A covered element's rule may have ceased to apply.
    parts.guard.onRestyled = (elements) =>
      this.visit(
        elements.flatMap((element) =>
          Array.from(this.#painted.get(element)?.signatures.keys() ?? [], (pseudo) => ({
            element,
            pseudo,
          })),
        ),
      );
  }

  /**
   * Whether the element's CSS names a picture that is more than an icon.
   * @param {Element} element
   */
  hasPicture(element) {
    return Boolean(this.#painted.get(element)?.parts.some(({ icon }) => !icon));
  }

  /**
   * Inspects those that are new or have changed.
   * @param {import("./matching.js").Subject[]} subjects
   */
  visit(subjects) {
    if (!subjects.length) return;
    flushStyle();
    const changed = subjects.filter(({ element, pseudo }) => {
      const { signatures } = this.#recordOf(element);
      const same = signatures.get(pseudo) === signatureOf(element, pseudo);
      if (!same) signatures.set(pseudo, "");
      return !same;
    });
    this.inspect([...new Set(changed.map(({ element }) => element))]);
  }

  /**
   * All reading comes before any writing, so that the page is laid out once.
   * @param {Element[]} elements
   * @param {string} [pseudo] To read besides those that rules have named.
   */
  inspect(elements, pseudo) {
    if (!elements.length || this.#parts.signal.aborted) return;
    const records = elements.map((element) => this.#recordOf(element));
    elements.forEach((element, index) => {
      if (pseudo !== undefined) records[index].signatures.set(pseudo, "");
      for (const part of records[index].parts)
        this.#parts.guard.set(element, `css${part.pseudo}`, []);
    });
    flushLayout();
    elements.forEach((element, index) => {
      const pseudos = [...records[index].signatures.keys()];
      records[index].parts = pseudos.flatMap(
        (one) => partOf(element, one, this.#reader.carriers) ?? [],
      );
      records[index].size = laidOutSize(element);
      for (const one of pseudos) records[index].signatures.set(one, signatureOf(element, one));
    });
    elements.forEach((element, index) => {
      const layers = records[index].parts.flatMap((part) => part.layers);
      if (layers.some(({ size }) => size === "auto 0px")) this.#misread.add(element);
      else this.#misread.delete(element);
      this.#awaitInline(element, records[index]);
      this.#judgeIfNew(element, records[index]);
    });
  }

  checkOverridden() {
    this.#overridden.restyled();
  }

  /**
   * An inline picture that is not painted now can come to be, with no change to its element.
   * @param {Element} element
   * @param {Painted} record
   */
  #awaitInline(element, { parts }) {
    const { style } = /** @type {HTMLElement} */ (element);
    const declared = addressesIn(
      style?.backgroundImage || style?.background || "",
      element.baseURI,
    );
    this.#overridden.delete(element);
    if (declared.every((url) => parts.some(({ urls }) => urls.includes(url)))) return;
    // Off the page, or without a slot, it has no style until it gets a size.
    this.#sizes.observe(element);
    if (element.isConnected) this.#overridden.add(element);
  }

  /** For when rules of ours have ceased to hide elements. */
  onUnhidden() {
    this.inspect([...this.#misread].filter((element) => element.isConnected));
  }

  /**
   * Whether elements that come to show these pictures can be left alone.
   * @param {string[]} urls
   * @param {import("./matching.js").Subject[]} subjects Those that may show them now.
   */
  maySettle(urls, subjects) {
    if (urls.some((url) => this.#parts.pictures.memory.recall(url)?.outcome !== "passed"))
      return false;
    return subjects.every(({ element }) => {
      const { parts } = this.#recordOf(element);
      const waits = parts.length && this.queue.verdictOf(element)?.outcome === "waiting";
      return !waits && !this.#misread.has(element) && !this.#cellsOf(parts).length;
    });
  }

  /**
   * @param {import("./rules.js").PictureRule} rule
   * @param {Element} element One to which it applies.
   */
  async judgeRule({ urls, selector }, element) {
    flushStyle();
    const computed = () =>
      getComputedStyle(element, parseSelector(selector).pseudo).backgroundImage;
    const all = urls ?? addressesIn(computed(), element.baseURI);
    const { signal } = this.#parts;
    const verdicts = await Promise.all(
      all.map((url) => this.#judgeAddress(url, { element, signal })),
    );
    return (worstOf(verdicts) ?? PASSED).outcome;
  }

  /** @param {Element} element */
  #recordOf(element) {
    return this.#painted.getOrInsertComputed(element, () => ({
      signatures: new Map(),
      parts: [],
      size: { width: 0, height: 0 },
    }));
  }

  /** @param {Element} element */
  #sizeMatters(element) {
    const { parts, size } = this.#recordOf(element);
    const isSmall = Math.min(size.width, size.height) < MIN_CELL_PX;
    const { width, height } = laidOutSize(element);
    const changed = width !== size.width || height !== size.height;
    return changed && (isSmall || parts.some(({ icon, layers }) => icon || layers.length));
  }

  /**
   * Of the sprite sheets whose size is known.
   * @param {Part[]} parts
   * @param {Map<string, Size | undefined>} [sizes]
   */
  #cellsOf(parts, sizes) {
    return parts.flatMap(({ layers }) =>
      layers.flatMap((layer) => {
        const size = sizes?.get(layer.url) ?? this.#parts.pictures.memory.recall(layer.url)?.size;
        const crop = size && cellOf(layer, size);
        return crop ? { url: layer.url, crop } : [];
      }),
    );
  }

  /**
   * @param {Element} element
   * @param {Painted} record
   */
  #judgeIfNew(element, record) {
    const { memory } = this.#parts.pictures;
    const { parts } = record;
    const urls = [...new Set(parts.flatMap((part) => part.urls))];
    for (const url of urls) if (!url.startsWith("data:")) this.#reader.named.add(url);
    const cells = this.#cellsOf(parts);
    const wanted = wantedKey(urls, cells);
    const verdict = this.queue.verdictOf(element);
    if (verdict && wanted === record.wanted) return this.queue.set(element, verdict);
    record.wanted = wanted;
    if (!parts.length) return verdict && this.queue.cover(element, ABSENT);

    this.#sizes.observe(element);
    const unmeasured = parts.some(({ layers }) =>
      layers.some(({ url }) => !memory.recall(url)?.size),
    );
    const known = [
      ...urls.map((url) => memory.recall(url)),
      ...cells.map(({ url, crop }) => memory.recall(url, crop)),
    ];
    const isKnown = !unmeasured && known.every(isDecided);
    /** @type {Job} */
    const job = (signal) => this.#judge(element, record, urls, signal);
    this.queue.cover(element, isKnown ? worstOf(/** @type {Verdict[]} */ (known)) : PENDING);
    if (isKnown) this.queue.keep(element, "named", job);
    else this.queue.add(element, "named", job);
  }

  /**
   * @param {Element} element
   * @param {Painted} record
   * @param {string[]} urls
   * @param {AbortSignal} signal
   */
  async #judge(element, record, urls, signal) {
    const wholes = await Promise.all(
      urls.map((url) => this.#judgeAddress(url, { element, signal })),
    );
    signal.throwIfAborted();
    const cells = this.#cellsOf(
      record.parts,
      new Map(urls.map((url, at) => [url, wholes[at].size])),
    );
    record.wanted = wantedKey(urls, cells);
    const pieces = cells.map(({ url, crop }) => this.#judgeAddress(url, { element, signal, crop }));
    const worst = worstOf([...(await Promise.all(pieces)), ...wholes]);
    setTimeout(this.onDecided);
    // What did not load for us may have loaded for the page, and is hidden with all its layers.
    return worst === ABSENT && (urls.length > 1 || urls[0].startsWith("blob:"))
      ? UNREADABLE
      : worst;
  }

  /**
   * @param {string} url
   * @param {import("../../capture/pictures.js").Request} request
   * @returns {Promise<import("../../capture/pictures.js").Finding>}
   */
  async #judgeAddress(url, request) {
    const finding = await this.#parts.pictures.address(url, request);
    return finding === ABSENT && wasNeverFound(url) ? PASSED : finding;
  }

  /**
   * @param {Element} element
   * @param {Verdict} verdict
   */
  #cover(element, { outcome, reason }) {
    if (reason && outcome !== "passed") flushStyle();
    for (const part of this.#recordOf(element).parts) {
      // An icon is shown at once but judged too, since it can grow unnoticed.
      const suspect = outcome === "flagged" && !part.urls.every(isSvgAddress);
      const shown = outcome === "passed" || (part.icon && !suspect);
      const ways = shown ? [] : waysToCover(element, part, Boolean(reason));
      this.#parts.guard.set(element, `css${part.pseudo}`, ways, outcome !== "waiting");
    }
  }
}

/**
 * @param {string[]} urls
 * @param {{crop: Box}[]} cells
 */
const wantedKey = (urls, cells) => [...urls, ...cells.map(({ crop }) => cropKey(crop))].join(" ");

/**
 * Whether the page's own requests for it were all answered "not found".
 * @param {string} url
 */
function wasNeverFound(url) {
  const loads = /** @type {PerformanceResourceTiming[]} */ (performance.getEntriesByName(url));
  return loads.length > 0 && loads.every(({ responseStatus }) => responseStatus === 404);
}
