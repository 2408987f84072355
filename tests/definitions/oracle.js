// Exported definitions import into a real RabbitMQ, and it exports the same topology back.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import test from "node:test";

import { exportDefinitions, importDefinitions, review } from "../../dist/sdk/warren.js";

const read = (path) => readFileSync(path, "utf8");

function call(method, path, body) {
  const headers = { authorization: `Basic ${btoa("guest:guest")}`, "content-type": "application/json" };
  return fetch(`http://127.0.0.1:${process.env.WARREN_MANAGEMENT_PORT}/api/${path}`, { method, headers, body });
}

function topology(definitions, vhost) {
  const sorted = (value) =>
    value?.constructor === Object ? Object.fromEntries(Object.entries(value).sort().map(([key, inner]) => [key, sorted(inner)])) : value;
  // RabbitMQ records the type of a queue that named none.
  const typed = (queue) => ({ ...queue, arguments: { "x-queue-type": "classic", ...queue.arguments } });
  const lists = { ...definitions, queues: definitions.queues.map(typed) };
  return ["exchanges", "queues", "bindings", "policies", "parameters"].map((list) =>
    lists[list].filter((item) => item.vhost === vhost).map((item) => JSON.stringify(sorted(item))).sort(),
  );
}

let hosts = 0;

/** What the broker says to the export, and if it takes it, what it exports itself. */
async function roundTrip(scenario, stock) {
  const vhost = `definitions-${hosts++}`;
  const sent = await exportDefinitions(scenario, { vhost, stock });
  const answer = await call("POST", "definitions", sent);
  const back = await (await call("GET", "definitions")).text();
  await call("DELETE", `vhosts/${vhost}`);
  if (!answer.ok) return { refusal: await answer.text() };
  assert.deepEqual(topology(JSON.parse(back), vhost), topology(JSON.parse(sent), vhost));
  return { vhost, back };
}

const scenarios = new Map();
for (const name of readdirSync("tests/scenario/fixtures").filter((file) => file.endsWith(".json"))) {
  scenarios.set(name, JSON.parse(read(`tests/scenario/fixtures/${name}`)));
}
for (const name of readdirSync("tests/definitions/fixtures")) {
  const text = read(`tests/definitions/fixtures/${name}`);
  for (const { name: vhost } of (await importDefinitions(text)).vhosts) {
    scenarios.set(`${name}, ${vhost}`, (await importDefinitions(text, { vhost })).scenario);
  }
}

for (const [name, scenario] of scenarios) {
  test(`${name} goes to RabbitMQ and comes back equal`, async () => {
    const { refusal, vhost, back } = await roundTrip(scenario, true);
    assert.equal(refusal, undefined);
    const again = await exportDefinitions((await importDefinitions(back, { vhost })).scenario, { vhost });
    assert.deepEqual(topology(JSON.parse(again), vhost), topology(JSON.parse(back), vhost));
  });
}

const POLICY_SETTINGS = {
  "alternate-exchange": "x", "consumer-timeout": 60000, "dead-letter-exchange": "x", "dead-letter-routing-key": "k",
  "dead-letter-strategy": "at-least-once", "delivery-limit": 3, expires: 60000, "federation-upstream-set": "all",
  "ha-mode": "all", "initial-cluster-size": 3, "max-age": "1D", "max-in-memory-bytes": 1, "max-in-memory-length": 1,
  "max-length": 1, "max-length-bytes": 1, "max-priority": 3, "message-ttl": 1, overflow: "reject-publish",
  "queue-leader-locator": "balanced", "queue-master-locator": "min-masters", "queue-mode": "lazy", "queue-version": 2,
  "stream-filter-size-bytes": 32, "stream-max-segment-size-bytes": 1000, "target-group-size": 3,
};

const QUEUE_ARGUMENTS = {
  "x-cancel-on-ha-failover": true, "x-consumer-timeout": 60000, "x-dead-letter-routing-key": "k",
  "x-dead-letter-strategy": "at-least-once", "x-delivery-limit": 3, "x-expires": 0, "x-ha-policy": "all", "x-max-age": "1D",
  "x-max-in-memory-length": 0, "x-max-length": "5", "x-max-priority": 10, "x-message-deduplication": true,
  "x-overflow": "reject-publish-dlx", "x-queue-leader-locator": "least-leaders", "x-queue-master-locator": "min-masters",
  "x-queue-mode": "lazy", "x-queue-version": 1, "x-quorum-initial-group-size": 3, "x-single-active-consumer": true,
};

test("the review names exactly what RabbitMQ refuses", async () => {
  const policies = Object.entries(POLICY_SETTINGS).flatMap(([key, value]) =>
    [false, true].map((operator) => ({ policies: [{ name: "p", "apply-to": "queues", definition: { [key]: value }, operator }] })),
  );
  const queues = Object.entries(QUEUE_ARGUMENTS).flatMap(([key, value]) =>
    ["classic", "quorum"].map((type) => ({ queues: [{ name: "q", arguments: { "x-queue-type": type, [key]: value }, simulated: false }] })),
  );
  const types = ["x-delayed-message", "x-consistent-hash", "x-local-random", "x-random"];
  const disagreements = [];
  for (const fields of [
    { queues: [{ name: "q", arguments: { owner: null } }] },
    { exchanges: [{ name: "x", arguments: { owners: [{ first: null }] } }] },
    { queues: [{ name: "q" }], bindings: [{ source: "amq.match", destination: "q", arguments: { present: null } }] },
    { queues: [{ name: "q", arguments: { weight: 0.5, tags: ["a", { b: true }] } }] },
    ...policies,
    ...queues,
    ...types.map((type) => ({ exchanges: [{ name: "x", type }] })),
    { policies: [{ name: "p", pattern: "(", definition: { "max-length": 1 }, simulated: false }] },
    { policies: [{ name: "p", definition: { "message-ttl": "1" }, simulated: false }] },
    { queues: [{ name: "q", missing: true }], bindings: [{ source: "amq.topic", destination: "q" }] },
  ]) {
    const scenario = { warren: 1, ...fields };
    const [{ refused }, { refusal }] = [await review(scenario), await roundTrip(scenario, false)];
    if (refused.length > 0 !== (refusal !== undefined)) disagreements.push(`${JSON.stringify(fields)}: ${refusal ?? refused}`);
  }
  assert.deepEqual(disagreements, []);
});
