// These run in the page's own world, and tell the content script what causes no mutation.

import "./animations.js";
import "./canvas.js";
import "./flush.js";
import "./media.js";
import "./roots.js";
import "./style-sheets.js";
