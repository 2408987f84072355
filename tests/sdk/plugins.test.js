// Hash and delayed exchanges, as a real client meets them, and the same in wasm as natively.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { resolve } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

import amqp from "amqplib";

const built = (file) => import(pathToFileURL(resolve(process.env.WARREN_DIST ?? "dist", "sdk", file)));
const [{ serve }, { createSimulation }] = [await built("node.js"), await built("warren.js")];

async function connected(context) {
  const server = await serve({});
  context.after(() => server.close());
  const connection = await amqp.connect(server.url);
  connection.on("error", () => {});
  return { server, channel: await connection.createConfirmChannel() };
}

test("a real client's keys reach the queues that RabbitMQ gives them", async (context) => {
  const { channel } = await connected(context);
  const queues = ["north", "south", "west"];
  await channel.assertExchange("orders", "x-consistent-hash");
  for (const queue of queues) {
    await channel.assertQueue(queue);
    await channel.bindQueue(queue, "orders", "1");
  }
  for (let n = 1; n <= 12; n++) channel.publish("orders", `customer-${n}`, Buffer.from(`${n}`));
  await channel.waitForConfirms();
  const got = [[], [], []];
  for (const [at, queue] of queues.entries()) {
    for (let message; (message = await channel.get(queue, { noAck: true })); ) got[at].push(Number(message.content));
  }
  assert.deepEqual(got, [[1, 4, 5, 6, 11], [3, 7], [2, 8, 9, 10, 12]]);
  channel.on("error", () => {});
  await assert.rejects(channel.bindQueue("north", "orders", "heavy"), /The binding key must be an integer/);
});

test("a mandatory delayed message comes back, waits, and is then delivered", async (context) => {
  const { server, channel } = await connected(context);
  await channel.assertExchange("later", "x-delayed-message", { arguments: { "x-delayed-type": "direct" } });
  await channel.assertQueue("due");
  await channel.bindQueue("due", "later", "k");
  const returned = once(channel, "return");
  channel.publish("later", "k", Buffer.from("wake up"), { mandatory: true, headers: { "x-delay": 3_600_000 } });
  await Promise.all([returned, channel.waitForConfirms()]);
  assert.deepEqual([await channel.get("due"), server.ledger().waiting], [false, 1]);
  server.advance(3_600_000);
  const message = await channel.get("due", { noAck: true });
  assert.deepEqual(message.properties.headers, { "x-delay": -3_600_000 });
  const { done, waiting, refused, lost } = server.ledger();
  assert.deepEqual({ done, waiting, refused, lost }, { done: 1, waiting: 0, refused: 0, lost: 0 });
});

test("a delayed hash exchange runs alike natively and in wasm", async () => {
  const weights = { a: "1", b: "37", c: "4000", d: "900" };
  const scenario = {
    warren: 1,
    exchanges: [{ name: "x", type: "x-delayed-message", arguments: { "x-delayed-type": "x-consistent-hash" } }],
    queues: Object.keys(weights).map((name) => ({ name })),
    bindings: Object.entries(weights).map(([destination, routing_key]) => ({ source: "x", destination, routing_key })),
    publishers: [{ name: "shop", exchange: "x", routing_key: "k{{n}}", count: 3000, every_ms: 2, properties: { headers: { "x-delay": 70 } } }],
    consumers: Object.keys(weights).map((queue) => ({ name: `of-${queue}`, queues: [queue], ack: "after-work", work_ms: 1 })),
  };
  const input = JSON.stringify(scenario);
  const native = execFileSync("cargo", ["run", "-q", "--features", "schema", "--example", "digests"], { input, encoding: "utf8" });
  const simulation = await createSimulation(scenario);
  simulation.run(20_000);
  assert.deepEqual([simulation.digest(), simulation.ledger().done], [native.trim(), 3000]);
});
