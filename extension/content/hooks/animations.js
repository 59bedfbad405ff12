import { ANIMATION_ID, NEWS } from "../events.js";
import { announce } from "./announce.js";
import { hook } from "./hook.js";

const RELEVANT = /^(background|borderImage|content|listStyle|filter|clipPath|objectPosition)/;

// Such an animation can bring a picture, or override a cover.
hook(["Element"], ["animate"], (element, [keyframes]) => {
  const properties = [keyframes].flat().flatMap((frame) => Object.keys(frame ?? {}));
  if (properties.some((name) => RELEVANT.test(name))) announce(element, NEWS.animation);
});

// Pages wait for all their animations to end, or cancel them all.
hook(["Element", "Document", "ShadowRoot"], ["getAnimations"], (_, __, animations) => {
  let kept = 0;
  for (const one of animations) if (one.id !== ANIMATION_ID) animations[kept++] = one;
  animations.length = kept;
});
