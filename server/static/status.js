import { byId, make, scoreList, verdictBadge } from "./parts.js";

const input = byId("files", HTMLInputElement);
const token = byId("token", HTMLInputElement);

/**
 * @param {File} file
 * @returns {Promise<import("./parts.js").Verdict>}
 */
async function judge(file) {
  try {
    const headers = new Headers({ "Content-Type": "application/octet-stream" });
    // A header cannot hold other characters, and no token does.
    if (token) headers.set("Authorization", `Bearer ${token.value.replace(/[^!-~]/g, "")}`);
    return await (await fetch("v1/classify", { method: "POST", headers, body: file })).json();
  } catch {
    return { flagged: true, error: "it is not a file, or the server has stopped" };
  }
}

/** @param {File[]} files */
async function showScores(files) {
  for (const file of files) {
    const result = await judge(file);
    const outcome = result.flagged ? "Would be covered" : "Would be shown";
    const row = make(
      "li",
      {},
      make("strong", {}, file.name),
      make("p", { className: "row" }, verdictBadge(result), outcome),
    );
    if (result.error) row.append(make("p", { className: "quiet" }, `Because ${result.error}.`));
    if (result.scores) row.append(scoreList(result.scores));
    byId("results").prepend(row);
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
