// Loads the wasm, and sees to it that brokers and simulations that nobody refers to do not fill its memory.
//
// Their memory is freed by finalizers, which never run during a loop that does not yield. But the garbage collector
// can take a whole instance of the wasm at any time. So new objects go into a new instance now and then, and an old
// instance goes once all its objects have.
import { createBindings } from "#bindings";

/** An instance takes no more objects once it has this much memory, or has been given this many. */
const MOST_BYTES = 64 * 2 ** 20;
const MOST_OBJECTS = 32;

/** @typedef {{ wasm: typeof import("#sdk"), memory: WebAssembly.Memory, objects: number }} Instance */

/** @type {Promise<WebAssembly.Module> | undefined} */
let compiled;
/** @type {Promise<Instance> | undefined} */
let latest;

async function compile() {
  const url = new URL("warren.wasm", import.meta.url);
  if (url.protocol === "file:") return WebAssembly.compile(await (await import("node:fs/promises")).readFile(url));
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url} could not be loaded: HTTP ${response.status}`);
  return WebAssembly.compile(await response.arrayBuffer());
}

/** @returns {Promise<Instance>} */
async function instantiate() {
  const wasm = createBindings();
  const { memory } = await wasm.default({ module_or_path: await (compiled ??= compile()) });
  return { wasm, memory, objects: 0 };
}

function current() {
  return (latest ??= instantiate().catch((error) => {
    compiled = latest = undefined;
    throw error;
  }));
}

/** The wasm's exports, for a call that leaves nothing behind. */
export async function load() {
  return (await current()).wasm;
}

/** The wasm's exports, for making one broker or simulation. */
export async function loadForObject() {
  latest = current().then(async (instance) => {
    const isFull = instance.objects >= MOST_OBJECTS || instance.memory.buffer.byteLength > MOST_BYTES;
    // A browser allows only so many instances. Past that, the last one has to do.
    const chosen = isFull ? await instantiate().catch(() => instance) : instance;
    chosen.objects += 1;
    return chosen;
  });
  return load();
}

/**
 * Gives `dispose`, which frees a wasm object at once, and `get`, which gives the object until then.
 * @template {{ free(): void }} T
 * @param {string} name
 * @param {T | undefined} object
 */
export function disposable(name, object) {
  return {
    get() {
      if (!object) throw new Error(`This ${name} has been disposed of.`);
      return object;
    },
    dispose() {
      object?.free();
      object = undefined;
    },
  };
}
