import Konva from "konva";
import { app, crossOrigin, files, photo } from "./shared.js";

let stage, node;

async function picture(src, box) {
  const image = Object.assign(new Image(), crossOrigin && { crossOrigin }, { src });
  await image.decode();
  return new Konva.Image({ image, ...box });
}

export async function start() {
  stage = new Konva.Stage({ container: app, width: 680, height: 580 });
  node = await picture(photo, { x: 440, y: 400, width: 210, height: 140 });
  const layer = new Konva.Layer().add(
    await picture(`${files}/sky.jpg`, { x: 0, y: 0 }),
    new Konva.Text({ x: 20, y: 15, text: "A poster", fontSize: 30, fill: "white" }),
    new Konva.Star({
      x: 590,
      y: 130,
      numPoints: 5,
      innerRadius: 30,
      outerRadius: 70,
      fill: "blue",
    }),
    node,
  );
  stage.add(layer);
}

/** As in a drag, the whole layer is drawn again for every step. */
export async function use() {
  for (let step = 0; step < 5; step++) {
    node.move({ x: -40, y: 0 });
    stage.draw();
    await new Promise(requestAnimationFrame);
  }
}

export function saved() {
  let readable = true;
  try {
    app.querySelector("canvas").toDataURL();
  } catch {
    readable = false;
  }
  return { stage: stage.toJSON(), readable };
}
