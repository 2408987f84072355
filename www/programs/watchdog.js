// Stops a turn that an interpreter cannot count, such as one long call into a library.
//
// A clock would make an honest program look busy on a slow or crowded machine, or after a laptop's sleep. So a late
// turn races a pacer, which is a worker that does fixed rounds of work beside it and is slowed down by the same things.

const TICK_MS = 500;
/** A turn loses when the pacer has done this many rounds. */
const ROUNDS = 120;
/** The pacer's own silence for this many ticks means that the sandbox has gone. */
const SILENT_TICKS = 60;

export class Watchdog {
  /** @type {Map<() => void, {ticks: number, rounds: number}>} */
  #turns = new Map();
  #startPacer;
  #onSilence;
  /** @type {MessagePort | undefined} */
  #pacer;
  #isTicking = false;
  /** For how long the pacer has been at its round, if it is at one. @type {number | undefined} */
  #roundTicks;

  /** @param {() => MessagePort} startPacer @param {() => void} onSilence */
  constructor(startPacer, onSilence) {
    this.#startPacer = startPacer;
    this.#onSilence = onSilence;
  }

  /** A turn has begun. @param {() => void} onBusy */
  watch(onBusy) {
    this.#turns.set(onBusy, { ticks: 0, rounds: 0 });
    if (!this.#isTicking) this.#scheduleTick();
  }

  /** @param {() => void} onBusy */
  forget(onBusy) {
    this.#turns.delete(onBusy);
  }

  #tick() {
    for (const turn of this.#turns.values()) turn.ticks++;
    if (this.#roundTicks === undefined) this.#pace();
    else if (++this.#roundTicks === SILENT_TICKS) this.#onSilence();
    this.#scheduleTick();
  }

  #scheduleTick() {
    this.#isTicking = this.#turns.size > 0;
    if (this.#isTicking) setTimeout(() => this.#tick(), TICK_MS);
  }

  #pace() {
    const late = [...this.#turns].filter(([, turn]) => turn.ticks > 1);
    this.#roundTicks = late.length > 0 ? 0 : undefined;
    if (late.length === 0) return;
    this.#pacer ??= this.#startPacer();
    this.#pacer.onmessage = () => {
      for (const [onBusy, turn] of late) if (++turn.rounds === ROUNDS && this.#turns.get(onBusy) === turn) onBusy();
      this.#pace();
    };
    this.#pacer.postMessage(null);
  }
}
