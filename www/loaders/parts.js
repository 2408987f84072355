// The page's wasm comes in two parts. The core plays the example; the rest has editing, dialogs, lessons and the
// rarer broker rules. Until the rest is linked in, each of its functions is a stand-in that fetches it on the spot.
/* global CORE_WASM, REST_WASM, REHEARSED_BUTTONS */
import { compile, isOneFile } from "./files.js";

/** Under the pointer, these show that more than the core may be wanted. */
const CONTROLS = "header, aside, button, input, select, a";

/** @type {WebAssembly.Exports} */
let core;
/** @type {WebAssembly.Module | undefined} */
let restAtStart;
export let isLinked = !REST_WASM;

/**
 * Compiled parts by file name. Warrens on one host page share them, so that ten embeds download each part once.
 * @type {Map<string, Promise<WebAssembly.Module>>}
 */
export const modules = new Map();

/** @param {string} name */
function borrow(name) {
  for (const other of [parent, ...Array.from({ length: parent.length }, (_, index) => parent[index])]) {
    // Reading from another origin throws, and asking for its prototype does not.
    const module = Object.getPrototypeOf(other) && Reflect.get(other, "warrenLoader")?.modules.get(name);
    if (!module) continue;
    const gone = new Promise((_, reject) => other.addEventListener("pagehide", reject));
    return Promise.race([module, gone]).catch(() => compile(name));
  }
}

/** @param {string} name */
function load(name) {
  const module = modules.get(name) ?? borrow(name) ?? compile(name);
  modules.set(name, module);
  return module;
}

/** @param {WebAssembly.Module} rest */
function link(rest) {
  if (!isLinked) new WebAssembly.Instance(rest, { primary: core });
  isLinked = true;
}

export class MissingPart extends Error {}

/**
 * Wasm cannot wait for a promise, so this blocks, and so does its question.
 * @returns {WebAssembly.Module}
 */
function fetchRestNow() {
  const request = new XMLHttpRequest();
  // Under another URL, or it would queue behind a download that this very call keeps from finishing.
  request.open("GET", `${REST_WASM}?now`, false);
  request.overrideMimeType("text/plain; charset=x-user-defined");
  try {
    request.send();
    return new WebAssembly.Module(Uint8Array.from(request.responseText, (byte) => byte.charCodeAt(0)));
  } catch {
    if (confirm("Warren needs to download the rest of itself. Check the connection, then press OK to try again.")) {
      return fetchRestNow();
    }
    throw new MissingPart(`${REST_WASM} could not be loaded: check the connection, then reload. Saved playgrounds are untouched.`);
  }
}

/** Each is imported under its place in the last table of the core, which linking overwrites. */
export const standIns = new Proxy({}, {
  get: (_, place) => (/** @type {unknown[]} */ ...values) => {
    link(fetchRestNow());
    const table = /** @type {WebAssembly.Table} */ (Object.values(core).findLast((it) => it instanceof WebAssembly.Table));
    return table.get(Number(place))(...values);
  },
});

function hasBeenHereBefore() {
  try {
    return Object.keys(localStorage).some((key) => key.startsWith("warren"));
  } catch {
    return false;
  }
}

function fetchRestWhenNeared() {
  // If it fails, a stand-in tries again.
  const fetchRest = () => void load(REST_WASM).then(link, () => {});
  /** @param {Event} event */
  const onPointer = ({ type, target }) => {
    const control = target instanceof Element ? target.closest(CONTROLS) : null;
    if (control ? !REHEARSED_BUTTONS.includes(control.ariaLabel ?? control.textContent) : type === "pointerdown") fetchRest();
  };
  for (const type of ["pointerover", "pointerdown"]) addEventListener(type, onPointer, true);
  for (const type of ["keydown", "dragenter", "hashchange"]) addEventListener(type, fetchRest, true);
}

/** The core's module. Where anything but the example will open, it waits for the rest as well. */
export async function loadParts() {
  const opensExample = !isOneFile && !location.hash && !hasBeenHereBefore();
  const [module, early] = await Promise.all([load(CORE_WASM), isLinked || opensExample ? undefined : load(REST_WASM)]);
  restAtStart = early;
  return module;
}

/**
 * wasm-bindgen's glue calls this just before `main`.
 * @param {WebAssembly.Exports} exports
 */
export function instantiated(exports) {
  core = exports;
  if (restAtStart) link(restAtStart);
  if (!isLinked) fetchRestWhenNeared();
}
