// JavaScript programs in the sandbox, against the broker of `serve`, and beside the real Node.
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";

import { expect } from "./harness/index.js";
import { actsOf, callPrograms, test } from "./harness/processes.js";

const SENDER = `#!/usr/bin/env node
var amqp = require("amqplib/callback_api");
amqp.connect("amqp://guest:guest@localhost/%2F?heartbeat=30", function (error, connection) {
  if (error) throw error;
  connection.createConfirmChannel(function (error, channel) {
    channel.assertQueue("jobs", { durable: true });
    channel.sendToQueue("jobs", Buffer.from(process.argv[2]), { headers: { n: 1.5 } }, () => connection.close());
  });
});`;

const CONNECT = `import amqp from "amqplib";
import { setTimeout as sleep } from "node:timers/promises";
const connection = await amqp.connect("amqp://localhost");
const channel = await connection.createChannel();
await channel.assertQueue("jobs", { durable: true });
`;

const WORKER = `${CONNECT}process.on("exit", () => console.log("exit"));
await channel.consume("jobs", async (message) => {
  console.log("got %s", message.content, message.fields.redelivered, message.properties.headers.n);
  await sleep(2000).finally(() => console.log("done"));
  channel.ack(message);
});`;

test("a worker that crashes mid-work runs no handler, and another gets its message", async ({ machine, page }) => {
  const [first, second] = [await machine.start("javascript", WORKER), await machine.start("javascript", WORKER)];
  expect(first.end.wait.line).toBe(7);
  const sender = await machine.start("javascript", SENDER, { args: ["résumé"] });
  expect([sender.end, sender.err]).toEqual([{ exit: { code: 0 } }, ""]);
  await machine.advance(1000);
  expect(first.end).toEqual({ wait: { until_ms: 2000, line: 9 } });
  await machine.crash(first);
  await machine.advance(5000);
  expect([first.out, second.out]).toEqual(["got résumé false 1.5\n", "got résumé true 1.5\ndone\n"]);
  expect([actsOf(second.turns, "write").at(-1).line, second.end.wait.line]).toEqual([10, 7]);
  expect(machine.server.ledger().done).toBe(1);
  expect((await callPrograms(page, "replay", second.start, second.wakes)).turns).toEqual(second.turns);
});

test("a publish just before process.exit is lost, and a full buffer drains", async ({ machine }) => {
  await machine.run("javascript", `${CONNECT}channel.sendToQueue("jobs", Buffer.from("x"));\nprocess.exit(0);`);
  const { out, end } = await machine.run("javascript", `${CONNECT}console.log((await channel.checkQueue("jobs")).messageCount);
channel.sendToQueue("jobs", Buffer.alloc(300_000, "é"));
console.log((await channel.get("jobs", { noAck: true })).content.toString().length);
while (channel.publish("", "nowhere", Buffer.from("x")));
channel.once("drain", () => connection.close().then(() => console.log("drained")));`);
  expect([out, end]).toEqual(["0\n150000\ndrained\n", { exit: { code: 0 } }]);
});

test("the broker's refusals are amqplib's errors", async ({ machine }) => {
  const refused = await machine.run("javascript", `require("amqplib").connect("amqp://rabbit:5673").catch((error) => console.log(error.code));`);
  expect([refused.out, refused.end]).toEqual(["ECONNREFUSED\n", { exit: { code: 0 } }]);
  const missing = await machine.run("javascript", `${CONNECT}await channel.checkQueue("missing");`);
  expect(missing.end.exit).toMatchObject({ code: 1, error: { message: expect.stringContaining("404 (NOT-FOUND)"), line: 6 } });
  const text = await machine.run("javascript", `${CONNECT}channel.sendToQueue("jobs", "text");`);
  expect(text.end.exit.error).toEqual({ message: "TypeError: content is not a buffer", line: 6 });
});

const AS_IN_NODE = [
  `setTimeout(() => { console.log("timeout"); setImmediate(() => console.log("immediate")); setTimeout(() => console.log("later"), 50) }, 5);
   Promise.resolve().then(() => console.log("job")); process.nextTick(() => console.log("tick")); console.log(require.main === module)`,
  `let n = 0; const timer = setInterval(() => ++n === 3 && clearInterval(timer), 5); setInterval(() => {}, 5).unref();
   process.on("exit", (code) => console.log(n, code)); process.exitCode = 5`,
  `try { process.exit(3) } catch { console.log("caught") } finally { console.log("finally") }`,
  `process.on("uncaughtException", (error) => console.log(error.message)); process.on("unhandledRejection", (why) => console.log(why));
   setTimeout(() => { throw new Error("thrown") }, 20); Promise.reject(7)`,
  `const late = Promise.reject(new Error("x")); Promise.resolve().then(() => late.catch(() => console.log("handled")))`,
  `console.log("%d%% %j", 5, { a: 1 }, [new Map([[1, { b: { c: { d: 1 } } }]]), new Set("a"), 1n, null, Buffer.from("hé")], class A {});
   console.group("g"); console.log("a\\nb"); process.stdout.write("no newline")`,
  `const bytes = Buffer.from("héllo wörld"); console.log(bytes.slice(-6).toString(), bytes.toString("base64url", 1, 4), \`\${bytes}\`,
   JSON.stringify(bytes.subarray(0, 2)), Buffer.concat([bytes, bytes]).length, bytes.equals(Buffer.from(bytes)), bytes.toString("utf8", 3))`,
  `const { createHash, randomUUID } = require("node:crypto"); console.log(createHash("sha256").update("x").digest("hex"),
   /^[0-9a-f]{8}-[0-9a-f]{4}-4/.test(randomUUID()), crypto.randomUUID().length, structuredClone({ a: [1] }), require("path").basename("/a/b.js", ".js"))`,
  `import { once, EventEmitter } from "events"; import { promisify } from "util"; const emitter = new EventEmitter();
   promisify(setTimeout)(5).then(() => emitter.emit("go", 1)); console.log(await once(emitter, "go"), (await import("os")).EOL, typeof import.meta.url)`,
  `await new Promise(() => {})`,
  `try { require("left-pad") } catch (error) { console.log(error.code) }`,
  `function down() { down() } try { down() } catch (error) { console.log(error.name) }`,
];

test("programs print and exit as they do in Node", async ({ machine }, testInfo) => {
  for (const source of AS_IN_NODE) {
    const file = testInfo.outputPath(source.includes("await") ? "main.mjs" : "main.cjs");
    writeFileSync(file, source);
    const node = spawnSync(process.execPath, [file], { encoding: "utf8", env: {} });
    const { out, end } = await machine.run("javascript", source);
    expect.soft([out, end], source).toEqual([node.stdout, { exit: { code: node.status } }]);
  }
});

test("what is not caught ends the program, with its line", async ({ machine }) => {
  for (const [source, message] of [
    ["let a;\nlet b = (;", /^SyntaxError/],
    ["import fs from 'fs';\nlet b = (;", /^SyntaxError/],
    ["setTimeout(() => {\n  missing();\n}, 5)", /^ReferenceError: missing is not defined/],
    ["async function main() {\n  throw new RangeError('no');\n}\nmain()", /^RangeError: no$/],
    ["await 1;\nthrow new Error('late')", /^Error: late$/],
  ]) {
    const { end, err } = await machine.run("javascript", source);
    expect.soft(end, source).toEqual({ exit: { code: 1, error: { message: expect.stringMatching(message), line: 2 } } });
    expect.soft(err, source).toContain("main.js:2");
  }
});

test.describe("in another time zone", () => {
  test.use({ timezoneId: "Asia/Tokyo" });

  test("time is simulated, and chance comes from the seed", async ({ machine }) => {
    const clock = await machine.run("javascript", "setTimeout(() => console.log(new Date(), new Date().getHours(), performance.now()), 2300)");
    expect(clock.out).toBe("2026-01-01T09:00:02.300Z 9 2300\n");
    const outs = [];
    for (const seed of [1, 1, 2]) outs.push((await machine.run("javascript", "console.log(Math.random(), crypto.randomUUID())", { seed })).out);
    expect(outs[1]).toBe(outs[0]);
    expect(outs[0].split(" ").filter((value) => outs[2].includes(value))).toEqual([]);
  });
});

test("files are reported before whatever follows them, and given back at the next start", async ({ machine }) => {
  const source = `const fs = require("fs");
fs.appendFileSync(__dirname + "/seen", "a");
console.log(fs.readFileSync("seen", "utf8"));
fs.promises.unlink("seen");`;
  const { turns } = await machine.run("javascript", source, { files: [{ path: "seen", bytes: Uint8Array.of(98) }] });
  expect(turns[0].acts).toEqual([
    { save: { path: "seen", bytes: Uint8Array.of(98, 97) } },
    { print: { stream: "out", text: "ba\n", line: 3 } },
    { save: { path: "seen", bytes: null } },
  ]);
});

test("what cannot work is named, at its line", async ({ machine }) => {
  for (const [source, detail] of [
    ["\nrequire('node:worker_threads')", "threads"],
    ["\nprocess.stdin.on('data', () => {})", "input"],
    ["import amqp from 'amqplib';\nimport express from 'express'", "package express"],
    ["\nrequire('child_process')", "processes"],
    ["\nrequire('amqplib').connect('amqps://localhost')", "tls"],
  ]) {
    expect.soft((await machine.run("javascript", source)).end, source).toEqual({ stopped: { why: "unsupported", detail, line: 2 } });
  }
});
