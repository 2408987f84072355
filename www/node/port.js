// The AMQP port: Node's sockets and timers, lent to the server in the wasm.
import { once } from "node:events";
import { createServer } from "node:net";

/** @typedef {import("#sdk").Server} Server */

const MOST_CONNECTIONS = 10_000;
/** `setTimeout` fires at once if asked for more. */
const LONGEST_WAIT_MS = 2 ** 31 - 1;

/** What src/sdk/serve.rs calls. */
class Sockets {
  /** @type {Map<number, import("node:net").Socket>} */
  byId = new Map();

  /** @param {(sentence: string) => void} report */
  constructor(report) {
    this.report = report;
  }

  /**
   * @param {number} id
   * @param {Uint8Array} bytes A view of the wasm's memory, which is about to be reused.
   */
  write(id, bytes) {
    const socket = this.byId.get(id);
    return !socket?.writable || socket.write(Buffer.from(bytes));
  }

  /** @type {(id: number, isReading: boolean) => void} */
  setReading(id, isReading) {
    this.byId.get(id)?.[isReading ? "resume" : "pause"]();
  }

  /** @param {number} id */
  end(id) {
    this.byId.get(id)?.destroySoon();
  }

  /** @param {number} id */
  cut(id) {
    const socket = this.byId.get(id);
    if (socket?.writable) socket.resetAndDestroy();
    else socket?.destroy();
  }
}

export class Port {
  /** @type {Server} */
  #server;
  /** @type {() => number} */
  #now;
  /** @type {Sockets} */
  #sockets;
  /** @type {import("node:net").Server[]} */
  #listeners = [];
  #isAwake = false;
  /** @type {NodeJS.Timeout | undefined} */
  #timer;
  #timerAt = Infinity;
  #isClosed = false;

  /**
   * @param {Server} server
   * @param {() => number} now
   * @param {(sentence: string) => void} report
   */
  constructor(server, now, report) {
    [this.#server, this.#now, this.#sockets] = [server, now, new Sockets(report)];
  }

  /**
   * Listens on both loopback addresses, since `localhost` may mean either, and gives the port.
   * @param {number} port
   */
  async listen(port) {
    const chosen = await this.#listenOn("127.0.0.1", port);
    await this.#listenOn("::1", chosen).catch((error) => {
      if (port !== 0 && error.code === "EADDRINUSE") throw error;
    });
    this.wake();
    return chosen;
  }

  /** @type {(host: string, port: number) => Promise<number>} */
  async #listenOn(host, port) {
    const listener = createServer({ noDelay: true, highWaterMark: 256 * 1024 }, (socket) => this.#accept(socket));
    listener.maxConnections = MOST_CONNECTIONS;
    await once(listener.listen({ host, port, backlog: 4096 }), "listening");
    // Such as having too many open files: the clients that are connected go on.
    listener.on("error", (error) => this.#sockets.report(`A connection could not be accepted: ${error.message}`));
    this.#listeners.push(listener);
    return /** @type {import("node:net").AddressInfo} */ (listener.address()).port;
  }

  /** @param {import("node:net").Socket} socket */
  #accept(socket) {
    // "close" follows an error.
    socket.on("error", () => {});
    const id = this.#isClosed ? undefined : this.#server.accept(this.#now());
    if (id === undefined) return void socket.resetAndDestroy();
    this.#sockets.byId.set(id, socket);
    socket.on("data", (bytes) => this.#tell(() => this.#server.receive(id, bytes, this.#now()) || socket.pause()));
    socket.on("drain", () => this.#tell(() => this.#server.drained(id)));
    socket.on("close", () => {
      this.#sockets.byId.delete(id);
      this.#tell(() => this.#server.closed(id));
    });
    this.wake();
  }

  /** @param {() => void} news */
  #tell(news) {
    if (this.#isClosed) return;
    news();
    this.wake();
  }

  /** Takes a turn once every socket that is ready has been read, so that their answers go out together. */
  wake() {
    if (!this.#isAwake) setImmediate(() => this.#turn());
    this.#isAwake = true;
  }

  #turn() {
    this.#isAwake = false;
    if (this.#isClosed) return;
    const now = this.#now();
    const due = this.#server.turn(now, this.#sockets) ?? Infinity;
    if (due <= now) return this.wake();
    // A timer that fires early costs one idle turn, which is less than setting it again at every turn.
    if (due >= this.#timerAt) return;
    clearTimeout(this.#timer);
    this.#timerAt = due;
    this.#timer = setTimeout(() => {
      this.#timerAt = Infinity;
      this.wake();
    }, Math.min(due - now, LONGEST_WAIT_MS));
  }

  async close() {
    this.#isClosed = true;
    clearTimeout(this.#timer);
    this.#sockets.byId.forEach((socket) => socket.destroy());
    await Promise.all(this.#listeners.map((listener) => new Promise((closed) => listener.close(closed))));
  }
}
