// To cover another kind of element, add its selector to cover.css and its surface to this list.
watchRoots([imageSurface]);

chrome.runtime.sendMessage({ type: "frame-started" }).catch(() => {});
