// Requests to edge-review. No cookie holds the token, since a cookie goes to every port.

if (location.hash) {
  sessionStorage.setItem("token", location.hash.slice(1));
  history.replaceState(null, "", location.pathname);
}
window.addEventListener("hashchange", () => location.reload());

/**
 * Throws an error whose message is for the person.
 * @param {string} path
 * @param {{body?: unknown, signal?: AbortSignal}} [options]
 */
export async function request(path, { body, signal } = {}) {
  const headers = {
    Authorization: `Bearer ${sessionStorage.getItem("token")}`,
    "Content-Type": "application/json",
  };
  const method = body ? "POST" : "GET";
  const sent = fetch(`/api/${path}`, { method, headers, body: JSON.stringify(body), signal });
  const response = await sent.catch(() => null);
  if (!response) throw new Error("edge-review has stopped");
  if (response.status === 401) {
    throw new Error("this page needs the whole address that edge-review printed");
  }
  if (!response.ok) throw new Error((await response.json()).error);
  return response;
}

/**
 * @param {Item} item
 * @param {{clear?: boolean, time?: number, signal?: AbortSignal}} options
 */
export async function pictureOf({ number }, { clear, time, signal }) {
  const query = time === undefined ? "" : `?time=${time}`;
  const response = await request(`items/${number}/${clear ? "clear" : "blurred"}${query}`, {
    signal,
  });
  const [width, height] = String(response.headers.get("Frame-Size")).split(" ").map(Number);
  return { bitmap: await createImageBitmap(await response.blob()), width, height };
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {ImageBitmap} bitmap
 */
export function draw(canvas, bitmap) {
  Object.assign(canvas, { width: bitmap.width, height: bitmap.height });
  canvas.getContext("2d")?.drawImage(bitmap, 0, 0);
}

/** @param {unknown} error */
export const causeOf = (error) => /** @type {Error} */ (error).message;
