// `node:net`, on the host's sockets.
import { Buffer } from "./buffer.js";
import { host, refusal, senders, userLine } from "./host.js";
import { causes, Duplex } from "./stream.js";
import { nextTick, timers } from "./timers.js";

const METHOD_FRAME = 1;
const [CONSUME, ACK, REJECT, NACK] = [20, 80, 90, 120].map((method) => 60 * 256 + method);

/** The open ones. @type {Socket[]} */
export const sockets = [];

export class Socket extends Duplex {
  id = -1;
  isReferenced = true;
  destroyed = false;
  /** The line whose request has had no answer yet, if any, and the line that last started a consumer. */
  lines = { asking: 0, consuming: 0 };
  /** @type {Uint8Array[]} */
  #unread = [];
  #address = "";
  /** @type {ReturnType<typeof timers.setTimeout> | undefined} */
  #idleTimer;

  /** @param {any[]} args A port and a host, or options that name them; then a listener. */
  connect(...args) {
    if (typeof args.at(-1) === "function") this.once("connect", args.pop());
    const { port, host: name } = typeof args[0] === "object" ? args[0] : { port: args[0], host: args[1] };
    this.#address = `${name || "localhost"}:${port}`;
    this.id = host.connect(name || "localhost", Number(port), (this.lines.asking = userLine()));
    sockets.push(this);
    timers.setImmediate(() => this.destroyed || this.emit("connect"));
    return this;
  }

  /** @param {Uint8Array | string} data */
  write(data) {
    if (this.destroyed) return false;
    const bytes = typeof data === "string" ? Buffer.from(data) : data;
    const line = causes.get(bytes) ?? userLine();
    const method = bytes[0] === METHOD_FRAME ? bytes[8] * 256 + bytes[10] : 0;
    senders.set(method, line);
    if (line && method === CONSUME) this.lines.consuming = line;
    if (line && method !== ACK && method !== REJECT && method !== NACK) this.lines.asking = line;
    host.write(this.id, bytes, line);
    this.#idleTimer?.refresh();
    return true;
  }

  read() {
    return this.#unread.shift() ?? null;
  }

  /** Passes on one thing that has arrived. @returns {boolean} Whether anything had. */
  receive() {
    const read = host.read(this.id);
    if (read === undefined) return false;
    this.lines.asking = 0;
    this.#idleTimer?.refresh();
    if (read === "refused") {
      this.destroy(Object.assign(new Error(`connect ECONNREFUSED ${this.#address}`), { code: "ECONNREFUSED", syscall: "connect" }));
    } else if (read === "closed") {
      this.destroy();
      this.emit("end");
    } else if (this.listenerCount("data") > 0) {
      this.emit("data", Buffer.from(read));
    } else {
      this.#unread.push(Buffer.from(read));
      this.emit("readable");
    }
    return true;
  }

  /** @param {Uint8Array | string} [data] */
  end(data) {
    if (data) this.write(data);
    return this.destroy();
  }

  /** @param {Error} [error] */
  destroy(error) {
    if (this.destroyed) return this;
    this.destroyed = true;
    if (this.id >= 0) sockets.splice(sockets.indexOf(this), 1);
    this.#idleTimer?.close();
    host.close(this.id, userLine());
    if (error) nextTick(() => this.emit("error", error));
    nextTick(() => this.emit("close", Boolean(error)));
    return this;
  }

  /** @param {number} ms @param {() => void} [listener] */
  setTimeout(ms, listener) {
    this.#idleTimer?.close();
    this.#idleTimer = ms > 0 ? timers.setTimeout(() => this.emit("timeout"), ms).unref() : undefined;
    return listener ? this.once("timeout", listener) : this;
  }

  ref() {
    this.isReferenced = true;
    return this;
  }

  unref() {
    this.isReferenced = false;
    return this;
  }

  /** Neither this nor keep-alive makes a difference to a simulated connection. */
  setNoDelay() {
    return this;
  }

  setKeepAlive() {
    return this;
  }
}

/** @param {any[]} args */
export const connect = (...args) => new Socket().connect(...args);
export const createConnection = connect;
export const createServer = refusal("listening");
/** @param {string} name */
export const isIP = (name) => (/^\d+(\.\d+){3}$/.test(name) ? 4 : /:.*:/.test(name) ? 6 : 0);
