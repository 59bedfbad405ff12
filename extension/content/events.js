// What the hooks, in the page's own world, and the rest of the content script tell each other.

/** Something happened to the element that is its `relatedTarget`, or else its target. */
export const ANNOUNCED = "edgeveil-announced";
/** The `detail` of that. */
export const NEWS = { root: 1, parsed: 2, animation: 3 };

/** The `detail` of these is CSS that a script has put in a sheet, or inside one of its rules. */
export const SHEETS_EDITED = "edgeveil-sheets-edited";
export const RULES_EDITED = "edgeveil-rules-edited";
export const FLUSH_STYLE = "edgeveil-flush-style";
export const FLUSH_LAYOUT = "edgeveil-flush-layout";

export const MEDIA_MOVED = "edgeveil-media-moved";
export const CANVAS_DRAWN = "edgeveil-drawn";
export const CANVAS_QUESTION = "edgeveil-canvas-question";
export const CANVAS_ANSWER = "edgeveil-canvas-answer";

/** Of the animations that covers are made of. */
export const ANIMATION_ID = "edgeveil";
