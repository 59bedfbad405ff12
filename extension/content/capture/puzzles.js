import { flushLayout } from "../page/flush.js";

const MAX_SIZE = { width: 400, height: 160 };
const MAX_GAP_PX = 150;
const FIELDS = "input:is(:not([type]), [type=text i], [type=number i], [type=tel i])";

/**
 * Whether an uncacheable picture looks like a CAPTCHA, whose code a second request would change:
 * it is small, and is named as one or lies beside a field of its form.
 * @param {Element} element
 * @param {string} url
 */
export function isPuzzle(element, url) {
  flushLayout();
  const box = element.getBoundingClientRect();
  if (box.width > MAX_SIZE.width || box.height > MAX_SIZE.height) return false;
  if (/captcha/i.test(url)) return true;
  const group = element.closest("form") ?? element.parentElement?.parentElement;
  return [...(group?.querySelectorAll(FIELDS) ?? [])].some((field) => {
    const { left, right, top, bottom, width } = field.getBoundingClientRect();
    const gap = Math.max(left - box.right, box.left - right, top - box.bottom, box.top - bottom);
    return width > 0 && gap <= MAX_GAP_PX;
  });
}
