import { GlobalWorkerOptions, getDocument } from "pdfjs-dist";
import { app, files, name } from "./shared.js";

GlobalWorkerOptions.workerSrc = "/pdf.worker.mjs";

/** @param {HTMLCanvasElement} canvas Gets as much of the page as fits, at 96 pixels an inch. */
const draw = (page, canvas) =>
  page.render({ canvas, viewport: page.getViewport({ scale: 96 / 72 }) }).promise;

export async function start() {
  const pdf = await getDocument({ url: `${files}/${name}.pdf` }).promise;
  app.innerHTML = `<canvas width="680" height="580"></canvas>`;
  await draw(await pdf.getPage(1), app.firstChild);
}

/** The top left corner of each page of a PDF file, both in Base64. */
export async function corners({ file, width, height }) {
  const pdf = await getDocument({ data: atob(file) }).promise;
  const pictures = [];
  for (let number = 1; number <= pdf.numPages; number++) {
    const canvas = Object.assign(document.createElement("canvas"), { width, height });
    await draw(await pdf.getPage(number), canvas);
    pictures.push(canvas.toDataURL().split(",")[1]);
  }
  return pictures;
}
