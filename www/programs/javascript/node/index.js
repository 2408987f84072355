// Node's event loop, in the pieces between which ../interpreter.js runs promise jobs.
import { WORKING_DIRECTORY } from "./files.js";
import { host, lineOf, program, userLine } from "./host.js";
import { moduleSource, requireModule } from "./modules.js";
import { sockets } from "./net.js";
import { exit, process, uncaught } from "./process.js";
import { immediates, ticks, timeouts } from "./timers.js";

/** Node's exit code for a top-level await that nothing will ever settle. */
const UNSETTLED = 13;
/** Immediates that keep setting more of them are polling, and must let time pass. */
const MOST_ROUNDS_AT_ONCE = 1000;

/** Promises that have been rejected with no handler, and their reasons. @type {Map<unknown, unknown>} */
const rejections = new Map();
let isModulePending = false;

/** @param {() => unknown} task */
function guarded(task) {
  try {
    task();
  } catch (error) {
    uncaught(error);
  }
}

function runTicks() {
  while (ticks.length > 0) ticks.splice(0).forEach(guarded);
}

/** @returns {true | undefined} Whether anything ran, which may have left promise jobs. */
function afterJobs() {
  if (ticks.length > 0) {
    runTicks();
    return true;
  }
  for (const [promise, reason] of rejections) {
    rejections.delete(promise);
    guarded(() => process.emit("unhandledRejection", reason, promise) || uncaught(reason, "unhandledRejection"));
    return true;
  }
}

/** @param {{isReferenced: boolean}} handle */
const isReferenced = (handle) => handle.isReferenced;

const isAlive = () => sockets.some(isReferenced) || timeouts.some(isReferenced) || [...immediates].some(isReferenced);

function plannedWait(isPolling = false) {
  const line =
    timeouts.findLast((timer) => timer.isReferenced && timer.line)?.line ??
    sockets.find(({ lines }) => lines.asking)?.lines.asking ??
    sockets.find(({ lines }) => lines.consuming)?.lines.consuming;
  return JSON.stringify({ sockets: sockets.map(({ id }) => id), until: isPolling ? 0 : timeouts.at(-1)?.due, line });
}

/** Yields nothing after each callback, and what to wait for when nothing is left to do now. */
function* loop() {
  for (let rounds = 1; ; rounds++) {
    while ((timeouts.at(-1)?.due ?? Infinity) <= program.now()) yield guarded(() => timeouts.at(-1)?.fire());
    for (const socket of sockets.slice()) {
      for (let hasMore = true; hasMore && !socket.destroyed; ) {
        guarded(() => (hasMore = socket.receive()));
        if (hasMore) yield;
      }
    }
    for (const immediate of [...immediates]) {
      if (immediates.delete(immediate)) yield guarded(() => immediate.callback(...immediate.args));
    }
    if (!isAlive()) yield guarded(() => process.emit("beforeExit", process.exitCode ?? 0));
    if (!isAlive()) guarded(() => exit(isModulePending ? UNSETTLED : undefined));
    if (immediates.size > 0 && rounds < MOST_ROUNDS_AT_ONCE) continue;
    rounds = 0;
    yield plannedWait(immediates.size > 0);
  }
}

const tasks = loop();

Reflect.set(globalThis, "warrenNode", {
  /** @param {string} json */
  begin(json) {
    const { script, args } = JSON.parse(json);
    Object.assign(program, { script, startedAt: program.now() });
    process.argv.push(script, ...args);
    // A module can use it too, so that `require` and a top-level await go together.
    Reflect.set(globalThis, "require", requireModule);
  },
  /** @param {Function} wrapper */
  runCommonJs(wrapper) {
    const module = { exports: {}, filename: program.script };
    const require = Object.assign(requireModule, { main: module });
    guarded(() => wrapper.call(module.exports, module.exports, require, module, program.script, WORKING_DIRECTORY));
    runTicks();
  },
  /** @param {Promise<unknown>} evaluated */
  awaitModule(evaluated) {
    isModulePending = true;
    evaluated.catch(uncaught).then(() => (isModulePending = false));
  },
  /** @param {any} asScript @param {any} asModule @param {string} source */
  failToLoad(asScript, asModule, source) {
    if (asModule.unsupported) {
      const names = (/** @type {string} */ line) => line.split(/["']/).includes(asModule.specifier);
      host.refuse(asModule.unsupported, source.split("\n").findIndex(names) + 1);
    }
    // The source is most likely of the kind as which it could be read further.
    uncaught(lineOf(asModule) > 0 && lineOf(asModule) < lineOf(asScript) ? asScript : asModule);
  },
  /** @param {unknown} promise @param {unknown} reason @param {boolean} isHandled */
  noteRejection(promise, reason, isHandled) {
    if (isHandled) rejections.delete(promise);
    else rejections.set(promise, reason);
  },
  runTask() {
    const { value } = tasks.next();
    // Ticks come before promise jobs.
    runTicks();
    return value;
  },
  moduleSource,
  afterJobs,
  userLine,
});
