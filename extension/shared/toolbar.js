/**
 * Show on the toolbar icon whether pictures can be judged.
 * @param {string | null} problem
 */
export function showState(problem) {
  const title = problem ? `EdgeVeil: pictures stay covered. ${problem}` : "EdgeVeil is filtering";
  chrome.action.setBadgeBackgroundColor({ color: "#b91c1c" });
  chrome.action.setBadgeText({ text: problem ? "!" : "" });
  chrome.action.setTitle({ title });
}
