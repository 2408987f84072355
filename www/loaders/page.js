// Starts the page's wasm, and lends it what must outlive or precede it.
/* global PAGE_WASM */
import init from "#page";

import { ask, call } from "./calls.js";
import { compile, download, isOneFile, readText } from "./files.js";

async function start() {
  Object.assign(window, { warrenLoader: { ask, call, download, readText } });
  await init({ module_or_path: compile(PAGE_WASM) });
  document.getElementById("boot")?.remove();
}

// With no origin (file://, a strict sandbox) nothing can be fetched, but the one-file build needs nothing.
if (!isOneFile && (window.origin === "null" || location.protocol === "file:")) {
  location.replace(`warren.html${location.search}${location.hash}`);
} else {
  start();
}
