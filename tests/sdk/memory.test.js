import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import test from "node:test";

import { createBroker, createSimulation } from "../../dist/sdk/warren.js";

const sdk = new URL("../../dist/sdk/warren.js", import.meta.url);

/** Runs a loop in a process of its own, and gives the most memory that the process had, in MB. */
function peakOf(body) {
  const script = `import { createBroker, createSimulation } from "${sdk}";
    const large = "x".repeat(60_000);
    for (let seed = 0; seed < 40; seed++) { ${body} }
    console.log(process.resourceUsage().maxRSS / 1000);`;
  return Number(execFileSync(process.execPath, ["--input-type=module", "--eval", script]));
}

// Each turn leaves 30 MB of messages behind, which would come to 1,200 MB.
test("a loop of simulations that never yields leaves no memory behind", () => {
  const peak = peakOf(`const publishers = [{ name: "p", routing_key: "q", body: "{{n}}" + large, count: 500, every_ms: 1 }];
    const simulation = await createSimulation({ warren: 1, seed, queues: [{ name: "q" }], publishers });
    simulation.run(1000);
    if (simulation.ledger().waiting !== 500) throw new Error("the messages are missing");`);
  assert.ok(peak < 700, `${peak} MB`);
});

test("nor does a loop of brokers", () => {
  const peak = peakOf(`const [broker, on] = [await createBroker(), { conn: "c", ch: 1 }];
    broker.apply({ op: "connection.open", conn: "c" });
    broker.apply({ op: "channel.open", ...on });
    broker.apply({ op: "queue.declare", ...on, queue: "q", durable: true });
    for (let n = 0; n < 500; n++) broker.apply({ op: "basic.publish", ...on, routing_key: "q", body: large });`);
  assert.ok(peak < 700, `${peak} MB`);
});

test("simulations that are still in use live on beside any number of later ones", async () => {
  const scenario = (count) => ({ warren: 1, publishers: [{ name: "p", count, every_ms: 0 }] });
  const counts = Array.from({ length: 100 }, (_, index) => index + 1);
  const simulations = await Promise.all(counts.map((count) => createSimulation(scenario(count))));
  simulations.forEach((simulation) => simulation.run(1000));
  assert.deepEqual(simulations.map((simulation) => simulation.ledger().published), counts);
});

test("dispose may be called twice, and any other call then says why it fails", async () => {
  const [simulation, broker] = [await createSimulation({ warren: 1 }), await createBroker()];
  for (const object of [simulation, simulation, broker, broker]) object.dispose();
  assert.throws(() => simulation.ledger(), /This simulation has been disposed of/);
  assert.throws(() => broker.apply({ op: "basic.ack", conn: "c", ch: 1 }), /This broker has been disposed of/);
});
