// `warren-playground/node`: a broker on a real port, for tests and for `warren serve`.
import { readFileSync } from "node:fs";

import { initSync, Server } from "#sdk";

import { Port } from "./port.js";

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
export async function serve({ port = 0, onReport = () => {}, ...options } = {}) {
  checkPort("port", port);
  initSync({ module: readFileSync(new URL("warren.wasm", import.meta.url)) });
  const startedAt = performance.now();
  const now = () => Math.floor(performance.now() - startedAt);
  const server = new Server(json(options), Date.now());
  const amqp = new Port(server, now, onReport);

  /** @type {Promise<void> | undefined} */
  let closing;
  const close = () => (closing ??= amqp.close().then(() => server.free()));
  /**
   * @template T
   * @param {() => T} call
   */
  const ask = (call) => {
    if (closing) throw new Error("The server has been closed.");
    amqp.wake();
    return call();
  };

  const chosen = await amqp.listen(port).catch(async (error) => {
    await close();
    throw error.code === "EADDRINUSE" ? Object.assign(new Error(`Port ${port} is in use.`), { code: error.code }) : error;
  });
  return {
    url: server.url(chosen),
    port: chosen,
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
