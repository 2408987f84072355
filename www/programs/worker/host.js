// All that a process can reach, in any language: a clock, random bytes, sockets and its output.
import { Disk } from "./disk.js";
import * as limits from "./limits.js";

/** @import { Act, Exit, Start, Then, Turn, Wake, Why } from "../types.js" */
/** @typedef {{unread: Uint8Array[], end?: "closed" | "refused"}} Socket */
/** @typedef {{sockets?: number[], until?: number, line?: number}} Wait */

/** What a program's clock says when the simulated one says 0. */
export const EPOCH_MS = Date.UTC(2026, 0, 1, 9);

/** Thrown through an interpreter whose process is over. */
export class Halted extends Error {}

export class Host {
  /** Hears of every turn as it ends. */
  #report;
  #nowMs;
  #randomState;
  /** @type {Map<number, Socket>} */
  #sockets = new Map();
  #socketsMade = 0;
  #unreadBytes = 0;
  #decoders = { out: new TextDecoder(), err: new TextDecoder() };
  /** @type {Act[]} */
  #acts = [];
  #spent = { printed: 0, written: 0, work: 0 };
  /** @type {Wait & {resume: () => void} | undefined} */
  #waiting;
  #isOver = false;
  #disk;

  /** @param {Pick<Start, "now_ms" | "seed" | "files">} start @param {(turn: Turn) => void} report */
  constructor({ now_ms, seed, files }, report) {
    this.#disk = new Disk(files ?? []);
    this.#report = report;
    this.#nowMs = now_ms;
    this.#randomState = Number(seed) ^ (Number(seed) / 2 ** 32);
  }

  /** Milliseconds since 1970. */
  now() {
    return EPOCH_MS + this.#nowMs;
  }

  /**
   * Fills `bytes` from the seed, by SplitMix32.
   * @template {Uint8Array} T
   * @param {T} bytes
   */
  random(bytes) {
    for (let index = 0; index < bytes.length; index++) {
      let mixed = (this.#randomState = (this.#randomState + 0x9e3779b9) | 0);
      mixed = Math.imul(mixed ^ (mixed >>> 16), 0x21f0aaad);
      mixed = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
      bytes[index] = mixed >>> 24;
    }
    return bytes;
  }

  /** @param {string} host @param {number} port @param {number} [line] */
  connect(host, port, line) {
    const socket = this.#socketsMade++;
    this.#sockets.set(socket, { unread: [] });
    this.#act({ connect: { socket, host: host.slice(0, 255), port, line } });
    return socket;
  }

  /** @param {number} socket @param {Uint8Array} bytes They are copied. @param {number} [line] */
  write(socket, bytes, line) {
    if (!this.#sockets.has(socket) || bytes.length === 0) return;
    if ((this.#spent.written += bytes.length) > limits.TURN_WRITTEN_BYTES) this.stop("output", undefined, line);
    this.#act({ write: { socket, bytes: bytes.slice(), line } });
  }

  /**
   * Up to `most` bytes; or else how the socket ended; or nothing, if the program has to wait.
   * @param {number} socket
   */
  read(socket, most = Infinity) {
    const { unread, end } = this.#sockets.get(socket) ?? { unread: [], end: /** @type {const} */ ("closed") };
    const first = unread.shift();
    if (!first) return end;
    if (first.length > most) unread.unshift(first.subarray(most));
    this.#unreadBytes -= Math.min(first.length, most);
    return first.subarray(0, most);
  }

  /** Whether `read` would give anything. @param {number} socket */
  isReadable(socket) {
    const state = this.#sockets.get(socket);
    return !state || state.unread.length > 0 || state.end !== undefined;
  }

  /** @param {number} socket @param {number} [line] */
  close(socket, line) {
    for (const bytes of this.#sockets.get(socket)?.unread ?? []) this.#unreadBytes -= bytes.length;
    if (this.#sockets.delete(socket)) this.#act({ close: { socket, line } });
  }

  /** @param {"out" | "err"} stream @param {string | Uint8Array} content Text, or UTF-8. @param {number} [line] */
  print(stream, content, line) {
    const whole = typeof content === "string" ? content : this.#decoders[stream].decode(content, { stream: true });
    const text = whole.slice(0, limits.TURN_PRINTED_CHARACTERS - this.#spent.printed);
    this.#spent.printed += text.length;
    this.#saveFiles();
    const last = this.#acts.at(-1);
    // Python's print writes a line in pieces.
    const before = last && "print" in last ? last.print : undefined;
    // Looking at the end of joined text copies all of it, so a very long line is left in pieces.
    const open = before && before.text.length < 4096 && !before.text.endsWith("\n") ? before : undefined;
    if (open?.stream === stream && open.line === line) open.text += text;
    else if (text) this.#act({ print: { stream, text, line } });
    if (text.length < whole.length) this.stop("output", undefined, line);
  }

  /**
   * Says that the working directory may have changed. What has is reported before the next act, and so outlives a crash.
   * @param {() => Map<string, Uint8Array>} list Gives its files.
   */
  filesChanged(list) {
    this.#disk.touch(list);
  }

  /**
   * Counts the interpreter's steps, which are the same on every machine.
   * @param {number} share The part of a turn's allowance that has just been used.
   * @returns {boolean} Whether any is left. If none is, the interpreter stops the process as `busy`.
   */
  work(share) {
    return (this.#spent.work += share) < 1;
  }

  /**
   * Ends the turn, and settles once one of `sockets` is readable or `now()` has reached `until`. A wait lasts for at
   * least a millisecond unless bytes arrive, so that a program that polls lets time pass.
   * @param {Wait} wait
   * @returns {Promise<void>}
   */
  wait({ sockets = [], until = Infinity, line }) {
    const wait = { sockets, until: Math.max(Math.ceil(until) || 0, this.now() + 1), line };
    const woken = new Promise((resume) => (this.#waiting = { ...wait, resume: () => resume(undefined) }));
    this.#keepWaiting(wait);
    return woken;
  }

  /**
   * @param {Why} why
   * @param {string} [detail]
   * @param {number} [line]
   * @returns {never}
   */
  stop(why, detail, line) {
    this.#endTurn({ stopped: { why, detail: detail?.slice(0, 500), line } });
    throw new Halted();
  }

  /** Ends the process now, whatever its interpreter goes on to do. @param {Exit} exit */
  exit(exit) {
    this.#endTurn({ exit });
  }

  /** For `serve`. @param {Wake} wake */
  wake({ now_ms, reads }) {
    const waiting = this.#waiting;
    if (!waiting) throw new Error("the process is not waiting");
    this.#nowMs = Math.max(this.#nowMs, now_ms);
    for (const read of reads) {
      const socket = this.#sockets.get(read.socket);
      if (!socket || socket.end) continue;
      if (!("bytes" in read)) socket.end = "refused" in read ? "refused" : "closed";
      else if (read.bytes.length > 0) {
        socket.unread.push(new Uint8Array(read.bytes));
        this.#unreadBytes += read.bytes.length;
      }
    }
    if (this.#unreadBytes > limits.UNREAD_BYTES) this.stop("memory", undefined, waiting.line);
    if (this.now() < (waiting.until ?? Infinity) && !waiting.sockets?.some((socket) => this.isReadable(socket))) {
      this.#keepWaiting(waiting);
      return;
    }
    this.#waiting = undefined;
    waiting.resume();
  }

  /** @param {Wait} wait */
  #keepWaiting({ until = Infinity, line }) {
    this.#endTurn({ wait: { until_ms: Number.isSafeInteger(until) ? until - EPOCH_MS : undefined, line } });
  }

  /** @param {Act} act */
  #act(act) {
    if (this.#isOver) throw new Halted();
    this.#saveFiles();
    if (this.#acts.length === limits.TURN_ACTS) this.stop("output", undefined, Object.values(act)[0].line);
    this.#acts.push(act);
  }

  #saveFiles() {
    for (const save of this.#disk.takeChanges()) {
      if ((this.#spent.written += save.bytes?.length ?? 0) > limits.TURN_WRITTEN_BYTES) this.stop("output");
      this.#act({ save });
    }
  }

  /** @param {Then} then */
  #endTurn(then) {
    if (this.#isOver) return;
    if (!("stopped" in then)) this.#saveFiles();
    this.#isOver = !("wait" in then);
    this.#spent = { printed: 0, written: 0, work: 0 };
    this.#report({ acts: this.#acts.splice(0), then });
  }
}
