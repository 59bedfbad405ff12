import { badge, make, verdictBadge } from "../parts.js";
import { isNew } from "./filters.js";
import { thumbnailFor } from "./thumbnails.js";
import { pathOf } from "./words.js";

/** @param {Group} group */
export function cardFor(group) {
  const [item] = group;
  const score = item.verdict === "covert" ? item.scores?.covert : item.scores && item.highest;
  const marks = [
    group.some(isNew) && badge("new", "passed"),
    group.length > 1 && badge(`${group.length} copies`),
    item.segments && badge("video"),
    item.decision && badge(item.decision === "fine" ? "you: fine" : "you: flag", "doubt"),
  ].filter((mark) => mark instanceof HTMLElement);
  const verdict = verdictBadge(item);
  const card = make("div", { className: "card", role: "option", tabIndex: -1 });
  const said = [pathOf(item), verdict.textContent, score?.toFixed(2), item.error];
  card.ariaLabel = [...said, ...marks.map((mark) => mark.textContent)].filter(Boolean).join(", ");
  card.append(
    thumbnailFor(card, item),
    make("div", { className: "line" }, verdict, ` ${score?.toFixed(2) ?? ""}`),
    make("div", { className: "line", title: item.name }, item.name),
    make("div", { className: "line quiet", title: item.folder }, item.folder),
    make("span", { className: "tick" }),
    make("div", { className: "marks row" }, ...marks),
  );
  return card;
}
