import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import test from "node:test";

import { createSimulation, demonstrate, exportDefinitions, importDefinitions, review } from "../../dist/sdk/warren.js";

const fixture = (name) => readFileSync(`tests/definitions/fixtures/${name}.json`, "utf8");

test("an import is a scenario and sentences", async () => {
  const { scenario, notes, vhosts } = await importDefinitions(fixture("estate"), { vhost: "billing" });
  assert.deepEqual(scenario.queues, [{ name: "emails", arguments: { "x-queue-type": "quorum" }, position: [0, 0] }]);
  assert.match(notes.join("\n"), /default, quorum/);
  assert.deepEqual(vhosts.map(({ name }) => name), ["billing", "empty", "shop"]);
});

test("an export is intact unless a stock copy is asked for", async () => {
  const { scenario } = await importDefinitions(fixture("estate"));
  const types = async (options) => JSON.parse(await exportDefinitions(scenario, options)).exchanges.map(({ type }) => type);
  assert.deepEqual(await types(), ["topic", "x-delayed-message", "x-consistent-hash", "fanout"]);
  assert.deepEqual(await types({ stock: true }), ["topic", "fanout"]);
});

test("a finding's demonstration runs", async () => {
  const { scenario } = await importDefinitions(fixture("flawed"));
  assert.equal((await review(scenario)).findings[0].flaw, "dead-letter-missing");
  const simulation = await createSimulation((await demonstrate(scenario, 0)).scenario);
  simulation.run(1000);
  assert.equal(simulation.ledger().lost, 1);
});

test("bad input throws an error that names the place", async () => {
  await assert.rejects(importDefinitions('{\n"queues": [}'), /line 2, column 12/);
  await assert.rejects(importDefinitions({ queues: [] }), /text: expected a string/);
  await assert.rejects(importDefinitions("{}", { vhots: "/" }), /did you mean "vhost"/);
  await assert.rejects(exportDefinitions({ warren: 1, queues: [{}] }), /queues\[0\]\.name/);
});
