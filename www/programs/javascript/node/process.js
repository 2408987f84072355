// `process` and `console`, and the ways in which a process ends.
import EventEmitter from "events";

import { Buffer } from "./buffer.js";
import { WORKING_DIRECTORY } from "./files.js";
import { host, lineOf, program, userLine } from "./host.js";
import { nextTick } from "./timers.js";
import { format, inspect } from "./util.js";

const elapsedMs = () => program.now() - program.startedAt;

/** @param {1 | 2} fd */
function output(fd) {
  /** @param {string | Uint8Array} data @param {unknown[]} rest */
  function write(data, ...rest) {
    host.print(fd, typeof data === "string" ? data : Buffer.from(data).toString(), userLine());
    const done = rest.at(-1);
    if (typeof done === "function") nextTick(() => done());
    return true;
  }
  return Object.assign(new EventEmitter(), { fd, isTTY: false, write });
}

const hrtime = ([seconds, nanoseconds] = [0, 0]) => {
  const since = elapsedMs() * 1e6 - seconds * 1e9 - nanoseconds;
  return [Math.floor(since / 1e9), since % 1e9];
};

export const process = Object.assign(new EventEmitter(), {
  argv: ["/bin/node"],
  env: {},
  /** @type {number | undefined} */
  exitCode: undefined,
  pid: 1,
  platform: "linux",
  version: "v22.0.0",
  versions: { node: "22.0.0" },
  stdout: output(1),
  stderr: output(2),
  nextTick,
  cwd: () => WORKING_DIRECTORY,
  uptime: () => elapsedMs() / 1000,
  hrtime: Object.assign(hrtime, { bigint: () => BigInt(elapsedMs()) * 1_000_000n }),
  /** @param {unknown} warning */
  emitWarning: (warning) => console.error(`Warning: ${warning}`),
  /** @param {number} [code] */
  exit: (code) => exit(code),
});
Object.defineProperty(process, "stdin", { get: () => host.refuse("input", userLine()) });

let isExiting = false;

/** @param {number} [code] @param {string} [message] @returns {never} */
export function exit(code, message, line = 0) {
  process.exitCode = code ?? process.exitCode;
  if (!isExiting) {
    isExiting = true;
    process.emit("exit", process.exitCode ?? 0);
  }
  host.exit(Number(process.exitCode ?? 0), message, line);
}

/** Ends the process, unless it listens for what nothing else caught. @param {any} error */
export function uncaught(error, origin = "uncaughtException") {
  try {
    if (process.emit("uncaughtException", error, origin)) return;
  } catch (second) {
    error = second;
  }
  const line = lineOf(error);
  if (error?.unsupported) host.refuse(error.unsupported, line);
  host.print(2, `${error instanceof Error ? "" : "Uncaught "}${inspect(error)}\n`, line);
  exit(1, error instanceof Error ? Error.prototype.toString.call(error) : `Uncaught ${inspect(error)}`, line);
}

let indent = "";
/** @type {Map<string, number>} */
const counts = new Map();
/** @type {Map<string, number>} */
const stopwatches = new Map();

/** @param {1 | 2} fd */
const printer = (fd) => (/** @type {unknown[]} */ ...args) => {
  const text = format(...args);
  host.print(fd, `${indent ? text.replace(/^/gm, indent) : text}\n`, userLine());
};
const [log, error] = [printer(1), printer(2)];

export const console = {
  log,
  info: log,
  debug: log,
  table: log,
  error,
  warn: error,
  /** @param {unknown} value @param {object} [options] */
  dir: (value, options) => log(inspect(value, options)),
  /** @param {unknown[]} args */
  trace: (...args) => error(new Error(format(...args)).stack?.replace("Error", "Trace")),
  /** @param {unknown} holds @param {unknown[]} args */
  assert: (holds, ...args) => void (holds || error(args.length > 0 ? `Assertion failed: ${format(...args)}` : "Assertion failed")),
  count: (label = "default") => log(`${label}: ${counts.set(label, (counts.get(label) ?? 0) + 1).get(label)}`),
  time: (label = "default") => void stopwatches.set(label, elapsedMs()),
  timeEnd: (label = "default") => log(`${label}: ${elapsedMs() - (stopwatches.get(label) ?? 0)}ms`),
  /** @param {unknown[]} args */
  group(...args) {
    if (args.length > 0) log(...args);
    indent += "  ";
  },
  groupEnd: () => void (indent = indent.slice(2)),
};

export const performance = { now: elapsedMs };
