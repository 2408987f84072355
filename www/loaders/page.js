// Starts the page's wasm, and lends it what must precede or outlive it.
import init, { rescue } from "#page";

import { ask, call } from "./calls.js";
import { showFailure } from "./failure.js";
import { download, downloadAsPng, isOneFile, readChosen, readText } from "./files.js";
import { instantiated, isLinked, loadParts, MissingPart, modules, standIns } from "./parts.js";

let hasCrashed = false;

/** @param {string} detail */
function crashed(detail, heading = "Warren has crashed") {
  if (hasCrashed) return;
  hasCrashed = true;
  let work;
  try {
    // Editing needs the rest of the wasm, so without it there is nothing to rescue.
    if (isLinked) work = rescue();
  } finally {
    showFailure(heading, detail, work);
  }
}

async function start() {
  const files = { download, downloadAsPng, readChosen, readText };
  const warrenLoader = { instantiated, modules, standIns, ask, call, crashed, ...files };
  Object.assign(window, { warrenLoader });
  // Running out of memory or stack stops the wasm without a panic.
  /** @param {unknown} error */
  const watchForTraps = (error) => {
    if (error instanceof MissingPart) crashed(error.message, "Warren could not finish loading");
    if (error instanceof WebAssembly.RuntimeError || error instanceof RangeError) crashed(error.message);
  };
  addEventListener("error", (event) => watchForTraps(event.error));
  addEventListener("unhandledrejection", (event) => watchForTraps(event.reason));
  await init({ module_or_path: loadParts() });
  document.getElementById("boot")?.remove();
}

// With no origin (file://, a strict sandbox) nothing can be fetched, but the one-file build needs nothing.
if (!isOneFile && (window.origin === "null" || location.protocol === "file:")) {
  location.replace(`warren.html${location.search}${location.hash}`);
} else {
  start().catch((error) => hasCrashed || showFailure("Warren could not start", error.message));
}
