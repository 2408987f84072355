// JavaScript: QuickJS, with the parts of Node in node/. Unlike the browser's own engine, it can count steps, bound
// memory and start from a snapshot.
import { QuickJS } from "quickjs-wasi";

import { MEMORY_BYTES } from "../worker/limits.js";
import { serve } from "../worker/serve.js";
import { NodeProcess } from "./process.js";

const EXTENSIONS = ["encoding", "url", "structured-clone"];

serve(async (files) => {
  const options = {
    wasm: files["quickjs.wasm"],
    extensions: EXTENSIONS.map((name) => ({ name, wasm: files[`${name}.wasm`] })),
    timezoneOffset: 0,
    memoryLimit: MEMORY_BYTES,
  };
  const first = await QuickJS.create(options);
  NodeProcess.declareHost(first);
  first.evalCode(new TextDecoder().decode(/** @type {Uint8Array} */ (files["node.js"])), "node:internal");
  const snapshot = first.snapshot();
  first.dispose();

  /** Each process has a wasm instance of its own, which is made before it is asked for. */
  const prepare = () => NodeProcess.restore(snapshot, options);
  let next = await prepare();
  return {
    run: (start, host) => next.run(start, host),
    async reset() {
      next = await prepare();
      return true;
    },
  };
});
