// PHP with php-amqplib. Its sockets and sleeps are in prelude/, and here is what a command line would do for it.
import { FileSystem, WORKING_DIRECTORY } from "../worker/filesystem.js";
import { MemoryImage } from "../worker/memory.js";
import { scriptName } from "../worker/script.js";
import { answer } from "./calls.js";
import { Engine } from "./engine.js";
import { fatalError } from "./fatal.js";

/** @import { Boot, Exit, Interpreter, Start } from "../types.js" */
/** @import { Host } from "../worker/host.js" */

/** They are empty, as the library is loaded already. From the working directory, any number of `..` lead to the first. */
const AUTOLOADERS = ["/vendor/autoload.php", "/usr/share/php/PhpAmqpLib/autoload.php"];
const ABSOLUTE_AUTOLOADER = /(?<=(?:require|include)(?:_once)?[\s(]*['"])(?:\/[\w-]+){1,10}\/vendor\/autoload\.php/;

/** The imports through which PHP would do what cannot be done here. */
const UNSUPPORTED = {
  js_open_process: "processes",
  __asyncjs__js_popen_to_file: "processes",
  getcontext: "threads",
  getaddrinfo: "network",
  _emscripten_lookup_name: "network",
  __syscall_socket: "network",
};

/** @implements {Interpreter} */
class Php {
  /** @type {{host: Host, path: string, source: string, error?: Exit["error"]} | undefined} */
  #process;
  #engine;
  #fileSystem;
  #memory;

  /** @param {Engine} engine @param {ArrayBuffer} [image] */
  constructor(engine, image) {
    this.#engine = engine;
    this.#memory = new MemoryImage(engine.memory, image);
    this.#fileSystem = new FileSystem(engine.FS, Object.fromEntries(AUTOLOADERS.map((path) => [path, "<?php\n"])));
    this.#fileSystem.connectTerminal((stream, bytes) => this.#print(stream, bytes), () => this.stop("input"));
    this.#resetFiles();
  }

  /** @param {Start} start @param {Host} host */
  async run(start, host) {
    const script = scriptName(start.name, ".php");
    // Only the real command line skips a `#!` line. Moving the opening tag up keeps every line's number.
    const source = start.source.replace(/^\uFEFF/, "").replace(/^#!.*\r?\n<\?php/, "<?php\n");
    const process = (this.#process = { host, path: `${WORKING_DIRECTORY}/${script}`, source, error: undefined });
    for (const path of ABSOLUTE_AUTOLOADER.exec(source) ?? []) {
      this.#engine.FS.mkdirTree(path.slice(0, path.lastIndexOf("/")));
      this.#engine.FS.writeFile(path, "<?php\n");
    }
    this.#fileSystem.begin({ ...start, source }, host, script);
    await this.#engine.evaluate(`Warren\\begin('${JSON.stringify([script, ...start.args]).replace(/['\\]/g, "\\$&")}');`);
    const code = await this.#engine.runToEnd(process.path);
    return { code, error: code === 0 ? undefined : process.error };
  }

  reset() {
    this.#process = undefined;
    this.#engine.unwind();
    this.#resetFiles();
    return this.#memory.restore();
  }

  image() {
    return this.#memory.blob();
  }

  /** @param {number} call @param {number} reply */
  async answer(call, reply) {
    const bytes = this.#process ? await answer(this.#engine.string(call), this.#process.host, this.#line) : new Uint8Array();
    return this.#engine.give(reply, bytes);
  }

  /** @param {string} detail */
  stop(detail) {
    this.#process?.host.stop("unsupported", detail, this.#line());
  }

  #resetFiles() {
    this.#fileSystem.reset();
    // PHP opened it as it started, and remembers its descriptor.
    this.#engine.FS.open("/dev/urandom", "r");
    this.#engine.FS.symlink("/vendor", `${WORKING_DIRECTORY}/vendor`);
  }

  #line = () => this.#process && this.#engine.lineIn(this.#process.path);

  /** @param {"out" | "err"} stream @param {Uint8Array} bytes */
  #print(stream, bytes) {
    const process = this.#process;
    if (!process) return;
    const fatal = stream === "err" ? fatalError(new TextDecoder().decode(bytes), process) : undefined;
    const line = fatal?.line ?? this.#line() ?? process.error?.line;
    if (fatal?.stop) process.host.stop(fatal.stop[0], fatal.stop[1], line);
    if (fatal) process.error ??= { message: fatal.message, line };
    process.host.print(stream, bytes, line);
  }
}

/** @type {Boot} */
export async function boot(files, image) {
  /** @type {Php | undefined} */
  let php;
  const engine = await Engine.create(/** @type {WebAssembly.Module} */ (files["php.wasm"]), {
    ...Object.fromEntries(Object.entries(UNSUPPORTED).map(([name, detail]) => [name, () => php?.stop(detail)])),
    __asyncjs__js_module_onMessage: new WebAssembly.Suspending((/** @type {number} */ call, /** @type {number} */ reply) => php?.answer(call, reply)),
    // Emscripten's multiplies as floats, which loses part of a microsecond.
    clock_time_get(/** @type {number} */ clock, /** @type {bigint} */ _precision, /** @type {number} */ at) {
      const ms = clock === 0 ? Date.now() : performance.now();
      new DataView(engine.memory.buffer).setBigUint64(at, BigInt(Math.floor(ms)) * 1_000_000n, true);
      return 0;
    },
    // A module that a program wrote and loaded could import any of the glue's functions.
    _dlopen_js: () => 0,
    _dlsym_js: () => 0,
    // These would use the machine's timers.
    _setitimer_js: () => 0,
    emscripten_sleep: () => {},
    fd_sync: () => 0,
  });
  if (!image) {
    /** @type {Record<string, string>} */
    const sources = JSON.parse(new TextDecoder().decode(/** @type {Uint8Array} */ (files["sources.json"])));
    new FileSystem(engine.FS, sources).reset();
    await engine.startUp();
    await engine.evaluate("require '/warren/boot.php';");
  }
  return (php = new Php(engine, await image?.arrayBuffer()));
}
