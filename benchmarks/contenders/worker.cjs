// nsfwjs behind the interface of worker.py: MobileNetV2Mid on WASM, with sharp to decode.

const readline = require("node:readline");
const tf = require("@tensorflow/tfjs");
require("@tensorflow/tfjs-backend-wasm");
const nsfwjs = require("nsfwjs");
const sharp = require("sharp");

/** @param {string[]} files */
async function main(files) {
  console.info = () => {};
  await tf.setBackend("wasm");
  const model = await nsfwjs.load("MobileNetV2Mid");

  /** @param {string} file */
  async function secondsToJudge(file) {
    const start = performance.now();
    const decoder = sharp(file).removeAlpha().toColourspace("srgb").raw();
    const { data, info } = await decoder.toBuffer({ resolveWithObject: true });
    const pixels = tf.tensor3d(data, [info.height, info.width, 3], "int32");
    await model.classify(pixels);
    pixels.dispose();
    return (performance.now() - start) / 1000;
  }

  await secondsToJudge(files[0]);
  console.log("[]");
  for await (const command of readline.createInterface({ input: process.stdin })) {
    const times = [];
    for (const file of files) times.push(await secondsToJudge(file));
    // It has no call for many pictures.
    console.log(JSON.stringify(command === "each" ? times : [times.reduce((a, b) => a + b)]));
  }
}

main(process.argv.slice(4));
