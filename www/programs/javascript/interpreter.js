// A QuickJS that has loaded node/index.js, the host's functions for it, and the loop that drives it.
import { EvalFlags, JSException, QuickJS } from "quickjs-wasi";

import { Halted } from "../worker/host.js";
import { FILE_BYTES, MEMORY_BYTES } from "../worker/limits.js";
import { MemoryImage } from "../worker/memory.js";
import { scriptName } from "../worker/script.js";

/** @import { JSValueHandle as Handle } from "quickjs-wasi" */
/** @import { Exit, Files, Start } from "../types.js" */
/** @import { Host } from "../worker/host.js" */

const EXTENSIONS = ["encoding", "url", "structured-clone"];
/** QuickJS asks whether to go on once in 10,000 calls and jumps, so a turn may make 50 million of them. */
const INTERRUPTS_IN_A_TURN = 5000;
/** About 500 calls deep. The browser's own stack would run out at a depth that varies from one run to the next. */
const STACK_BYTES = 128 * 1024;
/** Most programs need no more, and so leave a memory that has not grown, and can be reset. */
const ROOM_BYTES = 8 * 2 ** 20;
const MODULE_WRAPPER = "(function (exports, require, module, __filename, __dirname) {";

/** @param {Handle} handle */
const lineIn = (handle) => handle.toNumber() || undefined;

export class NodeInterpreter {
  #vm;
  #image;
  /** What node/index.js offers. @type {Record<string, Handle>} */
  #node = {};
  /** An error that no `catch` or `finally` sees, with which a host function unwinds a process that is over. */
  #uncatchable;
  #host = /** @type {Host} */ (/** @type {unknown} */ (undefined));
  /** @type {Map<string, Uint8Array>} */
  #files = new Map();
  /** What a host function last returned. @type {Handle | undefined} */
  #lent;
  #isHalted = false;
  #hasRejection = false;

  /** @param {Files} files */
  static async boot(files) {
    /** @type {NodeInterpreter | undefined} */
    let it;
    let interruptsAll = false;
    const vm = await QuickJS.create({
      wasm: files["quickjs.wasm"],
      extensions: EXTENSIONS.map((name) => ({ name, wasm: files[`${name}.wasm`] })),
      timezoneOffset: 0,
      memoryLimit: MEMORY_BYTES,
      maxStackSize: STACK_BYTES,
      interruptHandler: () => (it ? it.#interrupt() : interruptsAll),
      onUnhandledRejection: (...rejection) => it && it.#noteRejection(...rejection),
      moduleLoader: { normalize: (_from, name) => name, load: (name) => (it ? (it.#call("moduleSource", vm.newString(name)) ?? "") : "") },
    });
    try {
      interruptsAll = true;
      vm.evalCode("for (;;);");
    } catch (interruption) {
      interruptsAll = false;
      it = new NodeInterpreter(vm, new TextDecoder().decode(/** @type {Uint8Array} */ (files["node.js"])), interruption);
    }
    return /** @type {NodeInterpreter} */ (it);
  }

  /** @param {QuickJS} vm @param {string} nodeSource @param {unknown} uncatchable */
  constructor(vm, nodeSource, uncatchable) {
    this.#vm = vm;
    this.#uncatchable = uncatchable;
    const host = vm.newObject();
    for (const [name, answer] of Object.entries(this.#hostFunctions())) {
      vm.setProp(host, name, vm.newFunction(name, (...args) => this.#answer(answer, args)));
    }
    vm.setProp(vm.global, "warrenHost", host);
    vm.evalCode(nodeSource, "node:internal");
    const node = vm.evalCode(`new ArrayBuffer(${ROOM_BYTES}); [warrenNode, delete globalThis.warrenNode][0]`);
    for (const name of node.keys()) this.#node[name] = node.getProp(name);
    // The VM makes these handles on first use and keeps them, so they must be in the image.
    void [vm.undefined, vm.null, vm.true, vm.false];
    this.#image = new MemoryImage(vm._getExports().memory);
  }

  /** @param {Start} start @param {Host} host @returns {Promise<Exit>} */
  async run({ name, source, args, files = [] }, host) {
    this.#host = host;
    this.#files = new Map(files.map(({ path, bytes }) => [path, bytes]));
    const script = `/app/${scriptName(name, name.match(/\.[cm]js$/)?.[0] ?? ".js")}`;
    try {
      this.#call("begin", this.#vm.newString(JSON.stringify({ script, args })));
      this.#evaluate(script, source.replace(/^\uFEFF/, "").replace(/^#!/, "//"));
      // It ends when node/ calls `exit`.
      while (!this.#isHalted) {
        this.#runJobs();
        const wait = this.#call("runTask");
        if (wait) await host.wait(JSON.parse(wait));
      }
    } catch (error) {
      if (!(error instanceof JSException)) throw error;
      if (!this.#isHalted && this.#isFatal(error)) host.stop("memory");
      // Nothing else gets past the handlers of node/, unless the program has broken them.
      if (!this.#isHalted) return { code: 1, error: { message: `${error.name}: ${error.message}` } };
    }
    throw new Halted();
  }

  reset() {
    this.#lent = undefined;
    this.#isHalted = this.#hasRejection = false;
    return this.#image.restore();
  }

  /** @param {JSException} error */
  #isFatal(error) {
    return this.#isHalted || (error.name === "InternalError" && error.message === "out of memory");
  }

  /** As Node does, this tries the source as CommonJS, and as a module if that is a syntax error. @param {string} script @param {string} source */
  #evaluate(script, source) {
    const vm = this.#vm;
    /** @param {() => Handle} evaluate */
    const attempt = (evaluate) => {
      try {
        return evaluate();
      } catch (error) {
        if (error instanceof JSException && !this.#isFatal(error)) return error;
        throw error;
      }
    };
    const wrapper = attempt(() => vm.evalCode(`${MODULE_WRAPPER}${source}\n})`, script));
    if (!(wrapper instanceof JSException)) return this.#call("runCommonJs", wrapper);
    const meta = JSON.stringify({ url: `file://${script}`, filename: script, dirname: "/app", main: true });
    const promise = attempt(() => vm.evalCode(`Object.assign(import.meta, ${meta});${source}`, script, EvalFlags.TYPE_MODULE));
    if (promise instanceof JSException) this.#call("failToLoad", wrapper.handle, promise.handle, vm.newString(source));
    else this.#call("awaitModule", promise);
  }

  /** Promise jobs, and the ticks and unhandled rejections that they leave, until there are none. */
  #runJobs() {
    let hasRun = this.#vm.executePendingJobs() > 0 || this.#hasRejection;
    while (hasRun && (hasRun = Boolean(this.#call("afterJobs")))) this.#vm.executePendingJobs();
    this.#hasRejection = false;
  }

  /** @param {Handle} promise @param {Handle} reason @param {boolean} isHandled */
  #noteRejection(promise, reason, isHandled) {
    this.#hasRejection = true;
    if (!this.#isHalted) this.#call("noteRejection", promise, reason, isHandled ? this.#vm.true : this.#vm.false);
  }

  /** @param {string} name @param {Handle[]} args */
  #call(name, ...args) {
    const result = this.#vm.callFunction(this.#node[name], this.#vm.undefined, ...args);
    return result.consume((handle) => (handle.isUndefined ? undefined : handle.toString()));
  }

  #interrupt() {
    if (this.#isHalted || this.#host.work(1 / INTERRUPTS_IN_A_TURN)) return this.#isHalted;
    this.#isHalted = true;
    return this.#host.stop("busy", undefined, Number(this.#call("userLine")) || undefined);
  }

  /** @param {(...args: Handle[]) => Handle | void} answer @param {Handle[]} args */
  #answer(answer, args) {
    // The VM has taken a reference of its own by now.
    this.#lent?.dispose();
    try {
      this.#lent = answer(...args) ?? undefined;
      return this.#lent ?? this.#vm.undefined;
    } catch (error) {
      this.#isHalted ||= error instanceof Halted;
      throw this.#isHalted ? this.#uncatchable : error;
    }
  }

  /** @returns {Record<string, (...args: Handle[]) => Handle | void>} node/host.js gives their types. */
  #hostFunctions() {
    const vm = this.#vm;
    return {
      connect: (name, port, line) => vm.newNumber(this.#host.connect(name.toString(), port.toNumber(), lineIn(line))),
      write: (socket, bytes, line) => this.#host.write(socket.toNumber(), bytes.toUint8Array(), lineIn(line)),
      read: (socket) => {
        const read = this.#host.read(socket.toNumber());
        if (read) return typeof read === "string" ? vm.newString(read) : vm.newArrayBuffer(read);
      },
      close: (socket, line) => this.#host.close(socket.toNumber(), lineIn(line)),
      print: (descriptor, text, line) => this.#host.print(descriptor.toNumber() === 2 ? "err" : "out", text.toString(), lineIn(line)),
      random: (count) => vm.newArrayBuffer(this.#host.random(new Uint8Array(Math.min(count.toNumber(), 2 ** 16)))),
      exit: (code, message, line) => {
        const error = message.isUndefined ? {} : { error: { message: message.toString().slice(0, 2000), line: lineIn(line) } };
        this.#host.exit({ code: code.toNumber() & 0xff, ...error });
        throw new Halted();
      },
      refuse: (what, line) => this.#host.stop("unsupported", what.toString(), lineIn(line)),
      readFile: (path) => {
        const bytes = this.#files.get(path.toString());
        if (bytes) return vm.newArrayBuffer(bytes);
      },
      writeFile: (path, bytes) => {
        if (bytes.isUndefined) this.#files.delete(path.toString());
        else this.#files.set(path.toString(), bytes.toUint8Array());
        const size = [...this.#files].reduce((sum, [path, { length }]) => sum + 4096 + path.length + length, 0);
        if (size > FILE_BYTES) this.#host.stop("memory");
        this.#host.filesChanged(() => this.#files);
      },
    };
  }
}
