import { NO_SERVER } from "../verdicts.js";
import { askWorker, uniqueId } from "../worker.js";

/** The server, by way of the worker. */
export class Server {
  /** @type {Promise<Size[] | null> | null} */
  #inputSizes = null;
  /** Nothing is read or sent before this. */
  allowed;

  /**
   * @param {Promise<unknown>} allowed
   * @param {AbortSignal} signal
   */
  constructor(allowed, signal) {
    this.allowed = allowed;
    // Saves the first picture a round trip, and a sleeping worker's first call to the server.
    if (window === top && !document.hidden) this.inputs(signal).catch(() => {});
  }

  /**
   * The model's input sizes, or null while the server cannot be used.
   * @param {AbortSignal} signal
   */
  async inputs(signal) {
    await this.allowed;
    signal.throwIfAborted();
    this.#inputSizes ??= askWorker("inputSizes", null).catch(() => null);
    const sizes = await this.#inputSizes;
    if (!sizes) this.#inputSizes = null;
    signal.throwIfAborted();
    return sizes;
  }

  /**
   * @param {Bytes} file
   * @param {AbortSignal} signal
   */
  async judge(file, signal) {
    signal.throwIfAborted();
    const id = uniqueId();
    const withdraw = () => askWorker("withdraw", id).catch(() => {});
    signal.addEventListener("abort", withdraw);
    const verdict = await askWorker("judge", { id, file }).catch(() => NO_SERVER);
    signal.removeEventListener("abort", withdraw);
    signal.throwIfAborted();
    // No more pixels are prepared until the server is back, perhaps with another model.
    if (verdict.outcome === "waiting") this.#inputSizes = null;
    return verdict;
  }
}
