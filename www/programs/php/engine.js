// PHP's engine, driven through its embedding API. The offsets are those of the pinned build.
import { init } from "#php";

/** In `zend_executor_globals`. */
const [EXIT_STATUS, CURRENT_FRAME] = [288, 320];
/** In `zend_execute_data`. */
const CALLING_FRAME = 32;
/** A `zend_string` keeps its length just before its bytes. */
const STRING_LENGTH = -4;
/** More than a `zend_file_handle` takes. */
const FILE_HANDLE_BYTES = 128;

export class Engine {
  #glue;
  #exports;
  #stackTop;

  /**
   * @param {WebAssembly.Module} module
   * @param {Record<string, Function | WebAssembly.Suspending>} overrides For its imports, by name.
   * @returns {Promise<Engine>}
   */
  static create(module, overrides) {
    return new Promise((resolve, reject) => {
      /** @type {WebAssembly.Instance} */
      let instance;
      const glue = init("SANDBOX", {
        ENV: { LANG: "C.UTF-8" },
        debug: false,
        instantiateWasm(imports, receive) {
          const env = /** @type {WebAssembly.ModuleImports} */ ({ ...imports.env, ...overrides });
          WebAssembly.instantiate(module, { ...imports, env, wasi_snapshot_preview1: env })
            .then((made) => receive((instance = made), module))
            .catch(reject);
        },
        onRuntimeInitialized: () => resolve(new Engine(glue, instance.exports)),
      });
    });
  }

  /** @param {import("#php").Glue} glue @param {Record<string, any>} exports */
  constructor(glue, exports) {
    this.#glue = glue;
    this.#exports = exports;
    this.#stackTop = exports.emscripten_stack_get_current();
  }

  get FS() {
    return this.#glue.FS;
  }

  /** @returns {WebAssembly.Memory} */
  get memory() {
    return this.#exports.memory;
  }

  /** Starts PHP and a request. It takes the command line's name, which programs test and PHP's streams obey. */
  async startUp() {
    const [name, argv] = [this.#copyIn("cli"), this.#exports.malloc(4)];
    this.#glue.HEAPU32[this.#exports.php_embed_module.value >>> 2] = this.#glue.HEAPU32[argv >>> 2] = name;
    await this.#call("php_embed_init", 1, argv);
  }

  /** @param {string} code */
  async evaluate(code) {
    await this.#call("zend_eval_string_ex", this.#copyIn(code), 0, this.#copyIn("start"), 1);
  }

  /** Runs a script, then its shutdown functions and destructors, and gives its exit code. @param {string} path */
  async runToEnd(path) {
    const handle = this.#exports.malloc(FILE_HANDLE_BYTES);
    this.#exports.zend_stream_init_filename(handle, this.#copyIn(path));
    await this.#call("php_execute_script", handle);
    await this.#call("php_request_shutdown", 0);
    return this.#glue.HEAPU32[(this.#exports.executor_globals.value + EXIT_STATUS) >>> 2] & 0xff;
  }

  /** Forgets the calls that a killed process was in. */
  unwind() {
    this.#exports._emscripten_stack_restore(this.#stackTop);
  }

  /**
   * The innermost line of `path` that is being run. The engine tells only of its current frame, so each takes a turn
   * at being that.
   * @param {string} path
   */
  lineIn(path) {
    const words = this.#glue.HEAPU32;
    const current = (this.#exports.executor_globals.value + CURRENT_FRAME) >>> 2;
    const innermost = words[current];
    let line;
    for (; words[current] && !line; words[current] = words[(words[current] + CALLING_FRAME) >>> 2]) {
      const file = this.#glue.UTF8ToString(this.#exports.zend_get_executed_filename());
      if (file === path) line = this.#exports.zend_get_executed_lineno();
    }
    words[current] = innermost;
    return line;
  }

  /** A view of the PHP string whose bytes start at `address`. @param {number} address */
  string(address) {
    return this.#glue.HEAPU8.subarray(address, address + this.#glue.HEAPU32[(address + STRING_LENGTH) >>> 2]);
  }

  /** Hands `bytes` over through the pointer at `address`, for PHP to free. @param {number} address @param {Uint8Array} bytes */
  give(address, bytes) {
    const copy = this.#copyIn(bytes);
    this.#glue.HEAPU32[address >>> 2] = copy;
    return bytes.length;
  }

  /** @param {string | Uint8Array} content */
  #copyIn(content) {
    const bytes = typeof content === "string" ? new TextEncoder().encode(content) : content;
    const address = this.#exports.malloc(bytes.length + 1);
    this.#glue.HEAPU8.set(bytes, address);
    this.#glue.HEAPU8[address + bytes.length] = 0;
    return address;
  }

  /** @param {string} name @param {number[]} args */
  #call(name, ...args) {
    return WebAssembly.promising(this.#exports[name])(...args);
  }
}
