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
    --rabbitmq 4.2      The version whose rules are followed.`;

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

async function main() {
  const args = process.argv.slice(2);
  if (args.includes("--help") || args[0] === "help") return console.log(USAGE);
  const command = new Map([["serve", serve]]).get(args[0]);
  await (command ? command(args.slice(1)) : playground(args));
}

await main().catch((error) => {
  const message = error.code === "EADDRINUSE" ? `Port ${error.port} is in use. Choose another with --port.` : error.message;
  console.error(`warren: ${message}${error.code?.startsWith("ERR_PARSE_ARGS") ? `\n${USAGE}` : ""}`);
  process.exitCode = BAD_INPUT;
});
