// One process: a QuickJS that has loaded node/index.js, the host's functions for it, and the loop that drives it.
import { EvalFlags, JSException, QuickJS } from "quickjs-wasi";

import { Halted } from "../worker/host.js";
import { FILE_BYTES } from "../worker/limits.js";
import { scriptName } from "../worker/script.js";

/** @import { JSValueHandle as Handle, QuickJSOptions, Snapshot } from "quickjs-wasi" */
/** @import { Exit, Start } from "../types.js" */
/** @import { Host } from "../worker/host.js" */

/** QuickJS asks whether to go on once in 10,000 calls and jumps, so a turn may make 100 million of them. */
const INTERRUPTS_IN_A_TURN = 10_000;
const HOST_FUNCTIONS = ["connect", "write", "read", "close", "print", "random", "exit", "refuse", "readFile", "writeFile"];
const MODULE_WRAPPER = "(function (exports, require, module, __filename, __dirname) {";

/** @param {Handle} handle */
const lineIn = (handle) => handle.toNumber() || undefined;

export class NodeProcess {
  #vm = /** @type {QuickJS} */ (/** @type {unknown} */ (undefined));
  #host = /** @type {Host} */ (/** @type {unknown} */ (undefined));
  /** What node/index.js exports. @type {Record<string, Handle>} */
  #node = {};
  /** @type {Map<string, Uint8Array>} */
  #files = new Map();
  #isBusy = false;

  /** Gives node/host.js its functions, which are bound by name again after each restore. @param {QuickJS} vm */
  static declareHost(vm) {
    const host = vm.newObject();
    for (const name of HOST_FUNCTIONS) vm.setProp(host, name, vm.newFunction(name, () => vm.undefined));
    vm.setProp(vm.global, "warrenHost", host);
  }

  /** @param {Snapshot} snapshot @param {QuickJSOptions} options */
  static async restore(snapshot, options) {
    const process = new NodeProcess();
    const vm = await QuickJS.restore(snapshot, {
      ...options,
      interruptHandler: () => process.#interrupt(),
      onUnhandledRejection: (promise, reason, isHandled) => process.#call("noteRejection", promise, reason, isHandled ? vm.true : vm.false),
      moduleLoader: { normalize: (_from, name) => name, load: (name) => String(process.#call("moduleSource", vm.newString(name))) },
    });
    process.#vm = vm;
    const node = vm.evalCode("[warrenNode, delete globalThis.warrenNode][0]");
    for (const name of node.keys()) process.#node[name] = node.getProp(name);
    for (const [name, answer] of Object.entries(process.#hostFunctions())) {
      vm.registerHostCallback(name, (...args) => process.#answer(answer, args));
    }
    return process;
  }

  /** @param {Start} start @param {Host} host @returns {Promise<Exit>} It never returns: node/ calls `exit`. */
  async run({ name, source, args, files = [] }, host) {
    this.#host = host;
    this.#files = new Map(files.map(({ path, bytes }) => [path, bytes]));
    const script = `/app/${/\.[cm]js$/.test(name) ? scriptName(name, name.slice(-4)) : scriptName(name, ".js")}`;
    try {
      this.#call("begin", this.#vm.newString(JSON.stringify({ script, args })));
      this.#evaluate(script, source.replace(/^\uFEFF/, "").replace(/^#!/, "//"));
      for (;;) {
        this.#runJobs();
        const wait = this.#call("runTask");
        if (wait) await host.wait(JSON.parse(String(wait)));
      }
    } catch (error) {
      // Nothing else gets past node/'s own handlers, unless the program has broken them.
      if (error instanceof JSException && /out of memory/.test(error.message)) host.stop("memory");
      if (!(error instanceof JSException)) throw error;
      return { code: 1, error: { message: `${error.name}: ${error.message}` } };
    }
  }

  /** As Node does, this tries the source as CommonJS, and as a module if that is a syntax error. @param {string} script @param {string} source */
  #evaluate(script, source) {
    const vm = this.#vm;
    /** @param {() => Handle} evaluate */
    const attempt = (evaluate) => {
      try {
        return evaluate();
      } catch (error) {
        if (error instanceof JSException && !/out of memory/.test(error.message)) return error;
        throw error;
      }
    };
    const wrapper = attempt(() => vm.evalCode(`${MODULE_WRAPPER}${source}\n})`, script));
    if (!(wrapper instanceof JSException)) return this.#call("runCommonJs", wrapper);
    const promise = attempt(() => vm.evalCode(source, script, EvalFlags.TYPE_MODULE));
    if (promise instanceof JSException) this.#call("failToLoad", wrapper.handle, promise.handle);
    else this.#call("awaitModule", promise);
  }

  /** Ticks and promise jobs, until there are none. */
  #runJobs() {
    do this.#vm.executePendingJobs();
    while (this.#call("afterJobs"));
  }

  /** @param {string} name @param {Handle[]} args */
  #call(name, ...args) {
    const result = this.#vm.callFunction(this.#node[name], this.#vm.undefined, ...args);
    return result.consume((handle) => (handle.isUndefined ? undefined : this.#vm.dump(handle)));
  }

  #interrupt() {
    if (!this.#host || this.#isBusy || this.#host.work(1 / INTERRUPTS_IN_A_TURN)) return false;
    this.#isBusy = true;
    return this.#host.stop("busy", undefined, Number(this.#call("userLine")) || undefined);
  }

  /**
   * An exception from here would be the program's to catch. Disposing of the VM unwinds it with none of its code run.
   * @param {(...args: Handle[]) => Handle | void} answer
   * @param {Handle[]} args
   */
  #answer(answer, args) {
    try {
      const result = answer(...args);
      // The VM takes a reference of its own as this returns.
      if (result) this.#lent?.dispose();
      return result ? (this.#lent = result) : this.#vm.undefined;
    } catch (error) {
      if (error instanceof Halted) this.#vm.dispose();
      throw error;
    }
  }

  /** @type {Handle | undefined} */
  #lent;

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
