import { text } from "../../shared/text.js";
import { hasSrcset, isRasterAddress, isSvgAddress } from "../capture/formats.js";
import { ICON_PX } from "../verdicts.js";
import { BLANK } from "./guard.js";

/** @typedef {import("./guard.js").Way} Way */

const SHIFT = "65536px";
/** @type {Style} See cover.css. */
export const SHOWN = { "--edgeveil-shift": "initial" };
/** Downwards, since cover.css moves the content sideways, and the two must not cancel out. */
export const OUT_OF_BOX = { objectPosition: `0px ${SHIFT}` };
/** @type {Style} The position is for drawings without a size, and for where cover.css is not. */
export const HIDDEN = { "--edgeveil-shift": SHIFT, ...OUT_OF_BOX };

/** How an element that is a picture looks, given its verdict and its size on the page. */
export class Cover {
  /** @type {WeakMap<Element, Verdict>} */
  #verdicts = new WeakMap();
  /** @type {WeakMap<Element, number>} The longer side. */
  #lengths = new WeakMap();
  /** @type {WeakMap<Element, Style>} */
  #standIns = new WeakMap();
  // It reports before the paint, so a picture that grows is covered in time.
  #sizes = new ResizeObserver((entries) => this.#measure(entries));
  #guard;
  #mayBlur;
  /** @type {(element: Element) => void} */
  onOutgrownIcon = () => {};

  /**
   * @param {import("./guard.js").Guard} guard
   * @param {() => boolean} mayBlur
   * @param {AbortSignal} signal
   */
  constructor(guard, mayBlur, signal) {
    this.#guard = guard;
    this.#mayBlur = mayBlur;
    signal.addEventListener("abort", () => this.#sizes.disconnect());
  }

  /**
   * @param {Element} element
   * @param {Verdict} verdict
   */
  show(element, verdict) {
    if (!this.#verdicts.has(element)) this.#sizes.observe(element);
    this.#verdicts.set(element, verdict);
    if (verdict.outcome !== "waiting" || verdict.reason) this.#standIns.delete(element);
    this.#paint(element, verdict);
  }

  /**
   * A browser goes on showing an image's old picture while the new one loads. This does so until
   * the new one has a verdict. Call it while the old one is still shown.
   * @param {Element} image
   * @param {string} address Of the old picture.
   */
  standIn(image, address) {
    const { objectFit, objectPosition } = getComputedStyle(image);
    const sizes = { fill: "100% 100%", cover: "cover", none: "auto" };
    this.#standIns.set(image, {
      backgroundImage: `url(${JSON.stringify(address)})`,
      backgroundSize: Reflect.get(sizes, objectFit) ?? "contain",
      backgroundPosition: objectPosition,
      backgroundOrigin: "content-box",
      backgroundRepeat: "no-repeat",
    });
  }

  /** @param {Element} element */
  isIcon(element) {
    const length = this.#lengths.get(element) ?? 0;
    return length > 0 && length < ICON_PX;
  }

  /** @param {ResizeObserverEntry[]} entries */
  #measure(entries) {
    const wereIcons = entries.map(({ target }) => this.isIcon(target));
    for (const { target, contentRect } of entries) {
      const { width, height } = target.getBoundingClientRect(); // With any transform.
      this.#lengths.set(target, Math.max(width, height, contentRect.width, contentRect.height));
    }
    entries.forEach(({ target }, index) => {
      const verdict = /** @type {Verdict} */ (this.#verdicts.get(target));
      const changed = wereIcons[index] !== this.isIcon(target);
      if (changed || verdict.outcome === "flagged") this.#paint(target, verdict);
      if (changed && wereIcons[index]) this.onOutgrownIcon(target);
    });
  }

  /**
   * @param {Element} element
   * @param {Verdict} verdict
   */
  #paint(element, verdict) {
    const { outcome, reason } = verdict;
    if (outcome === "passed" || (outcome !== "flagged" && this.isIcon(element))) {
      this.#guard.set(element, "picture", [{ style: SHOWN }]);
      return;
    }
    const fill = reason ? fillFor(element, reason) : this.#standIns.get(element);
    if (!fill && isHiddenByDefault(element)) {
      this.#guard.set(element, "picture", []);
      return;
    }
    /** @type {Way[]} */
    const ways = [{ style: { ...HIDDEN, ...fill }, expected: OUT_OF_BOX }];
    // Checking takes time, and cover.css holds whatever the page says, except for some drawings.
    if (reason || isSvgAddress(Reflect.get(element, "currentSrc") ?? "")) {
      ways.push({ style: { ...HIDDEN, ...BLANK.style } });
    }
    const radius = outcome === "flagged" && this.#blurRadius(element);
    if (radius) {
      const filter = `blur(${radius}px) saturate(0.5)`;
      ways.unshift({ style: { ...SHOWN, filter, clipPath: "inset(0)" }, expected: { filter } });
    }
    this.#guard.set(element, "picture", ways, outcome === "flagged");
  }

  /**
   * At least a tenth of the longer side.
   * @param {Element} element
   */
  #blurRadius(element) {
    const length = this.#lengths.get(element);
    // A blur would take a video's controls too.
    if (!length || !this.#mayBlur() || element.localName === "video") return null;
    return [16, 32, 64, 128, 256].find((radius) => radius >= length / 10);
  }
}

/**
 * Whether cover.css is sure to hide it. Most pictures then need no style until they are judged.
 * @param {Element} element
 */
function isHiddenByDefault(element) {
  const image = /** @type {HTMLImageElement} */ (element);
  if (element.localName !== "img" || hasSrcset(image) || !isRasterAddress(image.src)) return false;
  // Until the new one has loaded, it shows its old picture. Fallback content inherits being shown.
  const { currentSrc } = image;
  return (!currentSrc || currentSrc === image.src) && !image.closest("object");
}

/** @type {Style | undefined} */
let notice;

/**
 * @param {Element} element
 * @param {Reason} reason
 * @returns {Style}
 */
function fillFor(element, reason) {
  // A canvas is often a clear sheet over the whole page.
  const backgroundColor = element.localName === "canvas" ? "#76767699" : "#767676";
  if (reason !== "server") return { backgroundColor };
  notice ??= noticeOf(text("cover_server").split("\n"));
  return { backgroundColor, ...notice };
}

/** @param {string[]} lines */
function noticeOf(lines) {
  const escaped = lines.map((line) => line.replace(/[<&]/g, (sign) => `&#${sign.charCodeAt(0)};`));
  const texts = escaped.map((line, index) => `<text x="6" y="${15 + 14 * index}">${line}</text>`);
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="400" height="60" fill="#fff"
    font-family="sans-serif" font-size="12">${texts.join("")}</svg>`;
  return { background: `url("data:image/svg+xml,${encodeURIComponent(svg)}") no-repeat #767676` };
}
