import { IN_FIREFOX } from "../shared/browser.js";
import { Pictures } from "./capture/pictures.js";
import { Server } from "./capture/server.js";
import coverCss from "./cover/cover.css";
import { Cover } from "./cover/cover.js";
import { Guard } from "./cover/guard.js";
import { removeLeftovers } from "./cover/leftovers.js";
import { Sheets } from "./cover/sheets.js";
import { Styles } from "./cover/styles.js";
import { svgImageCover } from "./cover/svg-images.js";
import { holdPrintouts } from "./page/printing.js";
import { Roots } from "./page/roots.js";
import { Queue } from "./schedule/queue.js";
import { canvasSurface } from "./surfaces/canvases.js";
import { cssSurfaces } from "./surfaces/css/main.js";
import { imageSurface } from "./surfaces/images.js";
import { linkedSurface } from "./surfaces/linked.js";
import { videoSurface } from "./surfaces/videos.js";
import { askWorker } from "./worker.js";

/**
 * What the surfaces work with.
 * @typedef {object} Parts
 * @property {Queue} queue
 * @property {Server} server
 * @property {Pictures} pictures
 * @property {Cover} cover
 * @property {Guard} guard
 * @property {Sheets} sheets
 * @property {Roots} roots
 * @property {(verdict: Verdict) => void} onVerdict
 * @property {AbortSignal} signal
 */
/** @typedef {{element: Element, verdict: Verdict, queue: Queue}} Picture */

/**
 * A page that resizes a picture in its own observer's callback gets this for our observers too.
 * Nothing tells whose it is, and it only says that a report comes a frame later.
 * @param {ErrorEvent} event
 */
function hushResizeNotice(event) {
  if (!event.message?.startsWith("ResizeObserver loop")) return;
  event.stopImmediatePropagation();
  event.preventDefault();
}

/** Everything that watches and judges a frame's pictures. It is made anew when the settings change. */
export class Filter {
  /** @type {FrameState | null} */
  state = null;
  #allowed = Promise.withResolvers();
  #stop = new AbortController();
  #hasUserSheet;
  #reportedUnreadable = false;
  #reportTimer = 0;
  #parts;
  #css;

  /** @param {boolean} hasUserSheet Whether cover.css reaches into shadow roots by itself. */
  constructor(hasUserSheet) {
    const { signal } = this.#stop;
    this.#hasUserSheet = hasUserSheet;
    this.styles = new Styles(signal);
    const guard = new Guard(this.styles, signal);
    const sheets = new Sheets(signal);
    const cover = new Cover(guard, () => Boolean(this.state?.blur), signal);
    const coverSvgImage = svgImageCover(sheets);
    const server = new Server(this.#allowed.promise, signal);
    const roots = new Roots(signal);
    /** @param {Verdict} verdict */
    const onVerdict = (verdict) => this.#reportUnreadable(verdict);
    const queue = new Queue((element, verdict) => {
      if (element.localName === "image") coverSvgImage(element, verdict);
      else cover.show(element, verdict);
      onVerdict(verdict);
    }, signal);
    const pictures = new Pictures(server, signal);
    const parts = { queue, server, pictures, cover, guard, sheets, roots, onVerdict, signal };
    const css = cssSurfaces(parts);
    this.#parts = parts;
    this.#css = css;

    cover.onOutgrownIcon = (element) => queue.retry(element);
    let mayHaveLeftovers = IN_FIREFOX && document.readyState !== "loading";
    roots.onSheets = (root) => {
      if (mayHaveLeftovers) removeLeftovers(root);
      this.#copyCoverInto(root);
      sheets.restore(root);
      css.onSheets(root);
    };
    roots.onAnimated = (element) => {
      this.styles.renew(element);
      css.onAnimated(element);
    };
    // To cover another kind of element, add its selector to cover.css and its surface here.
    const surfaces = [imageSurface, linkedSurface, videoSurface, canvasSurface];
    roots.start([...surfaces.map((surface) => surface(parts)), ...css.surfaces]);
    mayHaveLeftovers = false;
    holdPrintouts(this.queues(), signal);
    window.addEventListener("error", hushResizeNotice, { capture: true, signal });
    // The browser would show the bare picture under the pointer.
    window.addEventListener("dragstart", (event) => this.#hideDragged(event), { signal });
  }

  /**
   * Changes are watched from the start, but nothing is judged before this.
   * @param {FrameState} state
   */
  proceed(state) {
    const corrected = this.state && this.state.corrections !== state.corrections;
    this.state = state;
    this.#allowed.resolve(null);
    if (!corrected) return;
    this.#css.findAll();
    this.#parts.pictures.memory.clear();
    for (const queue of this.queues()) queue.judgeAgain();
    this.#css.unsettle();
  }

  onUserSheet() {
    this.#hasUserSheet = true;
    for (const root of this.#parts.roots.all) this.#copyCoverInto(root);
  }

  stop() {
    this.#stop.abort();
    clearTimeout(this.#reportTimer);
  }

  /** @returns {Picture[]} In the page's order. */
  pictures() {
    this.#css.findAll();
    const follows = (/** @type {Picture} */ a, /** @type {Picture} */ b) =>
      a.element.compareDocumentPosition(b.element) & Node.DOCUMENT_POSITION_PRECEDING ? 1 : -1;
    return [...this.#judged()].sort(follows);
  }

  *#judged() {
    const { backgrounds } = this.#css;
    for (const queue of this.queues()) {
      for (const element of queue.elements) {
        const verdict = queue.verdictOf(element);
        if (!verdict || verdict.outcome === "absent" || !element.isConnected) continue;
        const isPicture =
          queue === backgrounds.queue
            ? backgrounds.hasPicture(element)
            : verdict.outcome === "flagged" || !this.#parts.cover.isIcon(element);
        if (isPicture) yield { element, verdict, queue };
      }
    }
  }

  /** For elements that are pictures, and for those on which CSS paints one. */
  queues() {
    return [this.#parts.queue, this.#css.backgrounds.queue];
  }

  /**
   * For where Chromium's own injection of cover.css does not reach.
   * @param {Root} root
   */
  #copyCoverInto(root) {
    const inOwnDocument = (root.ownerDocument ?? root) === document;
    const reached = root === document || (inOwnDocument && this.#hasUserSheet);
    this.#parts.sheets.set(root, "cover", reached ? "" : coverCss);
  }

  /** @param {DragEvent} event */
  #hideDragged(event) {
    const { queue } = this.#parts;
    const element = /** @type {Element} */ (event.composedPath()[0]);
    if (queue.verdictOf(element) && !queue.isShown(element)) {
      event.dataTransfer?.setDragImage(new Image(), 0, 0);
    }
  }

  /**
   * Keeps the toolbar icon up to date.
   * @param {Verdict} verdict
   */
  #reportUnreadable({ outcome }) {
    const mayHaveChanged = outcome === "unreadable" || this.#reportedUnreadable;
    if (!mayHaveChanged || this.#reportTimer || document.hidden) return;
    this.#reportTimer = setTimeout(() => {
      this.#reportTimer = 0;
      const any = this.#judged().some(({ verdict }) => verdict.outcome === "unreadable");
      if (any || this.#reportedUnreadable) askWorker("unreadable", any).catch(() => {});
      this.#reportedUnreadable = any;
    }, 1000);
  }
}
