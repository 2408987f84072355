// Publish, deliver and ack through the SDK's broker, beside @onify/fake-amqplib doing the same.
import * as peer from "@onify/fake-amqplib";

const RUNS = 5;
const PREFETCH = 100;
const BODY = JSON.stringify({ user_id: 42, action: "welcome_email" });

/**
 * @typedef {object} Load
 * @property {string} what
 * @property {number} target  How many times the peer's rate.
 * @property {string} type  Of the exchange.
 * @property {string[]} bindings  The first is the consumed queue's; the rest are another queue's.
 * @property {string} key
 * @property {number} messages
 * @property {number} burst  How many are published before any is acked.
 */

const direct = { type: "direct", bindings: ["job"], key: "job" };
const topics = Array.from({ length: 1000 }, (_, n) => (n % 2 ? `region${n}.*.paid` : `region${n}.order.#`));

/** @type {Load[]} */
export const LOADS = [
  { what: "direct, prefetch 100", target: 2, ...direct, messages: 100_000, burst: PREFETCH },
  { what: "with a 100,000 backlog", target: 10, ...direct, messages: 100_000, burst: 100_000 },
  {
    what: "topic exchange, 1,000 bindings",
    target: 20,
    type: "topic",
    bindings: topics,
    key: "region0.order.paid",
    messages: 20_000,
    burst: PREFETCH,
  },
];

/**
 * @param {typeof import("../dist/sdk/warren.js")} sdk
 * @param {Load} load
 * @returns {Promise<number>} messages a second
 */
async function warrenRate(sdk, { type, bindings, key, messages, burst }) {
  const { apply } = await sdk.createBroker();
  const conn = "client";
  apply({ op: "connection.open", conn });
  apply({ op: "channel.open", conn, ch: 1 });
  apply({ op: "exchange.declare", conn, ch: 1, exchange: "x", type });
  for (const queue of ["jobs", "other"]) apply({ op: "queue.declare", conn, ch: 1, queue });
  for (const [n, routing_key] of bindings.entries()) {
    apply({ op: "queue.bind", conn, ch: 1, exchange: "x", queue: n ? "other" : "jobs", routing_key });
  }
  apply({ op: "basic.qos", conn, ch: 1, prefetch_count: PREFETCH });
  apply({ op: "basic.consume", conn, ch: 1, queue: "jobs", consumer_tag: "worker" });

  let acked = 0;
  const started = performance.now();
  for (let sent = 0; sent < messages; ) {
    const held = [];
    for (const end = sent + burst; sent < end; sent++) {
      held.push(...apply({ op: "basic.publish", conn, ch: 1, exchange: "x", routing_key: key, body: BODY + sent }));
    }
    for (const frame of held) {
      if (frame.frame !== "basic.deliver") throw new Error(`unexpected ${frame.frame}`);
      held.push(...apply({ op: "basic.ack", conn, ch: 1, delivery_tag: frame.delivery_tag }));
      acked++;
    }
  }
  if (acked !== messages) throw new Error(`acked ${acked} of ${messages}`);
  return (1000 * messages) / (performance.now() - started);
}

/**
 * @param {Load} load
 * @returns {Promise<number>} messages a second
 */
export async function peerRate({ type, bindings, key, messages, burst }) {
  const connection = await peer.connect("amqp://bench");
  const channel = await connection.createChannel();
  await channel.assertExchange("x", type);
  for (const queue of ["jobs", "other"]) await channel.assertQueue(queue);
  for (const [n, pattern] of bindings.entries()) await channel.bindQueue(n ? "other" : "jobs", "x", pattern);
  await channel.prefetch(PREFETCH);
  /** @type {any[]} */
  let held = [];
  await channel.consume("jobs", (/** @type {unknown} */ message) => held.push(message));

  let acked = 0;
  const started = performance.now();
  for (let sent = 0; sent < messages; ) {
    held = [];
    for (const end = sent + burst; sent < end; sent++) channel.publish("x", key, Buffer.from(BODY + sent));
    for (let next = 0; acked < sent; acked++) {
      // It publishes in a promise callback.
      while (next === held.length) await null;
      channel.ack(held[next++]);
    }
  }
  const rate = (1000 * messages) / (performance.now() - started);
  peer.resetMock();
  return rate;
}

/** @param {{sdk: typeof import("../dist/sdk/warren.js"), median: (runs: number, measure: () => Promise<number>) => Promise<number>}} bench */
export default async function ({ sdk, median }) {
  const perSecond = (/** @type {number} */ rate) => `${Math.round(rate).toLocaleString("en")}/s`;
  const rows = [];
  for (const load of LOADS) {
    const ours = await median(RUNS, () => warrenRate(sdk, load));
    const theirs = await median(RUNS, () => peerRate(load));
    rows.push({
      what: `SDK publish, deliver, ack: ${load.what}`,
      figure: `${(ours / theirs).toFixed(1)}× fake-amqplib (${perSecond(ours)} against ${perSecond(theirs)})`,
      target: `${load.target}×`,
      met: ours >= load.target * theirs,
    });
  }
  return rows;
}
