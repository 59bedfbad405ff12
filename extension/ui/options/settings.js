import { parseTypedSites } from "../../shared/addresses.js";
import { changeSettings, readSettings } from "../../shared/settings.js";
import { text } from "../../shared/text.js";
import { byId, report } from "../page.js";
import { describeServerStrictness, offerStrictness, showServerStrictness } from "../strictness.js";

const cover = byId("cover", HTMLSelectElement);
const strictness = byId("strictness", HTMLSelectElement);
const suggestive = byId("suggestive", HTMLInputElement);
const covert = byId("coverCovert", HTMLInputElement);
const sites = byId("allowedSites", HTMLTextAreaElement);
const address = byId("address", HTMLInputElement);
const token = byId("token", HTMLInputElement);

/**
 * @param {boolean} pageIsLocked
 * @param {Health | null} health
 */
export async function showSettings(pageIsLocked, health) {
  const settings = await readSettings();
  for (const control of [cover, strictness, sites, address, token]) {
    control.disabled = settings.locked.includes(control.id);
  }
  cover.value = settings.cover;
  strictness.value = settings.strictness;
  showServerStrictness(strictness, health);
  byId("strictness-help").textContent = health ? describeServerStrictness(health) : "";
  const level = settings.strictness === "server" ? health?.strictness : settings.strictness;
  const strict = level === "strict";
  suggestive.checked = strict || !settings.allowSuggestive;
  suggestive.disabled = strict || settings.locked.includes("allowSuggestive");
  byId("suggestive-help").className = suggestive.checked ? "quiet" : "warning";
  const alwaysCovert = strict || health?.flag_covert === true;
  covert.checked = alwaysCovert || settings.coverCovert;
  covert.disabled = alwaysCovert || settings.locked.includes("coverCovert");
  byId("covert-off").hidden = !health || Boolean(health.covert_model);
  // A default value shows only while nothing has been typed, so no edit is lost.
  sites.defaultValue = settings.allowedSites.join("\n");
  address.defaultValue = settings.address;
  token.defaultValue = pageIsLocked || token.disabled ? "" : settings.token;
  byId("save-sites", HTMLButtonElement).disabled = sites.disabled;
  byId("save-server", HTMLButtonElement).disabled = address.disabled && token.disabled;
  byId("managed").hidden = !settings.locked.length;
  byId("policy-problems").textContent = settings.policyProblems
    .map((problem) => text("policy_problem", problem))
    .join(" ");
}

/**
 * @param {string} name
 * @param {() => Promise<Record<string, unknown>>} changes
 */
function saveOnSubmit(name, changes) {
  const form = byId(`${name}-form`, HTMLFormElement);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    report(byId(`${name}-result`), async () => {
      await changeSettings(await changes());
      form.reset();
      return text("saved");
    });
  });
}

offerStrictness(strictness);
for (const select of [cover, strictness]) {
  select.addEventListener("change", () => changeSettings({ [select.id]: select.value }));
}
suggestive.addEventListener("change", () =>
  changeSettings({ allowSuggestive: !suggestive.checked }),
);
covert.addEventListener("change", () => changeSettings({ coverCovert: covert.checked }));
saveOnSubmit("sites", async () => ({
  allowedSites: parseTypedSites(sites.value, (await readSettings()).allowedSites),
}));
saveOnSubmit("server", async () =>
  Object.fromEntries(
    [address, token].filter((one) => !one.disabled).map((one) => [one.id, one.value]),
  ),
);
