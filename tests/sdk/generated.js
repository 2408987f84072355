// For tests that run generated code.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";

import amqp from "amqplib";

const hasPhpAmqplib = spawnSync("php", ["-r", 'exit(stream_resolve_include_path("PhpAmqpLib/autoload.php") ? 0 : 1);']).status === 0;
/** Why each client's tests are skipped, if they are. */
export const CLIENTS = {
  pika: false,
  "php-amqplib": !hasPhpAmqplib && "php-amqplib is not on PHP's include path; only Debian and Ubuntu have a package that puts it there",
  amqplib: false,
};
/** Only a failing test waits this long. */
const PATIENCE_MS = 90_000;

const waiting = { "x-message-ttl": 50, "x-dead-letter-exchange": "", "x-dead-letter-routing-key": "jobs" };
const failing = { prefetch: 1, ack: "after-work", work_ms: 1, on_failure: "retry" };
/** One message ends in `parked` after three failures. Two more fail once, and their retries are nacked and returned. */
export const RETRIES = {
  warren: 1,
  queues: [
    ...["jobs", "parked", "copies", "nacked", "returned"].map((name) => ({ name })),
    { name: "wait", arguments: waiting },
    { name: "full", arguments: { "x-max-length": 0, "x-overflow": "reject-publish" } },
  ],
  publishers: [
    { name: "app", routing_key: "jobs", body: "poison", confirms: "each", properties: { expiration: "600000", headers: { CC: ["copies"], trace: "t" } } },
    ...["nacked", "returned"].map((queue) => ({ name: `to-${queue}`, routing_key: queue, confirms: "each" })),
  ],
  consumers: [
    { ...failing, name: "worker", queues: ["jobs"], fail_matching: "poison", retry_routes: ["wait", "wait", "parked"].map((routing_key) => ({ routing_key })) },
    { ...failing, name: "nacked", queues: ["nacked"], fail_first_attempts: 1, retry_routes: [{ routing_key: "full" }] },
    { ...failing, name: "returned", queues: ["returned"], fail_first_attempts: 1, retry_routes: [{ routing_key: "nowhere" }] },
  ],
};

/** Waits for the message that {@link RETRIES} parks, and checks what it has kept. */
export async function assertParked(server, until) {
  const connection = await amqp.connect(server.url);
  try {
    const [channel, parked] = [await connection.createChannel(), []];
    await channel.consume("parked", (message) => parked.push(message));
    await until(() => parked.length === 1);
    const { headers, expiration } = parked[0].properties;
    assert.deepEqual([headers, expiration], [{ trace: "t", "x-retry-count": 3 }, undefined]);
  } finally {
    await connection.close();
  }
}

/** Gathers what processes print. */
export function watch(server) {
  const lines = [];
  return {
    follow: (child) => [child.stdout, child.stderr].forEach((input) => createInterface({ input }).on("line", (line) => lines.push(line))),
    printed: (start) => lines.filter((line) => line.startsWith(start)).length,
    async until(holds) {
      for (const deadline = Date.now() + PATIENCE_MS; !holds(); await setTimeout(20)) {
        assert.ok(Date.now() < deadline, [JSON.stringify(server.ledger()), ...lines].join("\n"));
      }
    },
  };
}
