// Chromium only: the page in which hidden copies of videos play, and the relay that feeds them.
// See content/capture/video-copy.js.

import { IN_FIREFOX } from "../shared/browser.js";

const PAGE = "/video-copies/index.html";

export async function openVideoCopies() {
  await navigator.locks.request("video-copies", async () => {
    if (await chrome.offscreen.hasDocument()) return;
    const justification = "Reads the frames of another site's video, to have them judged.";
    await chrome.offscreen.createDocument({ url: PAGE, reasons: ["BLOBS"], justification });
  });
}

if (!IN_FIREFOX) {
  self.addEventListener("fetch", (event) => {
    const { request } = /** @type {Event & {request: Request}} */ (event);
    const { origin, pathname, searchParams } = new URL(request.url);
    if (origin !== location.origin || pathname !== "/video-copies/file") return;
    Reflect.get(event, "respondWith").call(
      event,
      relay(searchParams, request.headers.get("Range")),
    );
  });
}

/**
 * The frame that shows the video makes the request, and hands over a piece whenever it is asked.
 * @param {URLSearchParams} query
 * @param {string | null} range
 * @returns {Promise<Response>}
 */
async function relay(query, range) {
  const documentId = query.get("document") ?? "";
  const port = chrome.tabs.connect(Number(query.get("tab")), {
    documentId,
    name: query.get("copy") ?? "",
  });
  let next = Promise.withResolvers();
  let open = true;
  port.onMessage.addListener((message) => next.resolve(message));
  port.onDisconnect.addListener(() => {
    void chrome.runtime.lastError;
    open = false;
    next.resolve(null);
  });
  /** @param {unknown} message */
  const ask = (message) => {
    if (!open) return null;
    next = Promise.withResolvers();
    port.postMessage(message);
    return next.promise;
  };

  const head = await ask({ range });
  if (!head) return Response.error();
  const body = new ReadableStream({
    async pull(controller) {
      const piece = await ask({});
      if (piece?.bytes) controller.enqueue(piece.bytes);
      else if (piece) controller.close();
      else controller.error();
      if (!piece?.bytes) port.disconnect();
    },
    cancel: () => port.disconnect(),
  });
  return new Response(body, head);
}
