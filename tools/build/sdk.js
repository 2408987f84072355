// Builds dist/sdk: the JavaScript API, and the worker that runs the same wasm for the page.
import { cpSync } from "node:fs";
import { join } from "node:path";

import { bundle, run, STAGE, write } from "./steps.js";

const TARGET = "wasm32-unknown-unknown";
export const SDK_WASM = `${STAGE}/sdk/sdk_bg.wasm`;

/** @param {boolean} release */
export function compileSdk(release) {
  run("cargo", "build", "--locked", `--target=${TARGET}`, "--features=sdk", "--bin=sdk", ...(release ? ["--release"] : []));
  const { target_directory: targets } = JSON.parse(run("cargo", "metadata", "--no-deps", "--format-version=1"));
  const compiled = join(targets, TARGET, release ? "release" : "debug", "sdk.wasm");
  run("wasm-bindgen", "--target=web", `--out-dir=${STAGE}/sdk`, compiled);
  if (release) {
    run("wasm-opt", "-O2", "--enable-bulk-memory", "--enable-nontrapping-float-to-int", SDK_WASM, "-o", SDK_WASM);
  }
}

/** @param {string} dist */
export function writeSdk(dist) {
  cpSync(SDK_WASM, join(dist, "sdk/warren.wasm"));
  write(join(dist, "sdk/warren.js"), bundle("www/sdk/warren.js", { format: "esm", external: ["node:*"] }));
  write(join(dist, "sdk/worker.js"), bundle("www/loaders/worker.js", { minify: true }));
  // So that Node reads warren.js as a module wherever the folder is copied.
  write(join(dist, "sdk/package.json"), '{ "type": "module" }\n');
}
