// Builds dist/sdk: the JavaScript API, and the worker that runs the same wasm for the page.
import { cpSync } from "node:fs";
import { join } from "node:path";

import { bundle, compiled, run, STAGE, TARGET, WASM_FEATURES, write } from "./steps.js";

export const SDK_WASM = `${STAGE}/sdk/sdk_bg.wasm`;

/** @param {boolean} release */
export function compileSdk(release) {
  // Those are the page's, and would slow the SDK down.
  delete process.env.CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUSTFLAGS;
  run("cargo", "build", "--locked", `--target=${TARGET}`, "--features=sdk", "--bin=sdk", ...(release ? ["--release"] : []));
  run("wasm-bindgen", "--target=web", `--out-dir=${STAGE}/sdk`, compiled(release ? "release" : "debug", "sdk.wasm"));
  if (release) {
    run("wasm-opt", "-O2", ...WASM_FEATURES, SDK_WASM, "-o", SDK_WASM);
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
