// Prints nsfwjs's own probabilities for the 224 x 224 RGB pictures on standard input.

const fs = require("node:fs");
const tf = require("@tensorflow/tfjs");
const nsfwjs = require("nsfwjs");

async function main() {
  console.info = () => {};
  const model = await nsfwjs.load("MobileNetV2Mid");
  const pictures = tf.tensor(Int32Array.from(fs.readFileSync(0))).reshape([-1, 224, 224, 3]);
  for (const picture of tf.unstack(pictures)) {
    const classes = await model.classify(picture);
    const entries = classes.map((entry) => [entry.className.toLowerCase(), entry.probability]);
    console.log(JSON.stringify(Object.fromEntries(entries)));
  }
}

main();
