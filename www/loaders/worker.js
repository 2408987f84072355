// The worker. Its first message brings the compiled wasm; each later one is the JSON of a call, or the
// page's answer about a process. The sandbox belongs to the page, so a call reaches it through there.
import { answer_call, initSync } from "#sdk";

/** Wasm memory never shrinks, so a worker that has grown past this is not kept. */
const KEEP_UNDER_BYTES = 32 * 2 ** 20;

/** @type {WebAssembly.Memory} */
let memory;

/** A call waits for one answer at a time. @type {(answer: unknown) => void} */
let resume = () => {};

/** @param {"replay" | "wake"} kind @returns {(...value: unknown[]) => Promise<unknown>} */
const asking = (kind) => (...value) =>
  new Promise((resolve) => {
    resume = resolve;
    postMessage({ kind, value });
  });

const programs = {
  replay: asking("replay"),
  wake: asking("wake"),
  kill: (/** @type {number} */ id) => postMessage({ kind: "kill", value: [id] }),
};

/** @param {Error} error */
const fail = (error) => postMessage({ kind: "error", value: error.message });

// A panic is thrown outside the promise of its call.
self.onunhandledrejection = ({ reason }) => fail(reason);
self.addEventListener("error", (event) => {
  event.preventDefault();
  fail(event.error ?? event);
});

self.onmessage = ({ data: { module, request, answer } }) => {
  if (module) {
    ({ memory } = initSync({ module }));
  } else if (answer) {
    resume(answer);
  } else {
    const report = (/** @type {string} */ value) => postMessage({ kind: "progress", value });
    answer_call(request, report, programs).then((value) => {
      postMessage({ kind: "answer", value, reusable: memory.buffer.byteLength < KEEP_UNDER_BYTES });
    }, fail);
  }
};
