import { HIDDEN } from "./cover/cover.js";
import { flushLayout } from "./page/flush.js";
import { isIconSize } from "./verdicts.js";
import { uniqueId } from "./worker.js";

const UPDATE_MS = 300;
/** A blur would take the outline too, so the picture is hidden instead. */
const CHOSEN = { outline: "4px dashed #f59e0b", outlineOffset: "-4px" };
const CHOSEN_AND_COVERED = {
  ...CHOSEN,
  ...HIDDEN,
  filter: "none",
  backgroundColor: "#767676",
};

/**
 * Answers the extension's own pages, which connect to every frame of a tab at once.
 * @param {() => import("./filter.js").Filter | null} currentFilter
 * @param {AbortSignal} signal
 */
export function answerPorts(currentFilter, signal) {
  const frame = uniqueId();
  /** @type {{x: number, y: number} | null} */
  let menu = null;

  const noteMenu = (/** @type {MouseEvent} */ event) => {
    if (event.isTrusted) menu = { x: event.clientX, y: event.clientY };
  };
  window.addEventListener("contextmenu", noteMenu, { capture: true, signal });

  /**
   * @param {chrome.runtime.Port} port
   * @param {() => object} message It is posted now, and whenever it changes.
   */
  function keepTold(port, message) {
    let last = "";
    const tell = () => {
      const next = message();
      if (JSON.stringify(next) !== last) port.postMessage(next);
      last = JSON.stringify(next);
    };
    const timer = setInterval(
      () => (chrome.runtime?.id ? tell() : clearInterval(timer)),
      UPDATE_MS,
    );
    port.onDisconnect.addListener(() => clearInterval(timer));
    tell();
    return tell;
  }

  /** @returns {Tally} */
  function tally() {
    const counts = { frame, passed: 0, flagged: 0, waiting: 0, unreadable: 0 };
    for (const { element, verdict, queue } of currentFilter()?.pictures() ?? []) {
      // The rest are on their way, or are icons and the like.
      if (!verdict.reason && verdict.score === undefined) continue;
      const outcome = queue.isRevealed(element) ? "passed" : verdict.outcome;
      counts[/** @type {Exclude<Outcome, "absent">} */ (outcome)] += 1;
    }
    return counts;
  }

  /**
   * By geometry, since pages lay links and shields over their pictures.
   * @param {import("./filter.js").Picture} picture
   * @param {boolean} pointed
   */
  function rankOf({ element, queue }, pointed) {
    const { left, top, right, bottom, width, height } = element.getBoundingClientRect();
    const onScreen = right > 0 && bottom > 0 && left < innerWidth && top < innerHeight;
    if (!onScreen || isIconSize({ width, height })) return null;
    const uncovered = queue.isShown(element) ? 2 : 0;
    if (!pointed) {
      const focused = element.matches(":hover, :focus, :focus:not(body) *");
      return uncovered + (focused && !element.matches(":root, body") ? 0 : 1);
    }
    if (!menu || menu.x < left || menu.x > right || menu.y < top || menu.y > bottom) return null;
    return width * height - (uncovered ? 0 : 0.5);
  }

  /** @param {chrome.runtime.Port} port */
  function offer(port) {
    /** @type {Map<Element, {id: string, rank: number, changes: number, queue: object}[]>} */
    const offered = new Map();
    /** @type {(import("./filter.js").Picture & {id: string, rank: number})[]} */
    let offers = [];
    let chosen = "";
    let count = 0;

    /** @param {import("./filter.js").Picture} picture */
    function identify(picture) {
      const { element, queue } = picture;
      const changes = queue.changesOf(element);
      const entries = offered.get(element) ?? [];
      const current = currentFilter()?.queues();
      // An entry of an earlier filter's is taken over, so that it outlasts a change of settings.
      let entry =
        entries.find((one) => one.queue === queue) ??
        entries.find((one) => !current?.some((live) => live === one.queue));
      if (entry?.queue === queue && entry.changes !== changes) entry.id = `${frame}/${count++}`;
      if (!entry) {
        const rank = rankOf(picture, port.name === "pointed");
        if (rank === null) return [];
        entry = { id: `${frame}/${count++}`, rank, changes, queue };
        offered.set(element, [...entries, entry]);
      }
      Object.assign(entry, { changes, queue });
      return { ...picture, id: entry.id, rank: entry.rank };
    }

    /** @type {(typeof offers)[number] | undefined} */
    let outlined;

    function highlight() {
      const filter = currentFilter();
      const target = offers.find(({ id }) => id === chosen);
      if (outlined && outlined.element !== target?.element) {
        filter?.styles.set(outlined.element, "chosen", null);
        // Its blur, which the outline displaced, comes back.
        outlined.queue.reveal(outlined.element, outlined.queue.isRevealed(outlined.element));
      }
      outlined = target;
      if (!target) return;
      const mayBeBlurred =
        target.queue === filter?.queues()[0] && !target.queue.isShown(target.element);
      filter?.styles.set(target.element, "chosen", mayBeBlurred ? CHOSEN_AND_COVERED : CHOSEN);
    }

    const tell = keepTold(port, () => {
      flushLayout();
      offers = currentFilter()?.pictures().flatMap(identify) ?? [];
      highlight();
      const candidates = offers.map(({ id, rank, verdict, element, queue }) => ({
        id,
        rank,
        verdict,
        revealed: queue.isRevealed(element),
      }));
      return /** @satisfies {Offer} */ ({ frame, candidates });
    });
    port.onMessage.addListener((/** @type {ChooserToFrame} */ message) => {
      tell(); // The element may have been given another picture since.
      if ("highlight" in message) chosen = message.highlight;
      else {
        const id = "reveal" in message ? message.reveal : message.coverAgain;
        const target = offers.find((one) => one.id === id);
        target?.queue.reveal(target.element, "reveal" in message);
      }
      tell();
    });
    port.onDisconnect.addListener(() => {
      chosen = "";
      highlight();
    });
  }

  chrome.runtime.onConnect.addListener((port) => {
    if (signal.aborted) return;
    if (port.name === "count") keepTold(port, tally);
    else if (port.name === "pointed" || port.name === "on-screen") offer(port);
  });
}
