// The page's compiled wasm. Warrens on one host page share it, so that ten embeds download it once.
import { compile, hashes } from "./files.js";

const NAME = "page.wasm";

/** @typedef {{hash: string, module: Promise<WebAssembly.Module>}} Shared */

function borrow() {
  for (const other of [parent, ...Array.from({ length: parent.length }, (_, index) => parent[index])]) {
    // Reading from another origin throws, and asking for its prototype does not.
    /** @type {Shared | undefined} */
    const shared = Object.getPrototypeOf(other) ? Reflect.get(other, "warrenModule") : undefined;
    if (!shared?.hash || shared.hash !== hashes[NAME]) continue;
    // A promise of a frame that has been removed never settles.
    const gone = new Promise((_, reject) => other.addEventListener("pagehide", reject));
    return Promise.race([shared.module, gone]).catch(() => compile(NAME));
  }
}

/** @returns {Promise<WebAssembly.Module>} */
export function loadModule() {
  const module = borrow() ?? compile(NAME);
  Object.assign(window, { warrenModule: { hash: hashes[NAME], module } });
  return module;
}
