// This folder runs inside QuickJS, and gives a program the parts of Node that it and amqplib use.

/**
 * ../interpreter.js answers these. A line of 0 is none.
 * @type {{
 *   connect(host: string, port: number, line: number): number,
 *   write(socket: number, bytes: Uint8Array, line: number): void,
 *   read(socket: number): ArrayBuffer | "closed" | "refused" | undefined,
 *   close(socket: number, line: number): void,
 *   print(descriptor: 1 | 2, text: string, line: number): void,
 *   random(count: number): ArrayBuffer,
 *   exit(code: number, message: string | undefined, line: number): never,
 *   refuse(what: string, line: number): never,
 *   readFile(path: string): ArrayBuffer | undefined,
 *   writeFile(path: string, bytes: Uint8Array | undefined): void,
 * }}
 */
export const host = Reflect.get(globalThis, "warrenHost");
Reflect.deleteProperty(globalThis, "warrenHost");

/** `script` is the user's own file. `now` is the simulated clock, whatever the program does to `Date`. */
export const program = { script: "", startedAt: 0, now: Date.now };

/** @typedef {(error: Error, sites: NodeJS.CallSite[]) => any} Preparer */

/** V8's form, which names the error. @type {Preparer} */
function describeStack(error, sites) {
  const frames = sites.map((site) => {
    const place = site.getFileName() ? `${site.getFileName()}:${site.getLineNumber()}:${site.getColumnNumber()}` : "native";
    return site.getFunctionName() ? `\n    at ${site.getFunctionName()} (${place})` : `\n    at ${place}`;
  });
  const shown = frames.filter((frame) => !/node:internal|\bnative\b/.test(frame));
  return `${Error.prototype.toString.call(error)}${shown.join("")}`;
}

/** @type {Preparer} */
const findOwnLine = (_error, sites) => sites.find((site) => site.getFileName() === program.script)?.getLineNumber() ?? 0;

Error.stackTraceLimit = 20;
Error.prepareStackTrace = describeStack;

/** The innermost line of the user's file that is running, or 0. */
export function userLine() {
  const { prepareStackTrace } = Error;
  Error.prepareStackTrace = findOwnLine;
  const { stack } = new Error();
  Error.prepareStackTrace = prepareStackTrace;
  return Number(stack) || 0;
}

/** The line that last sent each AMQP method, by its class and method ids. @type {Map<number, number>} */
export const senders = new Map();

/** The innermost line of the user's file at which an error was made, or else the one that the broker refused, or 0. @param {any} error */
export function lineOf(error) {
  const [, after] = String(error?.stack).split(`${program.script}:`);
  return parseInt(after) || senders.get(error?.classId * 256 + error?.methodId) || 0;
}

/** @param {string} what @returns {() => never} */
export const refusal = (what) =>
  function () {
    host.refuse(what, userLine());
  };
