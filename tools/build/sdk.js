// Builds dist/sdk, the JavaScript API. The page's worker runs the same wasm.
import { cpSync } from "node:fs";
import { join } from "node:path";

import { bundle, compiled, optimise, run, STAGE, TARGET, write } from "./steps.js";

export const SDK_WASM = `${STAGE}/sdk/sdk_bg.wasm`;

/** @param {boolean} release */
export function compileSdk(release) {
  run("cargo", "build", "--locked", `--target=${TARGET}`, "--features=sdk", "--bin=sdk", ...(release ? ["--release"] : []));
  run("wasm-bindgen", "--target=web", `--out-dir=${STAGE}/sdk`, compiled(release ? "release" : "debug", "sdk.wasm"));
  if (release) optimise(SDK_WASM, "-O2");
}

/** @param {string} dist */
export function writeSdk(dist) {
  cpSync(SDK_WASM, join(dist, "sdk/warren.wasm"));
  // The glue keeps its instance of the wasm in a variable, and www/sdk/instances.js needs several.
  const [glue, bindings] = [bundle(`${STAGE}/sdk/sdk.js`, { globalName: "glue" }), `./${STAGE}/sdk/bindings.js`];
  write(bindings, `export function createBindings() {\n${glue}return glue;\n}\n`);
  const api = bundle("www/sdk/warren.js", { format: "esm", external: ["node:*"], alias: { "#bindings": bindings } });
  write(join(dist, "sdk/warren.js"), api);
  write(join(dist, "sdk/node.js"), bundle("www/node/index.js", { format: "esm", external: ["node:*"] }));
  // So that Node reads warren.js as a module wherever the folder is copied.
  write(join(dist, "sdk/package.json"), '{ "type": "module" }\n');
}
