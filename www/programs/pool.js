// One language's workers. Each runs one process at a time, and is then reset for the next.

/** @import { Answer, Language, Start, Then, Turn, Wake } from "./types.js" */
/** @import { Sandbox } from "./sandbox.js" */

/** Idle workers but one are ended after this long without a start. */
const IDLE_MS = 30_000;

/** @param {Extract<Then, {stopped: unknown}>["stopped"]} stopped @returns {Turn} */
export const stoppedTurn = (stopped) => ({ acts: [], then: { stopped } });

export class Runner {
  #worker;
  #watchdog;
  #onChange;
  /** Each order that has not been answered in full. @type {{count: number, turns: Turn[], resolve: (turns: Turn[]) => void}[]} */
  #orders = [];
  /** @type {"booting" | "idle" | "taken" | "resetting" | "ended"} */
  state = "booting";
  /** Why it could not boot. @type {string | undefined} */
  failure;

  /** @param {Sandbox} sandbox @param {Language} language @param {() => void} onChange */
  constructor(sandbox, language, onChange) {
    this.#worker = sandbox.spawn(language, (answer) => this.#hear(answer));
    this.#watchdog = sandbox.watchdog;
    this.#onChange = onChange;
  }

  /**
   * Gives a turn for each step, up to the one that ends the process.
   * @param {(Start | Wake)[]} steps
   * @returns {Promise<Turn[]>}
   */
  run(steps) {
    if (this.state !== "taken") return Promise.resolve([stoppedTurn({ why: "unavailable", detail: this.failure })]);
    if (this.#orders.length === 0) this.#watchdog.watch(this.#onBusy);
    this.#worker.send(steps);
    return new Promise((resolve) => this.#orders.push({ count: steps.length, turns: [], resolve }));
  }

  /** None of the program's code runs after this. */
  kill() {
    if (this.state !== "taken") return;
    // A turn can be cut short only by ending its worker.
    if (this.#orders.length > 0) this.#finish(stoppedTurn({ why: "unavailable", detail: "the process has ended" }));
    else this.#reset();
  }

  end() {
    this.#worker.end();
    this.#become("ended");
  }

  #onBusy = () => this.#finish(stoppedTurn({ why: "busy" }));

  /** @param {Answer} answer */
  #hear(answer) {
    if (answer === "spent") this.end();
    else if (answer === "ready") {
      if (this.state === "booting" || this.state === "resetting") this.#become("idle");
    } else if ("failure" in answer) {
      this.failure = String(answer.failure);
      this.#finish(stoppedTurn({ why: "unavailable", detail: this.failure }));
    } else if (this.#orders.length > 0) {
      if ("wait" in answer.turn.then) this.#goOn(answer.turn);
      else this.#finish(answer.turn);
    }
  }

  /** @param {Turn} turn */
  #goOn(turn) {
    const [{ count, turns, resolve }] = this.#orders;
    if (turns.push(turn) === count && this.#orders.shift()) resolve(turns);
    if (this.#orders.length > 0) this.#watchdog.watch(this.#onBusy);
    else this.#watchdog.forget(this.#onBusy);
  }

  /** @param {Turn} turn The process's last. */
  #finish(turn) {
    const orders = this.#orders.splice(0);
    orders.forEach(({ turns, resolve }, index) => resolve([...turns, index === 0 ? turn : { ...turn, acts: [] }]));
    if ("exit" in turn.then && orders.length === 1) this.#reset();
    else this.end();
  }

  #reset() {
    this.#watchdog.watch(this.#onBusy);
    this.#worker.send("reset");
    this.#become("resetting");
  }

  /** @param {Runner["state"]} state */
  #become(state) {
    if (state !== "resetting") this.#watchdog.forget(this.#onBusy);
    this.state = state;
    this.#onChange();
  }
}

export class Pool {
  #sandbox;
  #language;
  /** @type {Runner[]} */
  #runners = [];
  /** @type {{resolve: (runner: Runner) => void, reject: (error: Error) => void}[]} */
  #waiting = [];
  /** @type {number | undefined} */
  #trimming;

  /** @param {Sandbox} sandbox @param {Language} language */
  constructor(sandbox, language) {
    this.#sandbox = sandbox;
    this.#language = language;
  }

  /** @returns {Promise<Runner>} */
  take() {
    clearTimeout(this.#trimming);
    this.#trimming = window.setTimeout(() => this.#trim(), IDLE_MS);
    return new Promise((resolve, reject) => {
      this.#waiting.push({ resolve, reject });
      this.#share();
    });
  }

  /** Hands out idle workers, and keeps one more on its way than is waited for, so that a start seldom waits for a boot. */
  #share() {
    for (const runner of this.#runners) {
      if (runner.state !== "idle" || this.#waiting.length === 0) continue;
      runner.state = "taken";
      this.#waiting.shift()?.resolve(runner);
    }
    this.#runners = this.#runners.filter(({ state }) => state !== "ended");
    const free = this.#runners.filter(({ state }) => state !== "taken");
    // They boot one at a time, since the first leaves an image that the others start from.
    if (free.length <= this.#waiting.length && !free.some(({ state }) => state === "booting")) this.#spawn();
  }

  #spawn() {
    let hasBooted = false;
    const runner = new Runner(this.#sandbox, this.#language, () => {
      hasBooted ||= runner.state === "idle";
      if (hasBooted) this.#share();
      else for (const { reject } of this.#waiting.splice(0)) reject(new Error(runner.failure));
    });
    this.#runners.push(runner);
  }

  #trim() {
    for (const runner of this.#runners.filter(({ state }) => state === "idle").slice(1)) runner.end();
  }
}
