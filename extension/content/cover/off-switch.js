import { flushStyle } from "../page/flush.js";
import { SHOWN } from "./cover.js";
import { Styles } from "./styles.js";

/**
 * Switches cover.css off for the whole page, shadow roots included.
 * @param {AbortSignal} signal Switches it on again.
 */
export function switchCoverOff(signal) {
  const styles = new Styles(signal);
  const apply = () => {
    if (document.documentElement) styles.set(document.documentElement, "off", SHOWN);
  };
  // Pages replace their root element.
  const observer = new MutationObserver(apply);
  observer.observe(document, { childList: true });
  signal.addEventListener("abort", () => observer.disconnect());
  apply();
  if (!document.body) return;
  // With a page's `transition: all`, its pictures would slide back into their boxes.
  flushStyle();
  for (const animation of document.getAnimations()) {
    if (Reflect.get(animation, "transitionProperty") === "object-position") animation.finish();
  }
}
