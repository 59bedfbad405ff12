const input = /** @type {HTMLInputElement} */ (document.querySelector("[type=file]"));
const token = /** @type {HTMLInputElement | null} */ (document.querySelector("#token"));
const table = /** @type {HTMLTableElement} */ (document.querySelector("table"));

/**
 * @param {File} file
 * @returns {Promise<{cells: string[], flagged: boolean}>}
 */
async function judge(file) {
  try {
    const headers = new Headers();
    // A header cannot hold other characters, and no token does.
    if (token) headers.set("Authorization", `Bearer ${token.value.replace(/[^!-~]/g, "")}`);
    const response = await fetch("/v1/classify", { method: "POST", headers, body: file });
    const { error, verdict, flagged, scores } = await response.json();
    if (error) return { cells: [`Not judged: ${error}`], flagged: true };
    const outcome = flagged ? `${verdict} (would be covered)` : verdict;
    const shown = ["nsfw", "explicit", "suggestive", "covert"].map((s) => scores[s]?.toFixed(3));
    return { cells: [outcome, ...shown.map((score) => score ?? "none")], flagged };
  } catch {
    return { cells: ["Not judged: it is not a file, or the server has stopped"], flagged: true };
  }
}

/** @param {File[]} files */
async function showScores(files) {
  for (const file of files) {
    const { cells, flagged } = await judge(file);
    const row = table.tBodies[0].insertRow(0);
    for (const text of [file.name, ...cells]) row.insertCell().textContent = text;
    row.cells[1].colSpan = 6 - cells.length;
    row.classList.toggle("flagged", flagged);
    table.hidden = false;
  }
}

input.addEventListener("change", () => {
  showScores([...(input.files ?? [])]);
  input.value = "";
});
// Anywhere on the page: a drop that missed the box would make the browser show the picture.
document.addEventListener("dragover", (event) => event.preventDefault());
document.addEventListener("drop", (event) => {
  event.preventDefault();
  showScores([...(event.dataTransfer?.files ?? [])]);
});
