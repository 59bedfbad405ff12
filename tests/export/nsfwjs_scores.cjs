// Prints nsfwjs's own probabilities for the square RGB pictures on standard input.
// Its arguments are the model's name and the pictures' side.

const fs = require("node:fs");
const tf = require("@tensorflow/tfjs");
const nsfwjs = require("nsfwjs");

async function main() {
  console.info = () => {};
  const [name, size] = [process.argv[2], Number(process.argv[3])];
  const model = await nsfwjs.load(name, { size });
  const pictures = tf.tensor(Int32Array.from(fs.readFileSync(0))).reshape([-1, size, size, 3]);
  for (const picture of tf.unstack(pictures)) {
    const classes = await model.classify(picture);
    const entries = classes.map((entry) => [entry.className.toLowerCase(), entry.probability]);
    console.log(JSON.stringify(Object.fromEntries(entries)));
  }
}

main();
