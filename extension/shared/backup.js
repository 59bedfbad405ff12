// The exported file: settings and corrections, without the token, the password or the on-off state.

import { mergeCorrections, parseCorrections, readCorrections } from "./corrections.js";
import { changeSettings, migrated, parseSettings, readSettings } from "./settings.js";
import { InputError, text } from "./text.js";

const FORMAT = "edgeveil-backup";
const FORMAT_VERSION = 3;
/** The second is edge-review's file, which has no settings. */
const READ_VERSIONS = new Map([
  [FORMAT, [1, 2, FORMAT_VERSION]],
  ["edgeveil-corrections", [1]],
]);
const MAX_BYTES = 8 << 20;
const EXPORTED = [
  "strictness",
  "coverCovert",
  "allowSuggestive",
  "cover",
  "allowedSites",
  "address",
];

export async function exportBackup() {
  const all = Object.entries(await readSettings());
  const settings = Object.fromEntries(all.filter(([name]) => EXPORTED.includes(name)));
  const corrections = await readCorrections();
  const backup = { format: FORMAT, version: FORMAT_VERSION, settings, corrections };
  return `${JSON.stringify(backup, null, 2)}\n`;
}

/**
 * Replaces the settings that the file has, and merges its corrections. A wrong file changes nothing.
 * @param {File} file
 * @returns {Promise<string[]>} What a policy kept from being imported.
 */
export async function importBackup(file) {
  if (file.size > MAX_BYTES) throw new InputError(text("error_import_size", file.name));
  const backup = await new Response(file).json().catch(() => {
    throw new InputError(text("error_import_json", file.name));
  });
  const versions = READ_VERSIONS.get(backup?.format);
  if (!versions) throw new InputError(text("error_import_format", file.name));
  if (!versions.includes(backup.version)) {
    throw new InputError(text("error_import_version", file.name, backup.version));
  }
  const corrections = parseCorrections(backup.corrections ?? []);
  const written = Object.entries(parseSettings(migrated(backup.settings ?? {})));
  const stray = written.find(([name]) => !EXPORTED.includes(name));
  if (stray) throw new InputError(text("error_setting", stray[0]));

  const { locked, address, allowCorrections } = await readSettings();
  const changes = Object.fromEntries(written.filter(([name]) => !locked.includes(name)));
  // One server's token must not be sent to another.
  if (changes.address && changes.address !== address) changes.token = "";
  if (allowCorrections) await mergeCorrections(corrections);
  await changeSettings(changes);
  const refused = written.map(([name]) => name).filter((name) => locked.includes(name));
  return allowCorrections || !corrections.length ? refused : [...refused, "corrections"];
}
