// The command that starts this machine's server. Any program on the port can have sent its words,
// and the person will paste it into a terminal, so it is checked and quoted here.

import { DEFAULT_PORT } from "../shared/addresses.js";
import { text } from "../shared/text.js";
import { currentState } from "./state.js";

const FORMAT_VERSION = 1;
const MAX_LENGTH = 2000;
const POSIX_PROGRAM = /^\/(.*\/)?edge-serve$/;
/** A drive's path only: a share's would run a program from another machine. */
const WINDOWS_PROGRAM = /^[a-z]:\\(.*\\)?edge-serve\.exe$/i;

/**
 * @param {unknown} words
 * @returns {words is string[]}
 */
function isCommand(words) {
  if (!Array.isArray(words) || !words.every((word) => typeof word === "string")) return false;
  const line = words.join(" ");
  // Control and invisible characters would make it do something other than it seems to.
  if (line.length > MAX_LENGTH || /[\p{C}\p{Zl}\p{Zp}]/u.test(line)) return false;
  // In fish, a backslash can end single quotes.
  return WINDOWS_PROGRAM.test(words[0]) || (POSIX_PROGRAM.test(words[0]) && !line.includes("\\"));
}

/** @param {string[]} words */
const forPosix = (words) =>
  words
    .map((word) => (/^[\w./:-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`))
    .join(" ");

/**
 * PowerShell takes typographic quotes for quotes too, and needs "&" to run a quoted path.
 * @param {string[]} words
 */
function forPowerShell(words) {
  const line = words
    .map((word) => (/^[\w.\\:-]+$/.test(word) ? word : `'${word.replace(/['‘’‚‛]/g, "$&$&")}'`))
    .join(" ");
  return line.startsWith("'") ? `& ${line}` : line;
}

async function readCommand() {
  const { startCommand } = await chrome.storage.local.get("startCommand");
  const words = /** @type {{words?: unknown} | undefined} */ (startCommand)?.words;
  return isCommand(words) ? words : null;
}

/** @param {unknown} told By the server. If it is no command, the last one is out of date too. */
export async function rememberCommand(told) {
  const words = isCommand(told) ? told : null;
  if (JSON.stringify(words) === JSON.stringify(await readCommand())) return;
  if (words) await chrome.storage.local.set({ startCommand: { version: FORMAT_VERSION, words } });
  else await chrome.storage.local.remove("startCommand");
}

/** @returns {Promise<ServerState["start"]>} The README's command, until a server has told its own. */
export async function howToStart() {
  const { hostname, port } = new URL((await currentState()).settings.address);
  const host = hostname.replace(/^\[|\]$/g, "");
  const place = [
    ...(["127.0.0.1", "localhost"].includes(host) ? [] : ["--host", host]),
    ...(port === DEFAULT_PORT ? [] : ["--port", port || "80"]),
  ];
  const words = await readCommand();
  if (!words) {
    const { os } = await chrome.runtime.getPlatformInfo();
    const program = os === "win" ? ".venv\\Scripts\\edge-serve" : ".venv/bin/edge-serve";
    return { advice: text("start_in_folder"), command: [program, ...place].join(" ") };
  }
  return WINDOWS_PROGRAM.test(words[0])
    ? { advice: text("start_in_powershell"), command: forPowerShell([...words, ...place]) }
    : { advice: text("start_in_terminal"), command: forPosix([...words, ...place]) };
}
