// The worker. Its first message brings the compiled wasm; each later one is the JSON of a call.
import { answer_call, initSync } from "#sdk";

/** Wasm memory never shrinks, so a worker that has grown past this is not kept. */
const KEEP_UNDER_BYTES = 32 * 2 ** 20;

/** @type {WebAssembly.Memory} */
let memory;

self.onmessage = ({ data: { module, request } }) => {
  if (module) {
    ({ memory } = initSync({ module }));
    return;
  }
  try {
    const value = answer_call(request, (/** @type {string} */ value) => {
      postMessage({ kind: "progress", value });
    });
    postMessage({ kind: "answer", value, reusable: memory.buffer.byteLength < KEEP_UNDER_BYTES });
  } catch (error) {
    postMessage({ kind: "error", value: /** @type {Error} */ (error).message });
  }
};
