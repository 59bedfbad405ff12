import { classify, describeServer, ServerError } from "../shared/server.js";
import { showState } from "../shared/toolbar.js";
import { download, hasSizeOf } from "./download.js";

let serverIsUp = false;

export async function checkServer() {
  await describeServer().then(() => noteState(null), noteFailure);
}

/**
 * @param {Exclude<PageToWorker, {type: "frame-started"}>} request
 * @returns {Promise<WorkerToPage>}
 */
export async function judge(request) {
  // Nothing is downloaded over and over for a server that is not there.
  if (!serverIsUp) await checkServer();
  if (!serverIsUp) return { outcome: "waiting" };

  const file = await obtain(request).catch(() => null);
  if (!file) return { outcome: "unreadable" };
  if (request.type === "judge-address") {
    if (file.type.startsWith("image/svg+xml")) return { svg: await file.text() };
    if (!(await hasSizeOf(file, request))) return { outcome: "unreadable" };
  }
  try {
    return { outcome: await classify(file) };
  } catch (error) {
    noteFailure(error);
    return { outcome: "waiting" };
  }
}

/** @param {Exclude<PageToWorker, {type: "frame-started"}>} request */
async function obtain(request) {
  if (request.type === "judge-address") return download(request.url);
  return request.dataUrl.startsWith("data:") ? (await fetch(request.dataUrl)).blob() : null;
}

/** @param {unknown} error */
function noteFailure(error) {
  noteState(error instanceof ServerError ? error.message : `Something went wrong: ${error}`);
}

/** @param {string | null} problem */
function noteState(problem) {
  serverIsUp = problem === null;
  showState(problem);
}
