/**
 * Rejects if the worker was stopped in the middle, or the extension has been replaced.
 * @template {keyof FrameQuestions} Type
 * @param {Type} type
 * @param {FrameQuestions[Type][0]} detail
 * @returns {Promise<FrameQuestions[Type][1]>}
 */
export async function askWorker(type, detail) {
  const reply = await chrome.runtime.sendMessage({ type, detail });
  if (!reply || "error" in reply) throw new Error(reply?.error);
  return reply.answer;
}

/** `crypto.randomUUID` is missing from pages that are not secure. */
export const uniqueId = () => crypto.getRandomValues(new Uint32Array(2)).join("-");
