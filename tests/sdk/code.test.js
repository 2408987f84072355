import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";

import js from "@eslint/js";
import { Linter } from "eslint";
import globals from "globals";

import { exportCode } from "../../dist/sdk/warren.js";

const hello = { warren: 1, queues: [{ name: "q" }], publishers: [{ name: "shop", routing_key: "q" }] };

test("exportCode gives each file's text by its name", async () => {
  const files = await exportCode(hello, "pika");
  assert.deepEqual(Object.keys(files), ["README.md", "run.sh", "requirements.txt", "topology.py", "publisher_shop.py"]);
  assert.match(files["publisher_shop.py"], /basic_publish/);
});

test("bad input names its field", async () => {
  for (const client of ["bunny", undefined, 7]) await assert.rejects(exportCode(hello, client), /client/);
  await assert.rejects(exportCode(hello, "bunny"), /pika.*php-amqplib.*amqplib/);
  await assert.rejects(exportCode(hello, "pika", { form: "tiny" }), /form.*short.*full/);
  const broken = { ...hello, consumers: [{ name: "c", ack: "soon" }] };
  await assert.rejects(exportCode(broken, "pika"), /consumers\[0\]\.ack/);
});

/** One client for each way to take one value from every list. */
const mixes = (prefix, choices) =>
  Object.entries(choices)
    .reduce((made, [key, values]) => made.flatMap((it) => values.map((value) => ({ ...it, [key]: value }))), [{}])
    .map((settings, index) => ({ name: prefix + index, ...settings }));

const everyBranch = {
  warren: 1,
  queues: [{ name: "q" }, { name: "r", arguments: { "x-max-length": 1 } }],
  publishers: [
    ...mixes("p", {
      routing_key: ["q"],
      confirms: ["off", "each", "batch", "async"],
      mandatory: [false, true],
      retry: [false, true],
      outbox: [false, true],
      count: [undefined, 1, 9],
      properties: [{}, { reply_to: "amq.rabbitmq.reply-to", correlation_id: "{{a|b}}", headers: { a: 0.5 } }],
    }),
    ...mixes("b", { confirms: ["off", "each", "batch", "async"], count: [9], burst: [2], start_ms: [5], window: [4, 100] }),
    ...mixes("t", { body: ["{{n}}"], routing_key: ["{{q|r}}"], count: [undefined, 1], confirms: ["each"], retry: [true] }),
  ],
  consumers: [
    ...mixes("a", {
      ack: ["auto", "before-work", "after-work", "never"],
      on_failure: ["requeue", "reject", "crash", "forget"],
      queues: [[], ["q", "r"]],
      forward: [undefined, { routing_key: "r", confirms: true }],
    }),
    ...mixes("w", {
      queues: [["q"]],
      idempotent: [false, true],
      fail_first_attempts: [0, 1],
      work_max_ms: [undefined, 90_000],
      forward: [undefined, { routing_key: "r" }, { routing_key: "r", body: "b" }, { routing_key: "r", confirms: true }],
      reply: [undefined, "ok"],
      fail_during: [undefined, { from_ms: 1, until_ms: 2 }],
    }),
    ...mixes("r", {
      queues: [["q"]],
      ack: ["auto", "before-work", "after-work", "never"],
      fail_matching: ["x"],
      on_failure: ["retry"],
      retry_routes: [[], [{ routing_key: "r" }, { exchange: "amq.topic", routing_key: "later" }]],
      forward: [undefined, { routing_key: "r", confirms: true }],
    }),
    { name: "rest", queues: ["q"], fail_percent: 5, fail_matching: "x", work_per_dot_ms: 5, priority: 1 },
  ],
};

/** In full, and in short form. */
async function programs(client, extension) {
  const full = Object.entries(await exportCode(everyBranch, client)).filter(([name]) => name.endsWith(extension));
  const short = Object.entries(await exportCode(everyBranch, client, { form: "short" }));
  const clients = everyBranch.publishers.length + everyBranch.consumers.length;
  assert.deepEqual([full.length, short.length], [clients + 1, clients]);
  return [...full, ...short.map(([name, text]) => [`short-${name}`, text])];
}

function runBeside(files, command, ...parameters) {
  const folder = mkdtempSync(join(tmpdir(), "warren-code-"));
  try {
    for (const [name, text] of files) writeFileSync(join(folder, name), text);
    return execFileSync(command, parameters, { cwd: folder, encoding: "utf8" });
  } finally {
    rmSync(folder, { recursive: true });
  }
}

test("every mix of settings gives JavaScript with nothing undefined or unused", async () => {
  const linter = new Linter();
  // The stand-in for the user's work takes a body that it may not read.
  const rules = { "no-unused-vars": ["error", { argsIgnorePattern: "^(queue|messageId|body)$" }] };
  const config = [js.configs.recommended, { languageOptions: { globals: globals.node }, rules }];
  for (const [name, text] of await programs("amqplib", ".js")) {
    if (!text.includes("has no queue")) assert.deepEqual(linter.verify(text, config), [], name + text);
  }
});

test("every mix of settings gives Python with nothing undefined or unused", async () => {
  const check = ["check", "--isolated", "--no-cache", "--exit-zero", "--preview", "--select", "F,E1,E2,E3,W"];
  assert.match(runBeside(await programs("pika", ".py"), "ruff", ...check), /^All checks passed/);
});

test("every mix of settings gives PHP that parses, and uses just what it declares", async () => {
  const files = await programs("php-amqplib", ".php");
  runBeside(files, "php", "-r", "foreach (glob('*.php') as $file) token_get_all(file_get_contents($file), TOKEN_PARSE);");
  for (const [name, text] of files) {
    const code = text.replace(/\/\/ .*|\/\*.*?\*\/|^use .*|^const .*/gm, "");
    const names = (source, pattern) => new Set([...source.matchAll(pattern)].map((match) => match[1]));
    assert.deepEqual(names(code, /\b(AMQP[A-Z]\w+)/g), names(text, /^use .*\\(\w+);/gm), name);
    assert.deepEqual(names(code, /\b(COUNT|BURST|WINDOW|(GAP|BATCH|MAX|RETRY|SPENT)_\w+)/g), names(text, /^const (\w+)/gm), name);
    assert.deepEqual(names(code, /\$this->(\w+)/g), names(code, /private (?:function |(?:\w+ )+\$)(\w+)/g), name);
  }
});
