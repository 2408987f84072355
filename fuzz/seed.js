// Fills fuzz/corpus/ from the project's own samples. Run it from the project's root.
import { Buffer } from "node:buffer";
import { cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";

cpSync("tests/scenario/fixtures", "fuzz/corpus/scenario", { recursive: true });
cpSync("tests/scenario/fixtures", "fuzz/corpus/link", { recursive: true });
cpSync("tests/definitions/fixtures", "fuzz/corpus/definitions", { recursive: true });
cpSync("www/lessons", "fuzz/corpus/lesson", { recursive: true });

function write(target, name, value) {
  mkdirSync(`fuzz/corpus/${target}`, { recursive: true });
  writeFileSync(`fuzz/corpus/${target}/${name}`, Buffer.isBuffer(value) ? value : JSON.stringify(value));
}

for (const file of readdirSync("www/lessons").filter((name) => name !== "index.json")) {
  write("scenario", file, { warren: 1, ...JSON.parse(readFileSync(`www/lessons/${file}`, "utf8")).scenario });
}

for (const file of readdirSync("tests/conformance/cases")) {
  const lines = gunzipSync(readFileSync(`tests/conformance/cases/${file}`)).toString().trim().split("\n");
  const cases = [];
  for (const line of lines.map((text) => JSON.parse(text))) {
    if (line.case) cases.push([]);
    else cases.at(-1).push(line.do);
  }
  cases.slice(0, 8).forEach((operations, index) => write("operations", `${file}-${index}`, operations.slice(0, 80)));
}

const actions = [
  ["publish", "shop"], ["work", "biller"], ["ack", "biller"], ["nack", "biller"], ["reject", "biller"],
  ["ack-twice", "biller"], ["ack-on-another-channel", "biller"], ["crash", "biller"], ["restart", "biller"],
  ["purge", "parked"], ["get", "shipping"], ["replica-down", "billing"], ["replica-up", "billing"],
  ["consumer-hang", "listener"], ["consumer-disconnect", "biller"], ["work-fails", "biller"],
  ["publisher-crash", "shop"], ["publisher-disconnect", "shop"], ["broker-restart", ""], ["broker-crash", ""],
];
const deeds = [
  ...actions.map(([action, target]) => ({ act: { action, target, multiple: false } })),
  { edit: JSON.parse(readFileSync("tests/scenario/fixtures/every-field.json", "utf8")) },
  { step: { what: "commit", target: "shop", pick: 0 } },
];
deeds.forEach((_, first) => {
  const moves = [0, 1, 7].map((offset, index) => ({ at_ms: 150 + 20 * index, do: deeds[(first + offset) % deeds.length] }));
  write("run", `run-${first}`, { jobs: first % 5 ? null : 2, moves, until_ms: 2000 });
});

const raw = readFileSync("tests/amqp/cases.jsonl", "utf8").trim().split("\n").map((line) => JSON.parse(line));
for (const { case: name, steps } of raw) write("amqp", name, Buffer.from(steps.map((step) => step.send).join(""), "hex"));
