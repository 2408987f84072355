// Starts the page's wasm, and lends it what must precede or outlive it.
/* global PAGE_WASM */
import init, { rescue } from "#page";

import { ask, call } from "./calls.js";
import { showFailure } from "./failure.js";
import { compile, download, downloadAsPng, isOneFile, readChosen, readText } from "./files.js";

let hasCrashed = false;

/** @param {string} detail */
function crashed(detail) {
  if (hasCrashed) return;
  hasCrashed = true;
  let work;
  try {
    work = rescue();
  } finally {
    showFailure("Warren has crashed", detail, work);
  }
}

/**
 * The wasm of another Warren frame on the same host page, so that ten embeds download and compile it once.
 * @returns {Promise<WebAssembly.Module> | undefined}
 */
function borrowFromSibling() {
  for (let index = 0; index < parent.length; index++) {
    const sibling = parent[index];
    // Reading from another origin throws, and asking for its prototype does not.
    const loader = Object.getPrototypeOf(sibling) && Reflect.get(sibling, "warrenLoader");
    if (loader?.name !== PAGE_WASM) continue;
    const gone = new Promise((_, reject) => sibling.addEventListener("pagehide", reject));
    return Promise.race([loader.module, gone]).catch(() => compile(PAGE_WASM));
  }
}

async function start() {
  const module = borrowFromSibling() ?? compile(PAGE_WASM);
  const warrenLoader = { name: PAGE_WASM, module, ask, call, crashed, download, downloadAsPng, readChosen, readText };
  Object.assign(window, { warrenLoader });
  // Running out of memory or stack stops the wasm without a panic.
  /** @param {unknown} error */
  const watchForTraps = (error) => {
    if (error instanceof WebAssembly.RuntimeError || error instanceof RangeError) crashed(error.message);
  };
  addEventListener("error", (event) => watchForTraps(event.error));
  addEventListener("unhandledrejection", (event) => watchForTraps(event.reason));
  await init({ module_or_path: module });
  document.getElementById("boot")?.remove();
}

// With no origin (file://, a strict sandbox) nothing can be fetched, but the one-file build needs nothing.
if (!isOneFile && (window.origin === "null" || location.protocol === "file:")) {
  location.replace(`warren.html${location.search}${location.hash}`);
} else {
  start().catch((error) => hasCrashed || showFailure("Warren could not start", error.message));
}
