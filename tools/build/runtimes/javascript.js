// JavaScript's runtime: QuickJS, and amqplib with the parts of Node that it needs.
import { readFileSync } from "node:fs";
import { join } from "node:path";

import { licenceOf, PACKAGES } from "../runtimes.js";
import { bundle } from "../steps.js";

const NODE = "./www/programs/javascript/node";
const EXTENSIONS = ["encoding", "url", "structured-clone"];
const INCLUDED = ["quickjs-wasi", "amqplib", "buffer", "base64-js", "ieee754", "events", "node-inspect-extracted", "@noble/hashes"];

const PREFACE = `Warren runs JavaScript programs on the software below. It is not part of Warren, and has licences of its own.
quickjs-wasi is a build of QuickJS (MIT; copyright Fabrice Bellard, Charlie Gordon and the QuickJS-NG contributors;
https://github.com/quickjs-ng/quickjs), and its URL extension is one of Ada (MIT or Apache-2.0; https://github.com/ada-url/ada).`;

/** Node's `inspect` lists the functions of Atomics, which this QuickJS lacks. */
const NO_ATOMICS = "globalThis.Atomics = {};";

/** What amqplib's imports of Node stand for. */
const alias = {
  ...Object.fromEntries(["buffer", "net", "stream", "tls", "url", "util"].map((name) => [`node:${name}`, `${NODE}/${name}.js`])),
  "node:assert": `${NODE}/assert.cjs`,
  "node:events": `./${PACKAGES}/events`,
  "node:querystring": `${NODE}/url.js`,
};

/** @param {string} path */
const ofQuickJs = (path) => readFileSync(join(PACKAGES, "quickjs-wasi", path));

/** @type {import("../runtimes.js").Recipe} */
export default {
  needs_jspi: false,
  files: () => ({
    "worker.js": bundle("www/programs/javascript/worker.js", { minify: true, target: "es2023" }),
    // Names are kept, because a program prints amqplib's objects and errors.
    "node.js": bundle(`${NODE}/index.js`, { alias, minifyWhitespace: true, legalComments: "none", banner: { js: NO_ATOMICS } }),
    "quickjs.wasm": ofQuickJs("quickjs.wasm"),
    ...Object.fromEntries(EXTENSIONS.map((name) => [`${name}.wasm`, ofQuickJs(`extensions/${name}/${name}.so`)])),
    "NOTICE.txt": [PREFACE, ...INCLUDED.map(licenceOf)].join("\n\n"),
  }),
};
