// Starts the page's wasm, and lends it what must precede or outlive it.
import init, { rescue } from "#page";

import * as programs from "../programs/index.js";
import { ask, call } from "./calls.js";
import { download, downloadAsPng, readChosen } from "./disk.js";
import { loadEditor } from "./editor.js";
import { showFailure } from "./failure.js";
import { isOneFile, Outdated, readText } from "./files.js";
import { loadModule } from "./module.js";
import { askServer } from "./server.js";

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

async function start() {
  const files = { download, downloadAsPng, isOneFile: () => isOneFile, readChosen, readText };
  Object.assign(window, { warrenLoader: { ask, askServer, call, crashed, loadEditor, programs, ...files } });
  // Running out of memory or stack stops the wasm without a panic.
  /** @param {unknown} error */
  const watchForTraps = (error) => {
    if (error instanceof WebAssembly.RuntimeError || error instanceof RangeError) crashed(error.message);
  };
  addEventListener("error", (event) => watchForTraps(event.error));
  addEventListener("unhandledrejection", (event) => watchForTraps(event.reason));
  await init({ module_or_path: loadModule() });
  document.getElementById("boot")?.remove();
}

/** @param {Error} error */
function couldNotStart(error) {
  const [visit] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  // The browser had cached an earlier release's page. Reloading only once means that this cannot loop.
  if (error instanceof Outdated && visit.type !== "reload") location.reload();
  else if (!hasCrashed) showFailure("Warren could not start", error.message);
}

// The embed element takes a frame that loads without saying this for some other page, such as a 404.
if (parent !== window) parent.postMessage({ warren: 1, event: "loading" }, "*");

// With no origin (file://, a strict sandbox) nothing can be fetched, but the one-file build needs nothing.
if (!isOneFile && (window.origin === "null" || location.protocol === "file:")) {
  location.replace(`warren.html${location.search}${location.hash}`);
} else {
  start().catch(couldNotStart);
}
