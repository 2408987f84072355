// Splits the page's wasm in two: the core, which is what a first visit runs, and the rest.
// www/loaders/parts.js puts them together again, so a function in the wrong part costs time and nothing else.
import { readFileSync } from "node:fs";

import { rehearse, VISITS } from "./rehearse.js";
import { bundle, run, STAGE, WASM_FEATURES, write } from "./steps.js";

/** @param {string} name */
const staged = (name) => `${STAGE}/page/${name}`;
const GLUE = staged("page.js");

/**
 * Gives wasm-bindgen's glue the shortened names, and the two hooks that parts.js needs.
 * @param {string} renamings Lines of `old => new`.
 */
function adaptGlue(renamings) {
  const names = new Map(Array.from(renamings.matchAll(/^(\S+) => (\S+)$/gm), ([, from, to]) => [from, to]));
  let glue = readFileSync(GLUE, "utf8");
  for (const [mark, hooked] of [
    ['"./page_bg.js": import0,', "a: import0, placeholder: warrenLoader.standIns,"],
    ["wasm.__wbindgen_start();", "warrenLoader.instantiated(wasm); $&"],
  ]) {
    if (!glue.includes(mark)) throw new Error(`wasm-bindgen's glue no longer has ${mark}`);
    glue = glue.replace(mark, hooked);
  }
  write(GLUE, glue.replace(/(?<=\bwasm\.)\w+|\b__wb\w+(?=: function)/g, (name) => names.get(name) ?? name));
}

/** Returns the bytes of the core and of the rest. */
export async function splitPage() {
  const [whole, traced, core, rest] = ["whole", "traced", "core", "rest"].map((name) => staged(`${name}.wasm`));
  // Inlining would weld rare functions to common ones, so optimising waits until they are apart.
  const tidy = ["--duplicate-function-elimination", "--reorder-functions-by-name", "--minify-imports-and-exports-and-modules"];
  adaptGlue(run("wasm-opt", ...WASM_FEATURES, "--strip-producers", ...tidy, staged("page_bg.wasm"), "-o", whole));

  run("wasm-split", ...WASM_FEATURES, "--instrument", whole, "-o", traced);
  const [glue, profile] = [bundle(GLUE, { globalName: "glue" }), staged("profile")];
  const module = new WebAssembly.Module(readFileSync(traced));
  for (const [index, visit] of VISITS.entries()) {
    write(profile + index, await rehearse(glue, module, visit));
  }
  run("wasm-split", "--merge-profiles", ...VISITS.map((_, index) => profile + index), "-o", profile);
  run("wasm-split", ...WASM_FEATURES, whole, `--profile=${profile}`, "-o1", core, "-o2", rest);
  return [core, rest].map((part) => {
    run("wasm-opt", ...WASM_FEATURES, "-Oz", part, "-o", part);
    return readFileSync(part);
  });
}
