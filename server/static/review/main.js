import { byId } from "../parts.js";
import { ACTIONS, act, appliesTo, canUndo, exportDecisions, noteStates, undo } from "./actions.js";
import { blurAgain, showDetails, toggleClear } from "./details.js";
import { makeFilters, passesFilters } from "./filters.js";
import { Grid } from "./grid.js";
import { causeOf, request } from "./server.js";
import { makeTabs, showTabs, TABS, tabOf } from "./tabs.js";
import { counted, sentence } from "./words.js";

/** By key, the button that it presses. */
const KEYS = new Map(
  Object.entries({
    f: "fine",
    x: "flag",
    c: "forget",
    q: "hold",
    r: "restore",
    u: "undo",
    v: "reveal",
  }),
);
const KEYS_WITH_CONTROL = new Map(Object.entries({ a: "all", z: "undo" }));

const grid = new Grid();
const isNarrow = () => matchMedia("(width < 50rem)").matches;
/** @type {Item[]} */
let items = [];
/** @type {import("./tabs.js").Tab} */
let tab = "flagged";
let isBusy = false;

function show(keepsPlace = false) {
  const onTab = items.filter((item) => tabOf(item) === tab);
  const groups = [...Map.groupBy(onTab.filter(passesFilters), (item) => item.group).values()];
  showTabs(items, tab);
  const textContent = onTab.length ? "Nothing here passes the filters." : TABS[tab][1];
  Object.assign(byId("empty"), { hidden: groups.length > 0, textContent });
  grid.show(groups, keepsPlace);
}

function showButtons() {
  const { chosen } = grid;
  byId("chosen").textContent = `${counted(chosen.length)} selected`;
  for (const [id, action] of Object.entries(ACTIONS)) {
    const applies = chosen.some((item) => appliesTo(action, item));
    const isUsual = { hold: tab !== "held", restore: tab === "held", forget: applies }[id] ?? true;
    Object.assign(byId(id), { disabled: !applies, hidden: !isUsual });
  }
  byId("undo", HTMLButtonElement).disabled = !canUndo();
}

/**
 * One at a time, so that a second press does not land on the card that has moved up.
 * @param {string} id
 * @param {() => Promise<string>} work
 */
function onPress(id, work) {
  byId(id).addEventListener("click", async ({ detail }) => {
    if (isBusy || detail > 1) return;
    isBusy = true;
    byId("message").textContent = "Working…";
    byId("message").textContent = await work().catch((error) => sentence(causeOf(error)));
    isBusy = false;
    if (document.activeElement?.matches("body, :disabled, [hidden]")) placeFocus();
  });
}

/** The grid may be empty, or hidden behind the details. */
function placeFocus() {
  if (!grid.current) byId(`tab-${tab}`).focus();
  else if (isNarrow() && byId("review").classList.contains("open")) byId("close").focus();
  else grid.focus();
}

for (const [id, action] of Object.entries(ACTIONS)) {
  onPress(id, async () => {
    const message = await act(action, grid.chosen, items);
    show(true);
    return message;
  });
}
onPress("undo", async () => {
  const { message, first } = await undo(items);
  show(true);
  grid.goToItem(first);
  return message;
});
onPress("export", exportDecisions);
byId("all").addEventListener("click", () => grid.selectAll());
byId("reveal").addEventListener("click", () => {
  byId("review").classList.add("open");
  toggleClear();
  if (isNarrow()) byId("reveal").focus();
});
byId("close").addEventListener("click", () => {
  byId("review").classList.remove("open");
  blurAgain();
  grid.focus();
});
grid.addEventListener("change", () => {
  showDetails(grid.current);
  showButtons();
});
grid.addEventListener("open", () => {
  byId("review").classList.add("open");
  if (isNarrow()) byId("close").focus();
});
document.addEventListener("visibilitychange", blurAgain);
document.addEventListener("keydown", (event) => {
  if (event.repeat || event.altKey || event.target instanceof HTMLSelectElement) return;
  const keys = event.ctrlKey || event.metaKey ? KEYS_WITH_CONTROL : KEYS;
  const id = event.key === "Escape" ? "close" : keys.get(event.key.toLowerCase());
  if (!id || byId(id).hidden) return;
  event.preventDefault();
  byId(id).click();
});

try {
  /** @type {Scan} */
  const scan = await (await request("scan")).json();
  ({ items } = scan);
  noteStates(items, scan);
  byId("summary").textContent = `${scan.name}, ${counted(scan.total)}`;
  byId("hold").title = `To ${scan.quarantine}`;
  byId("review").hidden = byId("bar").hidden = false;
  byId("export", HTMLButtonElement).disabled = false;
  makeFilters(scan, () => show());
  makeTabs((chosen) => {
    tab = chosen;
    byId("review").classList.remove("open");
    show();
  });
  show();
  grid.focus();
} catch (error) {
  Object.assign(byId("trouble"), { hidden: false, textContent: sentence(causeOf(error)) });
}
