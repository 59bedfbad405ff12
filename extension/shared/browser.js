export const IN_FIREFOX = chrome.runtime.getURL("").startsWith("moz-extension:");
