// `warren-playground/node`: a broker on a real port, for tests and for `warren serve`.
import { readFileSync } from "node:fs";

import { initSync, Server } from "#sdk";

import { serveBoard } from "./board.js";
import { Port } from "./port.js";

export { runCommand } from "./command.js";

/** @import * as Api from "./api.js" */

/** @param {unknown} value */
const json = (value) => JSON.stringify(value) ?? "null";

/**
 * @param {string} name
 * @param {unknown} port
 */
function checkPort(name, port) {
  if (typeof port !== "number" || (port & 0xffff) !== port) throw new Error(`${name}: expected a port from 0 to 65535`);
}

/** @type {typeof Api.serve} */
export async function serve({ port = 0, board_port: boardPort, onReport = () => {}, ...options } = {}) {
  checkPort("port", port);
  checkPort("board_port", boardPort ?? 0);
  initSync({ module: readFileSync(new URL("warren.wasm", import.meta.url)) });
  const startedAt = performance.now();
  const now = () => Math.floor(performance.now() - startedAt);
  const server = new Server(json(options), Date.now());
  const amqp = new Port(server, now, onReport);

  /** @type {Promise<void> | undefined} */
  let closing;
  /** @type {Awaited<ReturnType<typeof serveBoard>> | undefined} */
  let board;
  function close() {
    board?.close();
    return (closing ??= amqp.close().then(() => server.free()));
  }
  /**
   * @template T
   * @param {() => T} call
   */
  const ask = (call) => {
    if (closing) throw new Error("The server has been closed.");
    amqp.wake();
    return call();
  };

  /** @param {NodeJS.ErrnoException & {port?: number}} error */
  async function giveUp(error) {
    await close();
    const cause = { EADDRINUSE: "is in use", EACCES: "needs privileges" }[error.code ?? ""];
    return Promise.reject(cause ? Object.assign(error, { message: `Port ${error.port} ${cause}.` }) : error);
  }

  const chosen = await amqp.listen(port).catch(giveUp);
  const url = server.url(chosen);
  if (boardPort !== undefined) {
    /** @type {Parameters<typeof serveBoard>[1]} */
    const calls = new Map();
    calls.set("/live/feed", (body) => ask(() => server.feed(body, chosen, now())));
    calls.set("/live/command", (body) => ask(() => server.command(body, now())));
    board = await serveBoard(boardPort, calls).catch(giveUp);
  }
  return {
    url,
    port: chosen,
    board_url: board?.url,
    ledger: (vhost) => ask(() => server.ledger(vhost, now())),
    connections: (vhost) => ask(() => server.connections(vhost, now())),
    act: (action, vhost) => ask(() => server.act(json(action), vhost, now())),
    setPolicy: (policy, vhost) => ask(() => server.set_policy(json(policy), vhost, now())),
    clearPolicy: (name, vhost) => ask(() => server.clear_policy(String(name), vhost, now())),
    advance: (ms) => ask(() => server.advance(ms, now())),
    reset: () => ask(() => server.reset(now())),
    close,
  };
}
