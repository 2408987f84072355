// Short programs run against `serve()` with the real client libraries. Only their port is changed.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { describe, test } from "node:test";

import { serve } from "../../dist/sdk/node.js";
import { exportCode } from "../../dist/sdk/warren.js";
import { CLIENTS, RETRIES, assertParked, watch } from "./generated.js";

const COMMANDS = { pika: ["python3", "-u"], "php-amqplib": ["php"], amqplib: ["node"] };

/** Starts the consumers, and once they are waiting, the publishers. */
async function run(context, board, client) {
  const scenario = { warren: 1, ...board };
  const server = await serve({ scenario: { ...scenario, publishers: [], consumers: [] } });
  const { port } = new URL(server.url);
  const folder = mkdtempSync(join(tmpdir(), "warren-short-"));
  symlinkSync(resolve("node_modules"), join(folder, "node_modules"));
  mkdirSync(join(folder, "vendor"));
  writeFileSync(join(folder, "vendor/autoload.php"), "<?php require 'PhpAmqpLib/autoload.php';");
  writeFileSync(join(folder, "package.json"), '{"type": "module"}');
  const [output, children, exits] = [watch(server), [], []];
  context.after(async () => {
    for (const child of children) child.kill();
    await server.close();
    rmSync(folder, { recursive: true });
  });
  const files = Object.entries(await exportCode(scenario, client, { form: "short" }));
  const start = (kind) => {
    for (const [name, text] of files.filter(([name]) => name.startsWith(kind))) {
      const address = text.replace('"localhost"', `$&, ${port}`).replace("5672", port).replace("//localhost", `$&:${port}`);
      writeFileSync(join(folder, name), address);
      const [command, ...options] = COMMANDS[client];
      const child = spawn(command, [...options, name], { cwd: folder });
      output.follow(child.on("close", (code) => exits.push(code)));
      children.push(child);
    }
  };
  start("consumer");
  await output.until(() => output.printed(" [*] Waiting") === (board.consumers?.length ?? 0));
  start("publisher");
  return { server, exits, ...output };
}

const HOSTILE = "'); exit(7); //\"); exit(7) # \"\"\" `${process.exit(7)}` {$argv[0]} $n {n} */ ?> é 🐇 \\";

const pipeline = {
  queues: [{ name: HOSTILE }, { name: "next" }, { name: "full", arguments: { "x-max-length": 0, "x-overflow": "reject-publish" } }],
  publishers: [{
    name: "shop", routing_key: HOSTILE, body: `${HOSTILE} {{n}}`, count: 5, every_ms: 1, confirms: "batch", batch_size: 2,
    properties: { reply_to: "amq.rabbitmq.reply-to", correlation_id: "{{a|b}}", headers: { [HOSTILE]: HOSTILE } },
  }],
  consumers: [
    {
      name: "worker", queues: [HOSTILE], ack: "after-work", work_ms: 1, work_max_ms: 3, work_per_dot_ms: 1, priority: 1,
      fail_matching: `${HOSTILE} 2`, on_failure: "reject", reply: HOSTILE, forward: { routing_key: "next", confirms: true },
    },
    { name: "second", queues: ["next"], prefetch: 1, ack: "after-work", work_ms: 0, fail_first_attempts: 1, forward: { routing_key: "full" } },
  ],
};

const refusals = {
  queues: pipeline.queues.slice(1),
  publishers: [
    { name: "retries", routing_key: "full", confirms: "each", retry: true, max_attempts: 3 },
    { name: "ahead", routing_key: "full", confirms: "async", count: 5, window: 2, every_ms: 0 },
    { name: "astray", routing_key: "nowhere{{1|2}}", confirms: "each", mandatory: true, retry: true, max_attempts: 2 },
    { name: "unconfirmed", routing_key: "nowhere{{1|2}}", mandatory: true },
    { name: "same", routing_key: "next", count: 3, every_ms: 0, properties: { message_id: "one" } },
  ],
  consumers: [{ name: "once", queues: ["next"], ack: "before-work", work_ms: 1, idempotent: true }],
};

const ownQueues = {
  exchanges: [{ name: "news", type: "headers" }],
  queues: ["replies", "first", "second"].map((name) => ({ name, exclusive: true, server_named: true })),
  bindings: ["first", "second"].map((destination) => ({ source: "news", destination, arguments: { "x-match": "all" } })),
  publishers: [{ name: "asks", exchange: "news", body: "who?", properties: { reply_to: "replies" } }],
  consumers: [{ name: "answers", queues: ["first", "second"], ack: "auto", work_ms: 1, reply: "me" }],
};

describe("short programs", { concurrency: 3 }, () => {
  for (const [client, skip] of Object.entries(CLIENTS)) {
    test(`${client}: failures, replies and forwards, with text that tries to be code`, { skip }, async (context) => {
      const { printed, until, exits } = await run(context, pipeline, client);
      // The worker rejects job 2. The second consumer fails once at each of the other four.
      await until(() => printed(" [x] Done") === 8 && printed(` [.] Reply ${HOSTILE}`) === 4);
      assert.deepEqual([printed(` [x] Received ${HOSTILE} `), printed(" [!] Failed"), exits], [13, 5, []]);
    });

    test(`${client}: a subscriber and a requester with server-named queues`, { skip }, async (context) => {
      const { printed, until, exits } = await run(context, ownQueues, client);
      await until(() => printed(" [.] Reply me") === 2);
      assert.deepEqual([printed(" [x] Received who?"), exits], [2, []]);
    });

    test(`${client}: retries that are confirmed, nacked and returned`, { skip }, async (context) => {
      const { server, printed, until } = await run(context, RETRIES, client);
      await assertParked(server, until);
      await until(() => printed(" [x] Done") === 2 && printed(" [!] Failed") === 5);
    });

    test(`${client}: nacks, returns, resends and repeats`, { skip }, async (context) => {
      const { printed, until, exits } = await run(context, refusals, client);
      await until(() => exits.length === 5 && printed(" [x] Skipped") === 2);
      assert.deepEqual([" [!] Nacked", " [!] Returned", " [x] Done"].map(printed), [8, 3, 1]);
      assert.deepEqual(exits, [0, 0, 0, 0, 0]);
    });
  }
});
