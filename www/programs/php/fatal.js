// What a fatal error means. PHP logs one before it runs any shutdown function, and even when it is out of memory.

/** @import { Why } from "../types.js" */
/** @typedef {{message: string, line?: number, stop?: [Why, string?]}} Fatal */

const LOGGED = /^PHP (?:Fatal|Parse) error: +(.*) in (\/[^\n]*) on line (\d+)\n?$/s;

/** What a program asks for, and the detail of `unsupported` that names it. @type {[RegExp, string][]} */
const LACKING = [
  [/^Uncaught Error: Call to undefined function (?:\S*\\)?readline\b/, "input"],
  [/^Uncaught Error: Call to undefined function (?:\S*\\)?pcntl_fork\b/, "processes"],
  [/^Uncaught Error: Call to undefined function (?:\S*\\)?(pcntl|posix|mysqli|pg|gmp|apcu|sodium|yaml|msgpack|igbinary|uuid)_/, "package $1"],
  [/^Uncaught Error: Call to undefined function (?:\S*\\)?socket_/, "package sockets"],
  [/^Uncaught Error: Undefined constant "(?:\S*\\)?SIG_?[A-Z]+\d?"|^Uncaught \S+: Signal-based heartbeat sender/, "package pcntl"],
  [/^Uncaught Error: Class "(?:Thread|Threaded|parallel\\\w+)" not found/, "threads"],
  [/^Uncaught Error: Class "AMQP(?:Connection|Exchange|Queue)" not found/, "package ext-amqp"],
  [/^Uncaught Error: Class "(Redis|Memcached|mysqli)" not found/, "package $1"],
  [/^Uncaught PDOException: could not find driver/, "package pdo_mysql or pdo_pgsql"],
];
const MISSING_CLASS = /^(?:Uncaught Error: )?(?:Class|Interface|Trait) "(\w+)\\(\S+)" not found/;

/** A class in the library's namespace or the program's own is only misspelt. @param {string} message @param {string} source */
function lacking(message, source) {
  for (const [pattern, detail] of LACKING) {
    const found = pattern.exec(message);
    if (found) return detail.replace("$1", found[1]);
  }
  const [, vendor, rest] = MISSING_CLASS.exec(message) ?? [];
  if (!vendor || new RegExp(`\\bnamespace\\s+${vendor}\\b`, "i").test(`${source} namespace PhpAmqpLib`)) return undefined;
  return `package ${[vendor, ...rest.split("\\").slice(0, -1)].slice(0, 3).join("\\")}`;
}

/**
 * @param {string} logged A piece of the standard error stream.
 * @param {{path: string, source: string}} script
 * @returns {Fatal | undefined}
 */
export function fatalError(logged, { path, source }) {
  const [, whole, file, place] = LOGGED.exec(logged) ?? [];
  if (!whole) return undefined;
  // Of a chain of exceptions, PHP gives the cause first and the one that was not caught last.
  const last = whole.replace(/^Uncaught .*\n\nNext /s, "Uncaught ");
  const [described, trace = ""] = last.split("\nStack trace:\n");
  const message = trace ? described.replace(/(, called in \S+ on line \d+ and defined)? in \/\S*:\d+$/, "") : described;
  const line = parseInt(file === path ? place : trace.split(` ${path}(`)[1]) || undefined;
  if (/^(Allowed memory size|Out of memory)/.test(message)) return { message, line, stop: ["memory"] };
  const detail = lacking(message, source);
  return { message, line, stop: detail ? ["unsupported", detail] : undefined };
}
