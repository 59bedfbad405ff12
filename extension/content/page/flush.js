// Chromium loads CSS pictures, `<object>` and `<embed>` under the security policy of whichever
// script forced the style or layout that needs them. That must be the page, so it goes first.

import { IN_FIREFOX } from "../../shared/browser.js";
import { FLUSH_LAYOUT, FLUSH_STYLE } from "../events.js";

/** Call this before reading a style that may be out of date. */
export function flushStyle() {
  if (!IN_FIREFOX) document.dispatchEvent(new Event(FLUSH_STYLE));
}

/** Call this before reading a size or a position that may be out of date. */
export function flushLayout() {
  if (!IN_FIREFOX) document.dispatchEvent(new Event(FLUSH_LAYOUT));
}
