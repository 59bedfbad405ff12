const FORMAT_VERSION = 1;
const DEFAULTS = { version: FORMAT_VERSION, port: 8477 };

/** @typedef {typeof DEFAULTS} Settings */

/** @returns {Promise<Settings>} */
export async function readSettings() {
  const { settings } = await chrome.storage.local.get("settings");
  return { ...DEFAULTS, .../** @type {Partial<Settings>} */ (settings) };
}

/** @param {Partial<Settings>} changes */
export async function changeSettings(changes) {
  await chrome.storage.local.set({ settings: { ...(await readSettings()), ...changes } });
}
