import { flushLayout } from "../page/flush.js";
import { isDecided, NO_SERVER, PASSED, PENDING } from "../verdicts.js";
import { WeakList } from "../weak-list.js";

// A slow download must not hold up what is on the screen, so the rest get few places.
const AT_ONCE = { onScreen: 32, near: 3, far: 2 };
const RETRY_MS = 1500;
const UNREADABLE_TRIES = 4;

/**
 * @typedef {object} Task
 * @property {Job} job
 * @property {"moving" | "loaded" | "named"} kind A moving picture is judged only on the screen. A
 *   named one may not have been loaded by the page, and is judged only if it is rendered.
 * @property {number} tries
 * @property {boolean} [done]
 * @property {AbortController} [running]
 */

/**
 * Runs each element's job: those on the screen first, then those near it, and in idle time the
 * rest, which a carousel or a printer may want at any moment. It retries if it must.
 */
export class Queue {
  /** @type {WeakList<Element>} All that have a verdict. */
  elements = new WeakList();
  /** @type {WeakMap<Element, Task>} An element's newest task: an older one's answer is dropped. */
  #tasks = new WeakMap();
  /** @type {WeakMap<Element, Verdict>} */
  #verdicts = new WeakMap();
  /** @type {WeakMap<Element, number>} */
  #changes = new WeakMap();
  /** @type {WeakSet<Element>} */
  #revealed = new WeakSet();
  /** @type {WeakSet<Element>} */
  #near = new WeakSet();
  /** @type {WeakSet<Element>} */
  #onScreen = new WeakSet();
  /** @type {Set<Element>} */
  #due = new Set();
  /** @type {WeakList<Element>} */
  #far = new WeakList();
  /** @type {Set<Element>} */
  #running = new Set();
  #observers = [
    this.#observer(this.#near, { rootMargin: "100%", scrollMargin: "100%" }),
    this.#observer(this.#onScreen, {}),
  ];
  #isAdvancing = false;
  #idleCallback = 0;
  /** @type {(() => void) | null} */
  #onHurried = null;
  #show;
  #signal;

  /**
   * @param {(element: Element, verdict: Verdict) => void} show
   * @param {AbortSignal} signal
   */
  constructor(show, signal) {
    this.#show = show;
    this.#signal = signal;
    document.addEventListener("visibilitychange", () => this.#advance(), { signal });
    signal.addEventListener("abort", () => {
      for (const observer of this.#observers) observer.disconnect();
      for (const element of this.#running) this.#tasks.get(element)?.running?.abort();
    });
  }

  /**
   * The element's picture is changing: cover it now, and drop any verdict that is on its way.
   * @param {Element} element
   * @param {Verdict} [verdict] If the new picture's is known.
   */
  cover(element, verdict = PENDING) {
    this.#replace(element, null);
    this.#revealed.delete(element);
    this.#changes.set(element, this.changesOf(element) + 1);
    this.set(element, verdict);
    if (verdict === PENDING) this.#observe(element);
  }

  /**
   * Judge the element. Meanwhile it looks as it does.
   * @param {Element} element
   * @param {Task["kind"]} kind
   * @param {Job} job
   */
  add(element, kind, job) {
    this.#observe(element);
    this.#replace(element, { job, kind, tries: 0 });
  }

  /**
   * Keep a job that need not be run until `judgeAgain`.
   * @param {Element} element
   * @param {Task["kind"]} kind
   * @param {Job} job
   */
  keep(element, kind, job) {
    this.#replace(element, { job, kind, tries: 0, done: true });
  }

  judgeAgain() {
    for (const element of this.elements) {
      const task = this.#tasks.get(element);
      if (task) this.add(element, task.kind, task.job);
    }
  }

  /**
   * @param {Element} element
   * @param {Verdict} verdict
   */
  set(element, verdict) {
    if (this.#signal.aborted) return;
    this.#verdicts.set(element, verdict);
    this.elements.add(element);
    this.#show(element, this.#revealed.has(element) ? PASSED : verdict);
  }

  /**
   * It lasts until the element's picture changes.
   * @param {Element} element
   * @param {boolean} revealed
   */
  reveal(element, revealed) {
    if (revealed) this.#revealed.add(element);
    else this.#revealed.delete(element);
    this.set(element, this.verdictOf(element) ?? PENDING);
  }

  /** @param {Element} element */
  isRevealed(element) {
    return this.#revealed.has(element);
  }

  /** @param {Element} element */
  isShown(element) {
    return this.isRevealed(element) || this.verdictOf(element)?.outcome === "passed";
  }

  /** @param {Element} element */
  verdictOf(element) {
    return this.#verdicts.get(element);
  }

  /**
   * How often its picture has been replaced.
   * @param {Element} element
   */
  changesOf(element) {
    return this.#changes.get(element) ?? 0;
  }

  /** @param {Element} element */
  isVisible(element) {
    const floating = element.localName === "video" && isPictureInPicture(element);
    return floating || (this.#onScreen.has(element) && !document.hidden);
  }

  /**
   * Run the element's job, if it has one that is neither running nor done.
   * @param {Element} element
   */
  retry(element) {
    const task = this.#waitingTask(element);
    if (!task) return;
    if (this.#near.has(element) || this.isVisible(element)) this.#due.add(element);
    else if (task.kind !== "moving") this.#far.add(element);
    this.#onHurried?.();
    if (this.#isAdvancing) return;
    this.#isAdvancing = true;
    queueMicrotask(() => this.#advance());
  }

  /**
   * A moving picture has come to rest, and may be judged in idle time though it is out of sight.
   * @param {Element} element
   */
  rest(element) {
    if (!this.#waitingTask(element)) return;
    this.#far.add(element);
    this.#advance();
  }

  /**
   * For a printout, far pictures do not wait for idle time.
   * @param {(() => void) | null} onWork Called whenever there is more. Null ends the hurry.
   */
  hurry(onWork) {
    this.#onHurried = onWork;
    this.#advance();
    onWork?.();
  }

  isBusy() {
    return this.#running.size + this.#due.size + this.#far.size > 0;
  }

  /** @param {Element} element */
  #waitingTask(element) {
    const task = this.#tasks.get(element);
    return task && !task.running && !task.done ? task : null;
  }

  /**
   * @param {Element} element
   * @param {Task | null} task
   */
  #replace(element, task) {
    this.#tasks.get(element)?.running?.abort();
    if (task) this.#tasks.set(element, task);
    else this.#tasks.delete(element);
    this.retry(element);
  }

  /**
   * @param {WeakSet<Element>} inside
   * @param {IntersectionObserverInit} options
   */
  #observer(inside, options) {
    return new IntersectionObserver((entries) => {
      for (const { target, isIntersecting } of entries) {
        if (isIntersecting) {
          inside.add(target);
          if (this.#waitingTask(target)) this.#due.add(target);
        } else if (inside.delete(target) && inside === this.#near) {
          this.#tasks.get(target)?.running?.abort();
        }
      }
      // By then the other observer has reported too.
      if (this.#due.size) setTimeout(() => this.#advance());
    }, options);
  }

  /** @param {Element} element */
  #observe(element) {
    for (const observer of this.#observers) observer.observe(element);
  }

  #advance() {
    this.#isAdvancing = false;
    if (this.#signal.aborted) return;
    for (const visibleOnly of [true, false]) {
      for (const element of this.#due) {
        if (this.#running.size >= (visibleOnly ? AT_ONCE.onScreen : AT_ONCE.near)) return;
        const visible = this.isVisible(element);
        if (!visible && (visibleOnly || document.hidden)) continue;
        this.#due.delete(element);
        const kind = this.#waitingTask(element)?.kind;
        if (kind && (visible || (kind !== "moving" && this.#near.has(element)))) this.#run(element);
        else if (kind && kind !== "moving") this.#far.add(element);
      }
    }
    if (this.#onHurried) this.#advanceFar(AT_ONCE.onScreen);
    if (!this.#far.size || this.#running.size >= AT_ONCE.far || document.hidden) return;
    this.#idleCallback ||= requestIdleCallback(
      () => {
        this.#idleCallback = 0;
        this.#advanceFar(AT_ONCE.far);
      },
      { timeout: 1000 },
    );
  }

  /** @param {number} places */
  #advanceFar(places) {
    if (this.#signal.aborted || document.hidden) return;
    for (const element of this.#far) {
      if (this.#running.size >= places) return;
      // One that is passed over gets its turn when it comes near the screen.
      this.#far.delete(element);
      const kind = element.isConnected && this.#waitingTask(element)?.kind;
      if (kind === "loaded" || (kind && isRendered(element))) this.#run(element);
    }
  }

  /** @param {Element} element */
  async #run(element) {
    const task = /** @type {Task} */ (this.#tasks.get(element));
    task.running = new AbortController();
    const { signal } = task.running;
    this.#running.add(element);
    const verdict = await task.job(signal).catch(() => NO_SERVER);
    task.running = undefined;
    const current = this.#tasks.get(element);
    if (!current?.running) this.#running.delete(element);
    if (current === task && signal.aborted) this.retry(element);
    else if (current === task) this.#finish(element, task, verdict);
    this.#advance();
  }

  /**
   * @param {Element} element
   * @param {Task} task
   * @param {Verdict} verdict
   */
  #finish(element, task, verdict) {
    const mayMend = verdict.reason === "unreadable" && ++task.tries < UNREADABLE_TRIES;
    if (verdict.outcome === "waiting" || mayMend) {
      const delay = RETRY_MS * (mayMend ? 4 ** (task.tries - 1) : 1);
      // While the server is down, the far ones wait until they come near, or much longer.
      setTimeout(() => this.retry(element), this.#near.has(element) ? delay : 10 * delay);
    }
    task.done = isDecided(verdict);
    if (task.done && task.kind !== "moving") {
      for (const observer of this.#observers) observer.unobserve(element);
      this.#near.delete(element);
      this.#onScreen.delete(element);
    }
    this.set(element, verdict);
  }
}

/** @param {Element} element */
function isRendered(element) {
  flushLayout();
  // What SVG keeps for use elsewhere has no place of its own.
  if (element.matches(":is(defs, pattern, symbol, marker, mask) image")) return true;
  const boxless = getComputedStyle(element).display === "contents";
  return (boxless ? element.parentElement : element)?.checkVisibility({
    contentVisibilityAuto: true,
  });
}

/** @param {Element} video */
export function isPictureInPicture(video) {
  return /** @type {Root} */ (video.getRootNode()).pictureInPictureElement === video;
}
