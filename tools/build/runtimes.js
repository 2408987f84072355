// Publishes the runtimes of programs: one for each module of tools/build/runtimes, in files of its own.
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, renameSync } from "node:fs";
import { basename, join } from "node:path";
import { gzipSync } from "node:zlib";

import { hashedPath } from "../../www/loaders/names.js";
import { bundle, STAGE, write } from "./steps.js";

/**
 * What each of those modules exports by default. Its files include `worker.js` and `NOTICE.txt`.
 * @typedef {{needs_jspi: boolean, files: () => Contents | Promise<Contents>}} Recipe
 * @typedef {Record<string, string | Uint8Array>} Contents
 */

export const PACKAGES = "www/programs/node_modules";

/** @param {(string | Uint8Array)[]} contents */
export const digest = (...contents) => contents.reduce((hash, part) => hash.update(part), createHash("sha256")).digest("hex").slice(0, 12);

/**
 * Makes a slow file once, and keeps it at `path`.
 * @param {string} path
 * @param {() => Uint8Array | Promise<Uint8Array>} make
 */
export async function kept(path, make) {
  if (!existsSync(path)) {
    write(`${path}.${process.pid}`, await make());
    renameSync(`${path}.${process.pid}`, path);
  }
  return readFileSync(path);
}

/**
 * The part of a notice that names an npm package and quotes its licence.
 * @param {string} name
 */
export function licenceOf(name) {
  const folder = join(PACKAGES, name);
  const { version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const texts = readdirSync(folder).filter((file) => /^licen[cs]e/i.test(file));
  return [`== ${name} ${version} (${license}) ==`, ...texts.map((file) => readFileSync(join(folder, file), "utf8"))].join("\n\n");
}

/**
 * Many hosts do not compress wasm, so it is published compressed, under an extension that no host unpacks.
 * @param {string} dist
 * @param {string} language
 * @param {[string, string | Uint8Array]} file
 */
async function publish(dist, language, [name, content]) {
  const isNotice = name === "NOTICE.txt";
  const packed = isNotice ? Buffer.from(content) : await kept(`${STAGE}/packed/${digest(content)}`, () => gzipSync(content));
  const path = hashedPath(`runtimes/${language}/${isNotice ? name : `${name.replaceAll(".", "-")}.bin`}`, digest(packed));
  write(join(dist, path), packed);
  return { name, path, bytes: packed.length };
}

/**
 * Also writes `#runtimes`, so it comes before the page's script is bundled.
 * @param {string} dist
 * @returns {Promise<string>} The script of the sandbox's frame, which the page's policy must allow.
 */
export async function writeRuntimes(dist) {
  /** @type {Record<string, import("../../www/programs/types.js").Runtime>} */
  const runtimes = {};
  for (const module of readdirSync("tools/build/runtimes").filter((name) => name.endsWith(".js"))) {
    const language = basename(module, ".js");
    /** @type {Recipe} */
    const { needs_jspi, files } = (await import(`./runtimes/${module}`)).default;
    runtimes[language] = { needs_jspi, files: await Promise.all(Object.entries(await files()).map((file) => publish(dist, language, file))) };
  }
  const frameScript = bundle("www/programs/frame.js", { minify: true });
  write(`${STAGE}/runtimes.json`, JSON.stringify({ runtimes, frameScript }));
  return frameScript;
}
