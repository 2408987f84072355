// Runs programs in the page's sandbox without the page's board: against `serve`, or against nothing.
import { connect } from "node:net";
import { join } from "node:path";
import { setImmediate as nextLoop } from "node:timers/promises";
import { pathToFileURL } from "node:url";

import { dist, test as base } from "./index.js";

/** Calls a function of www/programs. Playwright carries typed arrays both ways. */
export const callPrograms = (where, name, ...args) =>
  where.evaluate(([name, args]) => window.warrenLoader.programs[name](...args), [name, args]);

export const startOf = (language, source, more = {}) => ({ language, name: "main", source, args: [], seed: 1, now_ms: 0, ...more });

export const actsOf = (turns, kind) => turns.flatMap(({ acts }) => acts).flatMap((act) => act[kind] ?? []);

export const printed = (turns, stream = "out") =>
  actsOf(turns, "print").flatMap((print) => (print.stream === stream ? print.text : [])).join("");

/** A process, with all that it has been given and has done. */
class Process {
  turns = [];
  wakes = [];
  reads = [];
  sockets = new Map();

  constructor(start, id) {
    Object.assign(this, { start, id });
  }

  get end() {
    return this.turns.at(-1).then;
  }

  get out() {
    return printed(this.turns);
  }

  get err() {
    return printed(this.turns, "err");
  }
}

/** Processes on one simulated clock. */
class Machine {
  now = 0;
  #running = new Set();

  constructor(page, server) {
    Object.assign(this, { page, server });
  }

  /** Starts a program, and lets it go as far as it can without time passing. */
  async start(language, source, more) {
    const start = startOf(language, source, { now_ms: this.now, ...more });
    const { id, turn } = await callPrograms(this.page, "start", start);
    const process = new Process(start, id);
    this.#running.add(process);
    this.#carryOut(process, turn);
    await this.advance(0);
    return process;
  }

  /** Starts a program, and gives it a simulated minute. */
  async run(language, source, more) {
    const process = await this.start(language, source, more);
    await this.advance(60_000);
    return process;
  }

  async crash(process) {
    await callPrograms(this.page, "kill", process.id);
    this.#forget(process);
    await this.advance(0);
  }

  async advance(ms) {
    const until = this.now + ms;
    for (;;) {
      // The server is in this process, so it has answered after a few rounds of the event loop.
      for (let round = 0; round < 30; round++) await nextLoop();
      const dueAt = (process) => (process.reads.length > 0 ? this.now : (process.end.wait.until_ms ?? Infinity));
      const [next] = [...this.#running].sort((a, b) => dueAt(a) - dueAt(b) || 0);
      const at = Math.min(next ? dueAt(next) : Infinity, until);
      if (at > this.now) this.server.advance(at - this.now);
      this.now = Math.max(at, this.now);
      if (!next || dueAt(next) > until) return;
      const wake = { now_ms: this.now, reads: next.reads.splice(0) };
      next.wakes.push(wake);
      this.#carryOut(next, await callPrograms(this.page, "wake", next.id, wake));
    }
  }

  #carryOut(process, turn) {
    process.turns.push(turn);
    for (const act of turn.acts) {
      if (act.connect) this.#connect(process, act.connect);
      if (act.write) process.sockets.get(act.write.socket)?.write(act.write.bytes);
      if (act.close) process.sockets.get(act.close.socket)?.end();
    }
    if (!turn.then.wait) this.#forget(process);
  }

  #connect(process, { socket, port }) {
    if (port !== 5672) return process.reads.push({ socket, refused: true });
    const real = connect({ host: "127.0.0.1", port: this.server.port, noDelay: true });
    real.on("data", (bytes) => process.reads.push({ socket, bytes: new Uint8Array(bytes) }));
    real.on("close", () => process.reads.push({ socket, closed: true }));
    real.on("error", () => {});
    process.sockets.set(socket, real);
  }

  #forget(process) {
    this.#running.delete(process);
    for (const socket of process.sockets.values()) socket.end();
  }
}

export const test = base.extend({
  machine: async ({ page }, use) => {
    const { serve } = await import(pathToFileURL(join(dist, "sdk/node.js")));
    const server = await serve({ clock: "manual" });
    await page.goto("./");
    await use(new Machine(page, server));
    await server.close();
  },
});
