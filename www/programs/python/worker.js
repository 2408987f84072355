// Python: the CPython of Pyodide, without Pyodide's bridge to JavaScript. JSPI suspends it while a program waits.
import createModule from "pyodide/pyodide.asm.mjs";

import { FileSystem, WORKING_DIRECTORY } from "../worker/filesystem.js";
import { Halted } from "../worker/host.js";
import { MemoryImage } from "../worker/memory.js";
import { scriptName } from "../worker/script.js";
import { serve } from "../worker/serve.js";
import { Calls, DESCRIPTOR } from "./calls.js";
import { allowedImports } from "./imports.js";
import warren_host from "./warren_host.py";
import warren_launch from "./warren_launch.py";
import warren_sockets from "./warren_sockets.py";
import warren_system from "./warren_system.py";

/** @import { Host } from "../worker/host.js" */

const SHIMS = { warren_host, warren_launch, warren_sockets, warren_system };
const ENVIRONMENT = {
  HOME: WORKING_DIRECTORY,
  LANG: "C.UTF-8",
  PWD: WORKING_DIRECTORY,
  PYTHONDONTWRITEBYTECODE: "1",
  PYTHONHASHSEED: "0",
  PYTHONHOME: "/",
  PYTHONPATH: "/lib/warren",
  PYTHONUTF8: "1",
};
/** CPython looks for a signal once in 50 calls and jumps back, so a turn may make 50 million of them. */
const SIGNAL_CHECKS_IN_A_TURN = 1e6;
/** For the imported modules and most programs, which so leave a memory that has not grown, and can be reset. */
const ROOM_BYTES = 24 * 2 ** 20;
const SIGXCPU = 24;

/** @type {{host: Host, calls: Calls, checksOverdue: number} | undefined} */
let running;
/** @type {any} */
let exports;

/** @param {number} vectors The address of the first buffer's address and length. */
function bufferAt(vectors) {
  const [address, length] = new Uint32Array(exports.memory.buffer, vectors, 2);
  return new Uint8Array(exports.memory.buffer, address, length);
}

/** @param {number} address @param {number} count */
function succeed(address, count) {
  new DataView(exports.memory.buffer).setUint32(address, count, true);
  return 0;
}

/** The program's own handler for the signal names the line. A program that has replaced it is stopped all the same. */
function checkSignals() {
  if (!running || running.host.work(1 / SIGNAL_CHECKS_IN_A_TURN)) return 0;
  if (running.checksOverdue++ > 100) running.host.stop("busy");
  return running.checksOverdue === 1 ? SIGXCPU : 0;
}

/** @param {Record<string, any>} offered */
function ownImports(offered) {
  /** @typedef {(descriptor: number, vectors: number, count: number, result: number) => number} Transfer */
  return {
    /** @type {Transfer} */
    fd_write(descriptor, vectors, count, result) {
      if (descriptor !== DESCRIPTOR) return offered.fd_write(descriptor, vectors, count, result);
      const request = bufferAt(vectors);
      if (!running?.calls.request(request)) throw new Halted();
      return succeed(result, request.length);
    },
    /** @type {Transfer} */
    fd_read(descriptor, vectors, count, result) {
      if (descriptor !== DESCRIPTOR) return offered.fd_read(descriptor, vectors, count, result);
      return succeed(result, running?.calls.reply(bufferAt(vectors)) ?? 0);
    },
    // `system` is the one call that suspends, and warren_host.py is its only caller.
    _emscripten_system: new (Reflect.get(WebAssembly, "Suspending"))(async () => running?.calls.wait()),
    _Py_CheckEmscriptenSignals_Helper: checkSignals,
    // The bridge calls these as Python boots.
    __hiwire_deduplicate_new: () => null,
    _maybe_poll_async: () => null,
    // These tell of the browser, or serve Pyodide's sockets in Node.
    ...Object.fromEntries(["_Py_emscripten_runtime", "_try_fcntl64", "emscripten_set_up_async_input_device_js"].map((name) => [name, () => 0])),
  };
}

/** @param {WebAssembly.Module} module */
function instantiate(module) {
  /** @param {string} name */
  const refuse = (name) => {
    throw new Error(`the sandbox has no ${name}`);
  };
  return new Promise((resolve, reject) => {
    createModule({
      noInitialRun: true,
      thisProgram: "/bin/python",
      API: { config: {}, runtimeEnv: {}, lockFilePromise: new Promise(() => {}) },
      preRun: [(/** @type {any} */ { ENV }) => Object.assign(ENV, ENVIRONMENT)],
      /** @param {Record<string, any>} offered @param {Function} accept */
      instantiateWasm(offered, accept) {
        const env = allowedImports(module, offered.env, ownImports(offered.env), refuse);
        const instantiated = WebAssembly.instantiate(module, { ...offered, env, wasi_snapshot_preview1: env });
        instantiated.then((instance) => accept(({ exports } = instance), module)).catch(reject);
      },
    }).then(resolve, reject);
  });
}

serve(async (files, saved) => {
  const python = await instantiate(/** @type {WebAssembly.Module} */ (files["python.wasm"]));
  exports.free(exports.malloc(ROOM_BYTES));
  const shims = Object.entries(SHIMS).map(([name, source]) => [`/lib/warren/${name}.py`, source]);
  const disk = new FileSystem(python.FS, { "/lib/python314.zip": files["library.zip"], ...Object.fromEntries(shims) });
  const execute = Reflect.get(WebAssembly, "promising")(exports.PyRun_SimpleString);
  const stackPointer = exports.__stack_pointer.value;
  let complaints = "";
  disk.connectTerminal(
    (stream, bytes) => (running ? running.host.print(stream, bytes) : (complaints += new TextDecoder().decode(bytes))),
    () => running?.host.stop("unsupported", "input"),
  );
  disk.reset();
  if (!saved) {
    exports.Py_InitializeEx(0);
    if (await execute(python.stringToNewUTF8("import warren_launch; warren_launch.prepare()"))) throw new Error(complaints);
    python.HEAP32[exports.Py_EMSCRIPTEN_SIGNAL_HANDLING.value / 4] = 1;
    disk.reset();
  }
  const image = new MemoryImage(exports.memory, await saved?.arrayBuffer());
  return {
    image: () => image.blob(),
    async run(start, host) {
      const name = scriptName(start.name, ".py");
      const source = start.source.replace(/^\uFEFF/, "");
      disk.begin(start, host, name);
      running = { host, calls: new Calls(host, { script: `${WORKING_DIRECTORY}/${name}`, source, args: start.args }), checksOverdue: 0 };
      await execute(python.stringToNewUTF8("warren_launch.run()"));
      // The launcher itself failed, and Python has printed why.
      return { code: 1 };
    },
    reset() {
      running = undefined;
      exports.__stack_pointer.value = stackPointer;
      disk.reset();
      return image.restore();
    },
  };
});
