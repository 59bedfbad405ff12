const MAX_HOLD_MS = 5000;
const DOT = "data:image/gif;base64,R0lGODlhAQABAAAAACwAAAAAAQABAAACAkQBADs=";

/**
 * Chromium loads a page's lazy pictures for a printout, and prints once no load is pending. A chain
 * of tiny loads makes it wait for their verdicts too.
 * @param {import("../schedule/queue.js").Queue[]} queues
 * @param {AbortSignal} signal
 */
export function holdPrintouts(queues, signal) {
  let deadline = 0;
  let isHolding = false;
  let count = 0;

  function hold() {
    isHolding = performance.now() < deadline && queues.some((queue) => queue.isBusy());
    if (!isHolding) return;
    const link = new Image();
    for (const type of ["load", "error"]) link.addEventListener(type, hold);
    link.src = DOT.replace(";", `;link=${count++};`);
  }

  /** @param {boolean} printing */
  function hurry(printing) {
    deadline = printing ? performance.now() + MAX_HOLD_MS : 0;
    for (const queue of queues) queue.hurry(printing ? () => isHolding || hold() : null);
  }

  window.addEventListener("beforeprint", () => hurry(true), { signal });
  window.addEventListener("afterprint", () => hurry(false), { signal });
}
