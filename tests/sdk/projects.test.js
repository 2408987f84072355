// Generated projects run unmodified against `serve()`, with the real client libraries.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { describe, test } from "node:test";

import { serve } from "../../dist/sdk/node.js";
import { exportCode } from "../../dist/sdk/warren.js";
import { CLIENTS, RETRIES, assertParked, watch } from "./generated.js";

// better-sqlite3 needs an install script. These projects use it only to count one process's attempts.
const COUNTER = `module.exports = class {
  counts = {};
  exec() {}
  prepare = () => ({ pluck: () => ({ get: (...key) => (this.counts[key] = (this.counts[key] ?? 0) + 1) }) });
};`;

/** Starts a broker that has the project's policies, and the project's `run.sh` against it. */
async function runProject(context, scenario, client) {
  const files = await exportCode(scenario, client);
  const folder = mkdtempSync(join(tmpdir(), "warren-project-"));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  mkdirSync(join(folder, "node_modules/better-sqlite3"), { recursive: true });
  writeFileSync(join(folder, "node_modules/better-sqlite3/index.js"), COUNTER);
  symlinkSync(resolve("node_modules/amqplib"), join(folder, "node_modules/amqplib"));
  const server = await serve({ text: files["policies.json"] });
  const script = spawn("sh", ["run.sh"], { cwd: folder, env: { ...process.env, AMQP_URL: server.url } });
  const ended = once(script, "close");
  context.after(async () => {
    script.kill();
    await ended;
    await server.close();
    rmSync(folder, { recursive: true });
  });
  const output = watch(server);
  output.follow(script);
  return { server, ...output };
}

const shop = {
  warren: 1,
  exchanges: [{ name: "orders", type: "topic" }, { name: "dead", type: "fanout" }],
  queues: [{ name: "work", arguments: { "x-queue-type": "quorum" } }, { name: "shipping" }, { name: "parked" }],
  bindings: [
    ...[1, 2, 3, 4].map((n) => ({ source: "orders", destination: "work", routing_key: `order.${n}` })),
    { source: "dead", destination: "parked" },
  ],
  policies: [{ name: "limit", pattern: "^work$", "apply-to": "queues", definition: { "delivery-limit": 2, "dead-letter-exchange": "dead" } }],
  publishers: [{
    name: "shop", exchange: "orders", routing_key: "order.{{n}}", body: "order {{n}}", count: 5, every_ms: 0, confirms: "async", mandatory: true,
    properties: { reply_to: "amq.rabbitmq.reply-to", correlation_id: "{{n}}" },
  }],
  consumers: [
    {
      name: "worker", queues: ["work"], prefetch: 1, ack: "after-work", work_ms: 1, fail_matching: "order 2", on_failure: "requeue",
      reply: "ok", forward: { routing_key: "shipping", confirms: true },
    },
    { name: "shipper", queues: ["shipping"], ack: "auto", work_ms: 1 },
  ],
};

const slowWork = {
  warren: 1,
  queues: [{ name: "jobs" }],
  publishers: [{ name: "app", routing_key: "jobs", confirms: "each", properties: { delivery_mode: 2 } }],
  consumers: [{ name: "worker", queues: ["jobs"], ack: "after-work", work_ms: 1000 }],
};

const reader = { queues: ["log"], prefetch: 1, ack: "after-work", work_ms: 1, stream_offset: "first" };
const twoReaders = {
  warren: 1,
  queues: [{ name: "log", arguments: { "x-queue-type": "stream" } }],
  publishers: [{ name: "app", routing_key: "log", body: "job {{n}}", count: 3, every_ms: 0, confirms: "each" }],
  consumers: [
    { ...reader, name: "early", keep_offset: "before-work", fail_matching: "job 2", on_failure: "crash", restart_after_ms: 100 },
    { ...reader, name: "late", keep_offset: "after-work" },
  ],
};

const subscriber = {
  warren: 1,
  exchanges: [{ name: "news", type: "headers" }],
  queues: ["replies", "own"].map((name) => ({ name, exclusive: true, server_named: true })),
  bindings: [{ source: "news", destination: "own", arguments: { "x-match": "all" } }],
  publishers: [{ name: "app", exchange: "news", count: 500, every_ms: 50, properties: { reply_to: "replies", correlation_id: "asked" } }],
  consumers: [{ name: "reader", queues: ["own"], ack: "after-work", work_ms: 1, reply: "ok" }],
};

describe("generated projects", { concurrency: 3 }, () => {
  for (const [client, skip] of Object.entries(CLIENTS)) {
    test(`${client}: retries that are confirmed, nacked and returned`, { skip }, async (context) => {
      const { server, printed, until } = await runProject(context, RETRIES, client);
      await until(() => printed("done") === 2 && printed("failed") === 5);
      await assertParked(server, until);
      assert.deepEqual(["redelivered", "reconnecting"].map(printed), [2, 0]);
    });
  }

  for (const [client, skip] of Object.entries(CLIENTS)) {
    test(`${client}: a subscriber declares its server-named queue again on each connection`, { skip }, async (context) => {
      const { server, printed, until } = await runProject(context, subscriber, client);
      await until(() => printed("reply asked") > 0);
      server.act({ action: "broker-restart" });
      await until(() => printed("consuming") === 2);
      const before = printed("reply asked");
      await until(() => printed("reply asked") > before);
    });

    test(`${client}: a reader of a stream goes on after the offset that it kept`, { skip }, async (context) => {
      const { server, printed, until } = await runProject(context, twoReaders, client);
      await until(() => printed("done app-3") === 2 && server.ledger().done === 5);
      server.act({ action: "broker-restart" });
      await until(() => printed("consuming") === 5);
      assert.deepEqual(["done app-1", "done app-2", "failed", "received"].map(printed), [2, 1, 1, 6]);
    });
  }

  for (const [client, skip] of Object.entries(CLIENTS)) {
    test(`${client}: confirms, a return, replies, forwards and a poison message`, { skip }, async (context) => {
      const { server, printed, until } = await runProject(context, shop, client);
      // Order 5 has no binding, and order 2 fails three times and is parked. The other three are done, and so are
      // their forwards and their replies.
      await until(() => printed("done") === 6 && printed("reply") === 3 && printed("failed") === 3 && printed("gave up") === 1);
      await until(() => server.ledger().done === 9 && server.ledger().waiting === 1);
      assert.deepEqual(["confirmed", "returned", "redelivered", "reconnecting"].map(printed), [4, 1, 2, 0]);
      assert.equal(server.ledger().lost, 0);
    });
  }

  for (const [client, skip] of Object.entries(CLIENTS)) {
    test(`${client}: a consumer comes back after the broker restarts, and is sent its message again`, { skip }, async (context) => {
      const { server, printed, until } = await runProject(context, slowWork, client);
      await until(() => printed("received app-1") === 1 && printed("confirmed app-1") === 1);
      server.act({ action: "broker-restart" });
      await until(() => server.ledger().done === 1);
      assert.deepEqual([printed("redelivered app-1"), printed("reconnecting") > 0, server.ledger().lost], [1, true, 0]);
    });
  }
});
