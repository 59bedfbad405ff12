import { NEWS } from "../events.js";
import { announce, announceSoon } from "./announce.js";
import { hook, hookOne } from "./hook.js";

let hasSilentRoots = false;

/** From here on, the page can get shadow roots by parsing or cloning. */
function expectSilentRoots() {
  if (!hasSilentRoots) announce(document, NEWS.parsed);
  hasSilentRoots = true;
}

hook(["Element"], ["attachShadow"], (_, __, root) => {
  announceSoon(root);
  if (root.clonable) expectSilentRoots();
});
// The list is changed in place too, so reading it counts.
hook(["Document", "ShadowRoot"], ["adoptedStyleSheets"], announceSoon);
hook(["Element", "ShadowRoot"], ["setHTMLUnsafe"], expectSilentRoots);
hookOne(Document, "parseHTMLUnsafe", expectSilentRoots);
