import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";

import { check, decodeLink, encodeLink } from "../../dist/sdk/warren.js";

const scratch = mkdtempSync(join(tmpdir(), "warren-cli-"));
after(() => rmSync(scratch, { recursive: true }));

function warren(command, content, ...args) {
  const file = join(scratch, "file.json");
  writeFileSync(file, typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content));
  return spawnSync(process.execPath, ["tools/warren.js", command, file, ...args], { encoding: "utf8" });
}

const design = (worker) => ({
  warren: 1,
  queues: [{ name: "emails" }],
  publishers: [{ name: "shop", routing_key: "emails" }],
  consumers: [{ name: "worker", queues: ["emails"], ack: "after-work", ...worker }],
});
const CRASHES = ["--faults", "consumer-crash"];

const definitions = {
  vhosts: [{ name: "/" }, { name: "shop" }],
  queues: [
    { name: "plain", vhost: "/", durable: true, arguments: {} },
    { name: "orders", vhost: "shop", durable: true, arguments: { "x-dead-letter-exchange": "gone" } },
  ],
};

test("check tells a loss, links to its run and offers a cure", async () => {
  const { status, stdout } = warren("check", design({ ack: "auto" }), ...CRASHES, "--cures", "--site", "https://example.org/w/");
  assert.equal(status, 1);
  assert.match(stdout, /Loss: found\n[^]*worker crashed\.[^]*worker: ack auto → after-work[^]*Duplicate: None found/);
  assert.deepEqual(await decodeLink(stdout.match(/https:\/\/example\.org\/w\/#\S+/)[0]), design({ ack: "auto" }));
});

test("check asks about order only with --order", () => {
  const fleet = design({ instances: 2 });
  assert.doesNotMatch(warren("check", fleet, "--faults", "none").stdout, /Out of order/);
  const { status, stdout } = warren("check", fleet, "--faults", "none", "--order", "--cures");
  assert.equal(status, 1);
  assert.match(stdout, /Out of order: found\n[^]*is done after it\.[^]*Give emails a single active consumer/);
  assert.equal(warren("check", fleet, "--faults", "none", "--order", "--allow", "out-of-order").status, 0);
});

test("check cannot tell of a board with programs, and says why", () => {
  const programs = [{ name: "ann", language: "python", source: "import pika" }];
  const { status, stdout } = warren("check", { ...design({ idempotent: true }), programs }, ...CRASHES);
  assert.equal(status, 3);
  assert.match(stdout, /Loss: Could not tell\n.*only the page can run them/);
  assert.doesNotMatch(stdout, /None found/);
});

test("check exits with 0 only when every answer is none or allowed", () => {
  assert.equal(warren("check", design({ idempotent: true }), ...CRASHES).status, 0);
  assert.equal(warren("check", design(), ...CRASHES).status, 1);
  assert.equal(warren("check", design(), ...CRASHES, "--allow", "duplicate").status, 0);
  assert.equal(warren("check", design(), "--faults", "none").status, 0);
  const cramped = warren("check", design({ idempotent: true }), ...CRASHES, "--max-states", "2", "--json");
  assert.equal(cramped.status, 3);
  assert.equal(JSON.parse(cramped.stdout).answers.loss.answer, "could-not-tell");
  assert.equal(warren("check", definitions).status, 3);
});

test("review reads every virtual host unless one is named", () => {
  const all = warren("review", definitions, "--json");
  assert.equal(all.status, 1);
  const [{ vhost, flaw, link }] = JSON.parse(all.stdout).findings;
  assert.deepEqual([vhost, flaw], ["shop", "dead-letter-missing"]);
  assert.match(link, /^http:\/\/127\.0\.0\.1:8080\/#w/);
  assert.equal(warren("review", definitions, "--vhost", "/").status, 0);
  assert.equal(warren("review", definitions, "--fail-on", "refusal").status, 0);
});

test("a file that PowerShell saved reads the same", () => {
  const text = JSON.stringify(definitions, null, 2);
  const saved = Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`, "utf16le");
  assert.equal(warren("review", saved).stdout, warren("review", text).stdout);
});

test("bad input exits with 2 and names the cause", () => {
  for (const [command, content, args, cause] of [
    ["check", '{"warren": 1,\n "queues": [{"nmae": "q"}]}', [], /file\.json: .*nmae.*line 2/],
    ["check", design(), ["--faults", "meteor"], /meteor/],
    ["check", design(), ["--jobs", "0"], /jobs.*from 1 to/],
    ["review", definitions, ["--vhost", "nowhere"], /nowhere/],
    ["review", design(), ["--site", "example"], /--site/],
    ["review", design(), ["other.json"], /one file/],
  ]) {
    const { status, stdout, stderr } = warren(command, content, ...args);
    assert.deepEqual([status, stdout], [2, ""]);
    assert.match(stderr, cause);
  }
});

test("a name cannot drive the terminal", () => {
  const { stdout } = warren("check", design({ name: "w\u001b[2J\nLoss: None", ack: "auto" }), ...CRASHES);
  assert(stdout.includes("crashed") && !stdout.includes("\u001b") && !/^Loss: None/m.test(stdout));
});

test("a link carries a run only if it replays", async () => {
  const risky = design({ ack: "auto" });
  const { loss } = await check(risky, { faults: ["consumer-crash"] });
  const link = await encodeLink(risky, loss);
  assert(link.length > (await encodeLink(risky)).length);
  assert.deepEqual(await decodeLink(link), risky);
  await assert.rejects(encodeLink(design(), loss), /run: .*stopped matching/);
});
