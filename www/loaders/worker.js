// The worker. Its first message brings the compiled wasm; each later one names an export to call.
import * as sdk from "#sdk";

/** Wasm memory never shrinks, so a worker that has grown past this is not kept. */
const KEEP_UNDER_BYTES = 32 * 2 ** 20;

/** @type {WebAssembly.Memory} */
let memory;

self.onmessage = ({ data: { module, name, request } }) => {
  if (module) {
    ({ memory } = sdk.initSync({ module }));
    return;
  }
  try {
    const value = Reflect.get(sdk, name)(request, (/** @type {unknown} */ value) => {
      postMessage({ kind: "progress", value });
    });
    postMessage({ kind: "answer", value, reusable: memory.buffer.byteLength < KEEP_UNDER_BYTES });
  } catch (error) {
    postMessage({ kind: "error", value: /** @type {Error} */ (error).message });
  }
};
