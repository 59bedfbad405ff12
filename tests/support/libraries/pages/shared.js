// What every page here is given, and gives. A page's module exports:
//   start()  builds the page, and resolves once it has all that it asks for;
//   use()    optionally, does what a person would do next;
//   saved()  optionally, gives what the site would store.

export const query = new URLSearchParams(location.search);

export const app = document.querySelector("#app");
/** A folder on another site. */
export const files = query.get("files");
/** Of the photo under test. */
export const name = query.get("name");
/** Pages of different turns share no photo. */
const offset = query.get("turn") * 100;
export const photo = `${files}/${name}.jpg?${offset}`;
/** The address of a harmless photo, which differs a little for each number. */
export const filler = (number) => `${files}/first.jpg?${offset + number}`;
export const crossOrigin = query.has("cors") ? "anonymous" : undefined;

export const tag = (src, width = 300) =>
  `<img ${crossOrigin ? "crossorigin" : ""} src="${src}" alt="" width="${width}"
    height="${(width * 2) / 3}">`;

export const article = `<p>Before</p><p>${tag(photo)}</p><p>After</p>`;

export async function until(condition) {
  do await new Promise(requestAnimationFrame);
  while (!condition());
}

export const loaded = (root = app) =>
  until(() => [...root.querySelectorAll("img")].every((image) => image.complete));
