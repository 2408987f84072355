#!/usr/bin/env node
// The `warren` command.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { parseArgs } from "node:util";

import { serve as serveFiles } from "./server.js";

const dist = process.env.WARREN_DIST ?? fileURLToPath(new URL("../dist", import.meta.url));

const DEFAULT_PORT = 8080;
const BAD_INPUT = 2;
const USAGE = `Usage:
  warren [--port N]     Serves the playground on 127.0.0.1, at N, or else at ${DEFAULT_PORT} or any free port.
  warren serve [FILE]   Runs a broker for real AMQP clients, with a live board. FILE is a scenario or definitions.
    --amqp-port N       The default is 5672; 0 picks a free one.
    --port N            The board's port, chosen as above.
    --user NAME --password TEXT   The only user. Both default to guest.
    --vhost NAME        A further virtual host. It may be given more than once.
    --memory-mb N       Publishers are blocked above this. The default is 512.
    --rabbitmq V        Whose rules are followed: 4.2 or 4.3. Left out, the file's, or with no file 4.3.
  warren check FILE     Searches a scenario for a run that loses a job, does one twice, or never finishes it.
    --faults A,B        The kinds of fault that may happen, or none.
    --jobs N --max-faults N --max-states N   The other bounds.
    --order             Also asks whether a job can be done out of order.
    --allow A,B         Findings that do not affect the exit code: loss, duplicate, livelock, unfinished, out-of-order.
    --cures             Also looks for settings that remove each finding.
  warren review FILE    Says what is risky in definitions or a scenario.
    --fail-on SEVERITY  The mildest that exits with 1: refusal, loss, risk, or notice (the default).
  Both take --json, --vhost NAME, and --site URL for the playground that links point to.
  They exit with 0 if clean, 1 for findings, 2 for bad input, and 3 if they could not tell.`;

/**
 * @param {string} option
 * @param {string | undefined} text
 */
function wholeNumber(option, text, most = 65535) {
  if (text === undefined) return undefined;
  if (!/^\d+$/.test(text) || Number(text) > most) throw new Error(`${option} must be a whole number up to ${most}, not "${text}".`);
  return Number(text);
}

/**
 * Starts something at the port that was asked for, or else at the default one or any that is free.
 * @template T
 * @param {string | undefined} asked
 * @param {(port: number) => Promise<T>} start
 */
function atWebPort(asked, start) {
  const port = wholeNumber("--port", asked);
  if (port !== undefined) return start(port);
  return start(DEFAULT_PORT).catch((error) => (error.port === DEFAULT_PORT ? start(0) : Promise.reject(error)));
}

/**
 * PowerShell saves UTF-16, and marks it.
 * @param {string} path
 */
function readText(path) {
  const bytes = readFileSync(path);
  return new TextDecoder(bytes[0] === 0xff ? "utf-16le" : bytes[0] === 0xfe ? "utf-16be" : "utf-8").decode(bytes);
}

/** @param {string[]} args */
async function playground(args) {
  const { values } = parseArgs({ args, options: { port: { type: "string" } } });
  const site = await atWebPort(values.port ?? process.env.PORT, (port) => serveFiles(dist, { port }));
  console.log(`Warren is at ${site.url}`);
}

/** @param {string[]} args */
async function serve(args) {
  const text = /** @type {const} */ ({ type: "string" });
  const { values, positionals: [file, surplus] } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      ...{ "amqp-port": text, port: text, user: text, password: text, "memory-mb": text, rabbitmq: text },
      vhost: { type: "string", multiple: true },
    },
  });
  if (surplus) throw new Error(`serve takes one file, and "${surplus}" is a second.`);
  const port = wholeNumber("--amqp-port", values["amqp-port"]) ?? 5672;
  const { user, password, rabbitmq, vhost: vhosts } = values;
  const options = { port, user, password, rabbitmq, vhosts, memory_mb: wholeNumber("--memory-mb", values["memory-mb"]) };
  const fileText = file && readText(file);
  const node = await import(pathToFileURL(join(dist, "sdk/node.js")).href);
  const start = (/** @type {number} */ board_port) => node.serve({ ...options, text: fileText, board_port, onReport: console.log });
  const server = await atWebPort(values.port, start).catch((error) => {
    if (!error.port) throw error;
    const option = error.port === port ? "--amqp-port" : "--port";
    throw new Error(`${error.message} ${port === 5672 && error.port === port ? "Is RabbitMQ running? Stop it, or choose" : "Choose"} another with ${option}.`);
  });
  console.log(`AMQP   ${server.url}\nBoard  ${server.board_url}`);
  console.log("Nothing is kept on disk: every queue and message is gone when this stops. Ctrl+C stops it.");
}

const TEXT = /** @type {const} */ ({ type: "string" });
const FLAG = /** @type {const} */ ({ type: "boolean", default: false });
const LIST = /** @type {const} */ ({ type: "string", multiple: true });
const FILE_OPTIONS = { json: FLAG, vhost: TEXT, site: TEXT };

/** @param {string[] | undefined} given */
const items = (given) => given?.flatMap((list) => list.split(",")).map((item) => item.trim()).filter((item) => item !== "none");

/**
 * @param {object} command
 * @param {string[]} files
 * @param {{ json: boolean, vhost?: string, site?: string }} options
 */
async function report(command, files, { json, vhost, site = `http://127.0.0.1:${DEFAULT_PORT}/` }) {
  if (files.length !== 1) throw new Error(`Give one file, not ${files.length}. See "warren --help".`);
  if (!URL.canParse(site)) throw new Error(`--site must be a whole address such as https://example.org/warren/, not "${site}".`);
  const { runCommand } = await import(pathToFileURL(join(dist, "sdk/node.js")).href);
  try {
    const { text, exit_code } = runCommand({ command, text: readText(files[0]), vhost, site: new URL(site).href, json });
    console.log(text);
    process.exitCode = exit_code;
  } catch (error) {
    const { message } = /** @type {Error} */ (error);
    // The wasm names a bad option by its place in the invocation.
    const [place, option] = message.match(/^command\.[\w.]*?(\w+)(?:\[\d+\])?(?=: )/) ?? [];
    throw new Error(place ? message.replace(place, `--${option.replaceAll("_", "-")}`) : `${files[0]}: ${message}`, { cause: error });
  }
}

/** @param {string[]} args */
function check(args) {
  const options = { ...FILE_OPTIONS, faults: LIST, jobs: TEXT, "max-faults": TEXT, "max-states": TEXT, order: FLAG, allow: LIST, cures: FLAG };
  const { values, positionals } = parseArgs({ args, allowPositionals: true, options });
  /** @param {"jobs" | "max-faults" | "max-states"} name */
  const number = (name) => wholeNumber(`--${name}`, values[name], 2 ** 32 - 1);
  const bounds = { faults: items(values.faults), jobs: number("jobs"), max_faults: number("max-faults"), max_states: number("max-states"), order: values.order };
  return report({ check: { bounds, options: { cures: values.cures, allow: items(values.allow) ?? [] } } }, positionals, values);
}

/** @param {string[]} args */
function review(args) {
  const { values, positionals } = parseArgs({ args, allowPositionals: true, options: { ...FILE_OPTIONS, "fail-on": TEXT } });
  return report({ review: { fail_on: values["fail-on"] ?? "notice" } }, positionals, values);
}

async function main() {
  const args = process.argv.slice(2);
  if (args.includes("--help") || args[0] === "help") return console.log(USAGE);
  const command = new Map([["serve", serve], ["check", check], ["review", review]]).get(args[0]);
  await (command ? command(args.slice(1)) : playground(args));
}

await main().catch((error) => {
  const message = error.code === "EADDRINUSE" ? `Port ${error.port} is in use. Choose another with --port.` : error.message;
  console.error(`warren: ${message}${error.code?.startsWith("ERR_PARSE_ARGS") ? `\n${USAGE}` : ""}`);
  process.exitCode = BAD_INPUT;
});
