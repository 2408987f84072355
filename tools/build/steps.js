// What the parts of the build share.
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

import { buildSync } from "esbuild";

/** Where wasm-bindgen's output and the generated types wait to be bundled. tsconfig.json names it too. */
export const STAGE = "target/web";

/**
 * Runs a program and returns what it printed.
 * @param {string} program
 * @param {string[]} args
 */
export function run(program, ...args) {
  return execFileSync(program, args, { stdio: ["ignore", "pipe", "inherit"], encoding: "utf8", maxBuffer: 2 ** 26 });
}

/**
 * @param {string} path
 * @param {string | Uint8Array} content
 */
export function write(path, content) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
}

/**
 * Bundles a file, by default into a classic script, which unlike a module also runs from `file://`.
 * @param {string} entry
 * @param {import("esbuild").BuildOptions} options
 */
export function bundle(entry, options) {
  const { outputFiles } = buildSync({
    entryPoints: [entry],
    bundle: true,
    format: "iife",
    alias: { "#page": `./${STAGE}/page/page.js`, "#sdk": `./${STAGE}/sdk/sdk.js`, "#runtimes": `./${STAGE}/runtimes.json` },
    tsconfigRaw: {},
    logLevel: "error",
    define: options.format === "esm" ? {} : { "import.meta.url": '""' },
    ...options,
    write: false,
  });
  return outputFiles[0].text;
}

export const TARGET = "wasm32-unknown-unknown";

/**
 * Where Cargo put something that it built for wasm.
 * @param {string[]} path
 */
export function compiled(...path) {
  return join(JSON.parse(run("cargo", "metadata", "--no-deps", "--format-version=1")).target_directory, TARGET, ...path);
}

/**
 * Runs Binaryen over a wasm file, in place.
 * @param {string} wasm
 * @param {"-O2" | "-Oz"} level For speed, or for size.
 */
export function optimise(wasm, level) {
  const usedByRust = ["bulk-memory", "nontrapping-float-to-int", "reference-types", "multivalue"];
  run("wasm-opt", level, ...usedByRust.map((feature) => `--enable-${feature}`), "--strip-producers", wasm, "-o", wasm);
}
