/**
 * A `Blob` would do this by way of the browser's main process, which is busy while a page loads.
 * @param {Bytes[]} pieces
 */
export function joinBytes(pieces) {
  const bytes = new Uint8Array(pieces.reduce((sum, piece) => sum + piece.length, 0));
  let offset = 0;
  for (const piece of pieces) {
    bytes.set(piece, offset);
    offset += piece.length;
  }
  return bytes;
}

/**
 * A response's body, or as much of it as first exceeds `limit` bytes.
 * @param {Response} response
 * @param {number} limit
 */
export async function readUpTo(response, limit) {
  const reader = /** @type {ReadableStream<Bytes>} */ (response.body).getReader();
  const chunks = [];
  let length = 0;
  let whole = false;
  while (!whole && length <= limit) {
    const { done, value } = await reader.read();
    whole = done;
    if (value) chunks.push(value);
    length += value?.length ?? 0;
  }
  if (!whole) reader.cancel().catch(() => {});
  return { bytes: joinBytes(chunks), whole };
}
