import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import test from "node:test";

import { createBroker } from "../../dist/sdk/warren.js";

/** A broker with the queue `q`, and a function that sends on its one channel. */
async function open() {
  const broker = await createBroker();
  const send = (op, fields) => broker.apply({ op, conn: "c", ch: 1, ...fields });
  broker.apply({ op: "connection.open", conn: "c" });
  send("channel.open");
  send("queue.declare", { queue: "q" });
  return { broker, send };
}

for (const [way, module] of Object.entries({ "by calls": "dist/sdk/warren.js", "over sockets": "tests/conformance/socket.mjs" })) {
  test(`every recorded case gives the recorded frames ${way}`, () => {
    const cases = readdirSync("tests/conformance/cases").map((file) => `tests/conformance/cases/${file}`);
    const replay = spawnSync(process.execPath, ["tests/conformance/replay.mjs", module, ...cases]);
    assert.match(`${replay.stdout}${replay.stderr}`, /^\d+ passed, 0 failed\n$/);
  });
}

test("a body that is published as bytes comes back as bytes, however it comes", async () => {
  const { send } = await open();
  const body = Uint8Array.of(0, 255, 104, 105);
  const publish = (routing_key) => send("basic.publish", { routing_key, body, mandatory: true });
  publish("q");
  const frames = [...publish("nowhere"), ...send("basic.get", { queue: "q" }), ...send("basic.consume", { queue: "q" }), ...publish("q")];
  assert.deepEqual(frames.map((frame) => frame.body), [body, body, undefined, body]);
});

test("a malformed operation throws an Error that names the field, and the broker goes on", async () => {
  const { broker, send } = await open();
  const publish = (fields) => () => send("basic.publish", { routing_key: "q", ...fields });
  for (const [mistake, message] of [
    [() => broker.apply(), /^operation: expected an object/],
    [() => broker.apply(null), /^operation: expected an object/],
    [() => send("basic.post"), /^op: unknown variant/],
    [publish({ conn: "other" }), /^conn: connection 'other' is not open/],
    [publish({ ch: 65537 }), /^ch: /],
    [publish({ ch: "1" }), /^ch: /],
    [publish({ routingKey: "q" }), /^routingKey: unknown field/],
    [publish({ routing_key: "k".repeat(256) }), /^routing_key: it has 256 bytes/],
    [publish({ body: { a: 1 } }), /^body: /],
    [publish({ mandatory: 1 }), /^mandatory: /],
    [publish({ properties: { deliveryMode: 2 } }), /^properties\.deliveryMode: unknown field/],
    [() => send("basic.ack", { delivery_tag: 1.5 }), /^delivery_tag: /],
    [() => send("basic.ack", { delivery_tag: -1 }), /^delivery_tag: /],
    [() => send("basic.ack", { delivery_tag: 1n }), /^delivery_tag: /],
    [() => send("basic.ack", { delivery_tag: 1, requeue: true }), /^requeue: unknown field/],
  ]) {
    assert.throws(mistake, (error) => error instanceof Error && message.test(error.message), String(message));
  }
  assert.deepEqual(send("queue.declare", { queue: "q", passive: true }), [
    { frame: "queue.declare-ok", conn: "c", ch: 1, queue: "q", message_count: 0, consumer_count: 0 },
  ]);
});

test("deliveries keep their own keys, properties and bodies, however many differ", async () => {
  const { send } = await open();
  send("queue.bind", { queue: "q", exchange: "amq.topic", routing_key: "#" });
  send("basic.consume", { queue: "q", consumer_tag: "t", no_ack: true });
  for (let n = 1; n <= 10_000; n++) {
    const properties = [{}, { headers: { ratio: n + 0.5, none: null } }, { priority: 1 }, { priority: 1 }][n % 4];
    const message = { exchange: "amq.topic", routing_key: `key.${n}`, properties, body: `\ufeff\0🐇${n}` };
    assert.deepEqual(send("basic.publish", message), [
      { frame: "basic.deliver", conn: "c", ch: 1, consumer_tag: "t", delivery_tag: n, redelivered: false, ...message },
    ]);
  }
});

test("brokers share nothing", async () => {
  const [first, second] = [await open(), await open()];
  first.send("basic.publish", { routing_key: "q", body: "only here" });
  assert.equal(second.send("basic.get", { queue: "q" })[0].frame, "basic.get-empty");
  assert.equal(first.send("basic.get", { queue: "q" })[0].body, "only here");
});
