import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import test from "node:test";

import { check, createSimulation, cures } from "../../dist/sdk/warren.js";

const design = ({ shop, worker, emails, ...rest } = {}) => ({
  warren: 1,
  queues: [{ name: "emails", ...emails }],
  publishers: [{ name: "shop", routing_key: "emails", properties: { delivery_mode: 2 }, ...shop }],
  consumers: ["worker-1", "worker-2"].map((name) => ({ name, queues: ["emails"], prefetch: 1, ...worker })),
  ...rest,
});

test("a simulation gives its figures, its events and a job's journey, wherever it stands", async () => {
  const [shop, worker] = [{ count: 4000, every_ms: 50 }, { ack: "after-work", work_ms: 80 }];
  const simulation = await createSimulation(design({ shop, worker, latency_ms: 0, store_ms: 0 }));
  simulation.run(1_000_000);
  const { latency_ms, out_of_order, queues, consumers } = simulation.stats();
  assert.deepEqual([latency_ms, out_of_order], [{ p50: 80, p95: 80, p99: 80, max: 80, rounded: false }, 0]);
  assert.deepEqual([queues.emails.done, consumers["worker-1"].busy_ms], [4000, 2000 * 80]);
  assert.equal(simulation.events().length, 20_000);
  assert.equal(simulation.events().at(-1).job, 4000);
  assert.match(simulation.journey(1).map(({ sentence }) => sentence).join(" "), /shop.*emails.*worker-1/);
  assert.deepEqual(simulation.journey("shop-4000"), simulation.journey(4000));

  simulation.seek(60);
  assert.deepEqual([simulation.stats().latency_ms.p50, simulation.events().at(-1).job], [null, 2]);
  assert.throws(() => simulation.journey(3), /job: there is no job "3"/);
});

test("a program presses the buttons, rewinds and replays", async () => {
  const simulation = await createSimulation(design({ shop: { confirms: "each" } }));
  for (const [action, target] of [["publish", "shop"], ["work", "worker-1"], ["crash", "worker-1"], ["ack", "worker-2"]]) {
    simulation.act({ action, target, ...(action === "ack" && { job: "shop-1" }) });
    simulation.run(100);
  }
  const end = { published: 1, confirmed: 1, done: 1, waiting: 0, refused: 0, discarded: 0, lost: 0, duplicated: 1, total: 1 };
  assert.deepEqual(simulation.ledger(), end);
  const [run, digest] = [simulation.recording(), simulation.digest()];
  simulation.seek(50);
  assert.deepEqual(simulation.ledger(), { ...end, done: 0, waiting: 1, duplicated: 0 });

  const again = await createSimulation(design({ shop: { confirms: "each" } }));
  again.replay(run);
  assert.deepEqual([again.ledger(), again.digest(), again.now()], [end, digest, 400]);
});

test("bad input names its field and leaves the simulation usable", async () => {
  await assert.rejects(createSimulation(design({ worker: { ack: "later" } })), /consumers\[0\]\.ack/);
  await assert.rejects(check(design(), { faults: ["meteor"] }), /faults\[0\]/);
  await assert.rejects(check(design(), { jobs: 0 }), /jobs: must be from 1 to 20/);
  const simulation = await createSimulation(design());
  assert.throws(() => simulation.act({ action: "shout", target: "shop" }), /action/);
  assert.throws(() => simulation.act({ action: "ack", target: "nobody" }), /target: there is no consumer named "nobody"/);
  assert.throws(() => simulation.run(-1), /ms: must be a number/);
  assert.throws(() => simulation.seek("soon"), /ms: must be a number/);
  assert.throws(() => simulation.replay(null), /run/);
  simulation.act({ action: "publish", target: "shop" });
  assert.equal(simulation.ledger().published, 1);
});

test("a finding replays to a loss, and its cure removes it", async () => {
  const [risky, bounds] = [design({ worker: { ack: "auto" } }), { faults: ["consumer-crash"] }];
  const { loss, duplicate, livelock, complete, states } = await check(risky, bounds);
  assert.deepEqual([duplicate, livelock, complete, states > 0], [null, null, true, true]);
  const simulation = await createSimulation(risky);
  simulation.replay(loss);
  assert.ok(simulation.ledger().lost > 0);

  const [cure] = await cures(risky, "loss", bounds);
  assert.equal((await check(cure.scenario, bounds)).loss, null);
  const cured = await createSimulation(cure.scenario);
  assert.throws(() => cured.replay(loss), /run.*stopped matching at \d+ ms/);
});

test("the same scenario and seed give the same run natively and in wasm", async () => {
  const scenarios = Array.from({ length: 12 }, (_, seed) =>
    design({
      seed: seed * 2 ** 40 + seed,
      chaos: { every_ms: 700, recover_after_ms: 300 },
      emails: { arguments: { "x-queue-type": seed % 2 ? "quorum" : "classic", "x-message-ttl": 900 } },
      shop: { count: 400, every_ms: 30, body: "{{.|..|...}}", confirms: ["off", "each", "batch", "async"][seed % 4], retry: true },
      worker: { ack: "after-work", prefetch: seed % 3, work_ms: 5, work_max_ms: 60, work_per_dot_ms: 9, fail_percent: 15 },
    }),
  );
  const input = scenarios.map((scenario) => JSON.stringify(scenario)).join("\n");
  const native = execFileSync("cargo", ["run", "-q", "--features", "schema", "--example", "digests"], { input, encoding: "utf8" });
  const inWasm = [];
  for (const scenario of scenarios) {
    const simulation = await createSimulation(scenario);
    simulation.run(20_000);
    inWasm.push(simulation.digest());
  }
  assert.deepEqual(inWasm, native.trim().split("\n"));
  assert.equal(new Set(inWasm).size, scenarios.length);
});
