import { ANIMATION_ID } from "../events.js";

/**
 * When the extension is disabled or updated, Firefox ends its script at once. Its covers stay.
 * @param {Root} root
 */
export function removeLeftovers(root) {
  for (const animation of root.getAnimations()) {
    if (animation.id === ANIMATION_ID) animation.cancel();
  }
  const sheets = root.adoptedStyleSheets;
  for (let index = sheets.length - 1; index >= 0; index--) {
    if (sheets[index].cssRules[0]?.cssText.startsWith("@layer edgeveil")) sheets.splice(index, 1);
  }
}
