// Exported definitions import into a real RabbitMQ, change nothing that was there, and come back the same.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import test from "node:test";

import amqp from "amqplib";

import { exportCode, exportDefinitions, importDefinitions, review } from "../../dist/sdk/warren.js";

const read = (path) => readFileSync(path, "utf8");

function call(method, path, body) {
  // The broker closes an idle connection while a program runs, so none is kept.
  const headers = { authorization: `Basic ${btoa("guest:guest")}`, "content-type": "application/json", connection: "close" };
  return fetch(`http://127.0.0.1:${process.env.WARREN_MANAGEMENT_PORT}/api/${path}`, { method, headers, body });
}

async function must(method, path, body) {
  const answer = await call(method, path, typeof body === "object" ? JSON.stringify(body) : body);
  const text = await answer.text();
  assert.ok(answer.ok, `${method} ${path}: ${text}`);
  return text;
}

const sorted = (value) =>
  value?.constructor === Object ? Object.fromEntries(Object.entries(value).sort().map(([key, inner]) => [key, sorted(inner)])) : value;

function topology(lists, vhost) {
  return ["exchanges", "queues", "bindings", "policies", "parameters"].map((list) =>
    lists[list].filter((item) => item.vhost === vhost).map((item) => JSON.stringify(sorted(item))).sort(),
  );
}

let hosts = 0;

/** What the broker says to the export, and if it takes it, what it exports itself. */
async function roundTrip(scenario, stock) {
  const vhost = `definitions-${hosts++}`;
  const sent = await exportDefinitions(scenario, { vhost, stock });
  await must("PUT", `vhosts/${vhost}`);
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
  // The server has the hash plugin, so it cannot show what a broker with no plugins says of that type.
  const types = ["x-delayed-message", "x-local-random", "x-random"];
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

const address = (vhost) => `amqp://guest:guest@127.0.0.1:${process.env.WARREN_AMQP_PORT}/${encodeURIComponent(vhost)}`;

/** A host in use: settings of its own, policies, queues of each type with messages, and clients' credentials. */
async function furnish(vhost) {
  const host = encodeURIComponent(vhost);
  await must("PUT", `vhosts/${host}`, { description: "The shop", tags: "prod,eu", default_queue_type: "quorum" });
  await must("PUT", `vhost-limits/${host}/max-queues`, { value: 500 });
  await must("PUT", "users/clerk", { password: "clerk", tags: "monitoring" });
  await must("PUT", `permissions/${host}/clerk`, { configure: "^$", write: "^events$", read: ".*" });
  await must("PUT", `topic-permissions/${host}/clerk`, { exchange: "events", write: "^order", read: ".*" });
  await must("PUT", `policies/${host}/bounded`, { pattern: "^work$", priority: 3, definition: { "max-length": 900, overflow: "reject-publish" } });
  await must("PUT", `policies/${host}/teams`, { pattern: "^https://example.org/@", "apply-to": "queues", definition: { "message-ttl": 600000 } });
  await must("PUT", `policies/${host}/away`, { pattern: "^plain$", definition: { "dead-letter-exchange": "", "dead-letter-routing-key": "https://u:hunter2@a" } });
  await must("PUT", `operator-policies/${host}/cap`, { pattern: ".*", "apply-to": "classic_queues", definition: { "max-length": 5000 } });
  const connection = await amqp.connect(address(vhost));
  const channel = await connection.createConfirmChannel();
  const classic = { "x-queue-type": "classic" };
  await channel.assertExchange("events", "topic", { alternateExchange: "dead", arguments: { webhook: "https://hooks.example.org/T0/hunter2" } });
  await channel.assertExchange("dead", "fanout", { internal: true });
  await channel.assertExchange("live", "fanout");
  const queues = {
    work: { "x-dead-letter-exchange": "dead" },
    plain: { ...classic, password: "hunter2" },
    "https://example.org/@team": classic,
    "https://u:hunter2@a": classic,
    history: { "x-queue-type": "stream" },
  };
  for (const [name, table] of Object.entries(queues)) {
    await channel.assertQueue(name, { arguments: table });
    await channel.bindQueue(name, "events", name);
    if (name !== "history") channel.sendToQueue(name, Buffer.from("waiting"), { persistent: true });
  }
  await channel.bindQueue("plain", "dead", "");
  await channel.bindQueue("plain", "amq.headers", "", { "x-match": "all", token: "hunter2" });
  await channel.bindQueue("plain", "amq.headers", "", { "x-match": "any", region: "eu", paid: true });
  await channel.bindQueue((await channel.assertQueue("", { exclusive: true })).queue, "live", "");
  await channel.waitForConfirms();
  return { connection, depths: () => Promise.all(Object.keys(queues).map((name) => channel.checkQueue(name))) };
}

/** All that the broker stores, in every virtual host, as one sorted line for each item. */
async function wholeState({ depths }) {
  const get = async (path) => JSON.parse(await must("GET", path));
  // The rest of a host's entry is its traffic.
  const settings = ["name", "description", "tags", "default_queue_type", "metadata", "tracing", "protected_from_deletion"];
  const lists = {
    ...(await get("definitions")),
    hosts: (await get("vhosts")).map((host) => settings.map((setting) => host[setting])),
    limits: await get("vhost-limits"),
    kinds: await get("queues?disable_stats=true&columns=vhost,name,type,exclusive"),
    wires: await get("bindings"),
    depths: await depths(),
  };
  return Object.entries(lists).flatMap(([list, items]) => [items].flat().map((item) => `${list} ${JSON.stringify(sorted(item))}`)).sort();
}

/** Every way in which Warren's files reach a broker, each as a function that does it. */
async function waysOut(scenario, folder) {
  const file = (name, text) => (writeFileSync(join(folder, name), text), join(folder, name));
  const exported = await exportDefinitions(scenario);
  const ways = {
    "the export": () => must("POST", "definitions", exported),
    "the export, into its host": () => must("POST", `definitions/${encodeURIComponent(scenario.vhost)}`, exported),
    "the stock copy": async () => must("POST", "definitions", await exportDefinitions(scenario, { stock: true })),
    "the export, by rabbitmqctl": () => execFileSync("rabbitmqctl", ["import_definitions", file("export.json", exported)]),
  };
  for (const [client, interpreter, name] of [["pika", "python3", "topology.py"], ["php-amqplib", "php", "topology.php"], ["amqplib", "node", "topology.js"]]) {
    const files = await exportCode(scenario, client);
    // The program's own default address, with only the port changed.
    const url = files[name].match(/amqp:[^'"]+/)[0].replace("localhost:5672", `127.0.0.1:${process.env.WARREN_AMQP_PORT}`);
    ways[name] = () => execFileSync(interpreter, [file(name, files[name])], { env: { ...process.env, AMQP_URL: url } });
    ways["policies.json"] = () => must("POST", "definitions", files["policies.json"]);
  }
  return Object.entries(ways);
}

test("nothing that Warren writes changes a broker, but for what was changed on the board", async (context) => {
  const vhost = "shop/eu";
  const folder = mkdtempSync(join(tmpdir(), "warren-definitions-"));
  symlinkSync(resolve("node_modules"), join(folder, "node_modules"));
  writeFileSync(join(folder, "package.json"), '{"type": "module"}');
  const site = await furnish(vhost);
  context.after(async () => {
    await site.connection.close();
    await call("DELETE", `vhosts/${encodeURIComponent(vhost)}`);
    rmSync(folder, { recursive: true });
  });
  const before = await wholeState(site);
  execFileSync("rabbitmqctl", ["export_definitions", join(folder, "ctl.json")]);
  const sources = {
    rabbitmqctl: read(join(folder, "ctl.json")),
    "the management page": await must("GET", "definitions"),
    "one host's export": await must("GET", `definitions/${encodeURIComponent(vhost)}`),
  };
  let board;
  for (const [source, text] of Object.entries(sources)) {
    board = (await importDefinitions(text, { vhost })).scenario;
    assert.doesNotMatch(JSON.stringify(board), /hunter2/);
    assert.deepEqual((await review(board)).findings.filter(({ severity }) => severity !== "risk" && severity !== "notice"), []);
    for (const [way, write] of await waysOut(board, folder)) {
      await write();
      assert.deepEqual(await wholeState(site), before, `${way}, from ${source}`);
    }
  }

  // A queue that names no type is classic on the board, and must be on a host whose default is quorum.
  board.queues.push({ name: "added" });
  // RabbitMQ ignores this, as the export says.
  board.queues.find(({ name }) => name === "work").arguments["x-message-ttl"] = 5;
  const [[, changedExport]] = await waysOut(board, folder);
  delete board.queues.find(({ name }) => name === "work").arguments["x-message-ttl"];
  for (const [way, write] of [["a changed argument", changedExport], ...(await waysOut(board, folder))]) {
    if (way === "policies.json") continue;
    await write();
    const added = (await wholeState(site)).filter((line) => !before.includes(line));
    assert.ok(added.length > 0 && added.every((line) => line.includes('"added"')), `${way}: ${added}`);
    assert.match(added.find((line) => line.startsWith("kinds")), /"type":"classic"/, way);
    await must("DELETE", `queues/${encodeURIComponent(vhost)}/added`);
    assert.deepEqual(await wholeState(site), before, way);
  }
});

test("RabbitMQ refuses the hand-written slips that the import says it does", async () => {
  await must("PUT", "vhosts/slips");
  const whole = () => ({
    vhosts: [{ name: "slips" }],
    queues: [{ name: "q", vhost: "slips", durable: true }],
    exchanges: [{ name: "x", vhost: "slips", type: "fanout", durable: true }],
    bindings: [{ source: "x", vhost: "slips", destination: "q", destination_type: "queue", routing_key: "" }],
    policies: [{ name: "p", vhost: "slips", pattern: "q", "apply-to": "queues", priority: 0, definition: { "message-ttl": 1 } }],
  });
  for (const list of ["queues", "exchanges", "bindings", "policies"]) {
    for (const field of ["vhost", "durable", "destination_type", "routing_key", "pattern", "apply-to", "priority"]) {
      const file = whole();
      delete file[list][0][field];
      const { warnings } = await importDefinitions(JSON.stringify(file));
      const answer = await call("POST", "definitions", JSON.stringify(file));
      assert.equal(/refuses|stops/.test(warnings.join()), !answer.ok, `${list} without ${field}`);
    }
  }
  await must("DELETE", "vhosts/slips");
});

test("a review's settings that do not work do not work in RabbitMQ", async (context) => {
  const parking = { "x-dead-letter-exchange": "", "x-dead-letter-routing-key": "parked" };
  const quorum = { "x-queue-type": "quorum", ...parking };
  const scenario = {
    warren: 1,
    vhost: "traps",
    queues: [
      { name: "parked" },
      { name: "expiring", arguments: { ...parking, "x-message-ttl": 2000, "x-expires": 2000 } },
      { name: "full", arguments: { ...quorum, "x-max-length": 1, "x-overflow": "reject-publish-dlx" } },
      { name: "misspelt", arguments: { "message-ttl": 1 } },
    ],
  };
  const { findings } = await review(scenario);
  assert.deepEqual(findings.map(({ node }) => node.name), ["expiring", "misspelt", "full"]);
  await must("PUT", "vhosts/traps");
  await must("POST", "definitions", await exportDefinitions(scenario));
  const connection = await amqp.connect(address("traps"));
  context.after(() => connection.close().then(() => call("DELETE", "vhosts/traps")));
  const channel = await connection.createConfirmChannel();
  const pause = (ms) => new Promise((done) => setTimeout(done, ms));
  await channel.checkQueue("expiring");
  await pause(500);
  for (const [queue, body] of [["expiring", "late"], ["misspelt", "stays"], ["full", "oldest"], ["full", "newest"]]) {
    channel.sendToQueue(queue, Buffer.from(body));
  }
  await channel.waitForConfirms();
  await pause(3000);
  const take = async (queue) => `${(await channel.get(queue, { noAck: true })).content}`;
  assert.deepEqual([await take("parked"), await take("full"), await take("misspelt")], ["oldest", "newest", "stays"]);
  assert.equal(await channel.get("parked"), false);
  assert.equal((await call("GET", "queues/traps/expiring")).status, 404);
});
