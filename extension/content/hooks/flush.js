// See page/flush.js.

import { FLUSH_LAYOUT, FLUSH_STYLE } from "../events.js";

// Of the calls that bring the whole page's style up to date, this one needs no layout.
const { getAnimations } = Document.prototype;
document.addEventListener(FLUSH_STYLE, () => getAnimations.call(document));
document.addEventListener(FLUSH_LAYOUT, () => document.documentElement?.getBoundingClientRect());
