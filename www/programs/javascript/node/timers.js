// Timers on the simulated clock, and the queues of the event loop.
import { program, userLine } from "./host.js";

/** @typedef {(...args: any[]) => void} Callback */

const LONGEST_MS = 2 ** 31 - 1;

/** @type {(() => void)[]} */
export const ticks = [];
/** @type {Set<Immediate>} */
export const immediates = new Set();
/** The last is due first. @type {Timeout[]} */
export const timeouts = [];
let made = 0;

/** @param {unknown} callback */
function requireFunction(callback) {
  if (typeof callback === "function") return;
  throw Object.assign(new TypeError('The "callback" argument must be of type function'), { code: "ERR_INVALID_ARG_TYPE" });
}

class Immediate {
  isReferenced = true;

  /** @param {Callback} callback @param {unknown[]} args */
  constructor(callback, args) {
    requireFunction(callback);
    this.callback = callback;
    this.args = args;
  }

  ref() {
    this.isReferenced = true;
    return this;
  }

  unref() {
    this.isReferenced = false;
    return this;
  }

  hasRef() {
    return this.isReferenced;
  }
}

class Timeout extends Immediate {
  id = ++made;
  line = userLine();
  due = 0;
  isCleared = false;

  /** @param {Callback} callback @param {unknown[]} args @param {unknown} ms @param {boolean} repeats */
  constructor(callback, args, ms, repeats) {
    super(callback, args);
    this.ms = Number(ms) >= 1 && Number(ms) <= LONGEST_MS ? Math.trunc(Number(ms)) : 1;
    this.repeats = repeats;
    this.refresh();
  }

  refresh() {
    if (this.due > 0) this.#unschedule();
    if (this.isCleared) return this;
    this.due = program.now() + this.ms;
    let [low, high] = [0, timeouts.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (timeouts[middle].due > this.due) low = middle + 1;
      else high = middle;
    }
    timeouts.splice(low, 0, this);
    return this;
  }

  close() {
    this.isCleared = true;
    this.#unschedule();
    return this;
  }

  fire() {
    if (this.repeats) this.refresh();
    else this.#unschedule();
    this.callback(...this.args);
  }

  [Symbol.toPrimitive]() {
    return this.id;
  }

  #unschedule() {
    const index = this.due > 0 ? timeouts.lastIndexOf(this) : -1;
    if (index >= 0) timeouts.splice(index, 1);
    this.due = 0;
  }
}

/** @param {Callback} callback @param {unknown[]} args */
export function nextTick(callback, ...args) {
  requireFunction(callback);
  ticks.push(() => callback(...args));
}

/** @param {unknown} timer */
function clear(timer) {
  if (timer instanceof Timeout) timer.close();
  else timeouts.find(({ id }) => id === Number(timer))?.close();
}

export const timers = {
  /** @param {Callback} callback @param {unknown} ms @param {unknown[]} args */
  setTimeout: (callback, ms, ...args) => new Timeout(callback, args, ms, false),
  /** @param {Callback} callback @param {unknown} ms @param {unknown[]} args */
  setInterval: (callback, ms, ...args) => new Timeout(callback, args, ms, true),
  /** @param {Callback} callback @param {unknown[]} args */
  setImmediate(callback, ...args) {
    const immediate = new Immediate(callback, args);
    immediates.add(immediate);
    return immediate;
  },
  clearTimeout: clear,
  clearInterval: clear,
  /** @param {Immediate} immediate */
  clearImmediate: (immediate) => void immediates.delete(immediate),
};

export const promisedTimers = {
  /** @param {number} ms @param {unknown} value */
  setTimeout: (ms, value) => new Promise((resolve) => timers.setTimeout(resolve, ms, value)),
  /** @param {unknown} value */
  setImmediate: (value) => new Promise((resolve) => timers.setImmediate(resolve, value)),
  /** @param {number} ms @param {unknown} value */
  async *setInterval(ms, value) {
    for (;;) yield promisedTimers.setTimeout(ms, value);
  },
};

for (const name of /** @type {const} */ (["setTimeout", "setImmediate"])) {
  Reflect.set(timers[name], Symbol.for("nodejs.util.promisify.custom"), promisedTimers[name]);
}
