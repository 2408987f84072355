// The sandbox's frame, which has no origin. It keeps the runtimes, and starts and ends their workers for sandbox.js.

/** @import { Files } from "./types.js" */
/** @typedef {{script: string, files: Files, image?: Blob}} Installed */

/** @type {Map<string, Promise<Installed>>} */
const runtimes = new Map();
/** @type {Map<number, Promise<Worker | void>>} */
const workers = new Map();

/** @param {BlobPart} text */
const scriptUrl = (text) => URL.createObjectURL(new Blob([text], { type: "text/javascript" }));

/** @param {string} name @param {Blob} packed */
async function unpack(name, packed) {
  const bytes = await new Response(packed.stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
  return [name, name.endsWith(".wasm") ? await WebAssembly.compile(bytes) : new Uint8Array(bytes)];
}

/** @param {[string, Blob][]} packed */
async function install(packed) {
  const { "worker.js": script, ...files } = Object.fromEntries(await Promise.all(packed.map((file) => unpack(...file))));
  return { script: scriptUrl(script), files };
}

/** @param {Promise<Installed> | undefined} installed @param {MessagePort} port @param {(failure: string) => void} fail */
async function spawn(installed, port, fail) {
  const runtime = await installed;
  if (!runtime) throw new Error("the runtime is not installed");
  const worker = new Worker(runtime.script);
  worker.onerror = (event) => {
    event.preventDefault();
    fail(event.message ?? "its worker could not start");
  };
  // A worker loses `postMessage` before it runs a program, so the image is of an interpreter that has run none.
  worker.onmessage = ({ data }) => (runtime.image ??= data);
  worker.postMessage({ files: runtime.files, image: runtime.image }, [port]);
  return worker;
}

/** Does a fixed amount of work for each message: about 50 ms of it on a laptop. See watchdog.js. */
const PACER = `onmessage = ({ ports: [port] }) => port.onmessage = () => {
  let state = 1;
  for (let step = 0; step < 3e7; step++) state = Math.imul(state, 1664525) + 1013904223 | 0;
  port.postMessage(state);
}`;

onmessage = ({ source, ports: [page] }) => {
  if (source !== parent || origin !== "null") return;
  onmessage = null;
  page.onmessage = ({ data: { order, id, language, files }, ports: [port] }) => {
    /** @param {string} failure */
    const fail = (failure) => page.postMessage({ id, failure });
    if (order === "install") runtimes.set(language, install(files));
    if (order === "spawn") workers.set(id, spawn(runtimes.get(language), port, fail).catch((error) => fail(error.message)));
    if (order === "pace") new Worker(scriptUrl(PACER)).postMessage(null, [port]);
    if (order === "end") {
      workers.get(id)?.then((worker) => worker?.terminate());
      workers.delete(id);
    }
  };
  page.postMessage({});
};
