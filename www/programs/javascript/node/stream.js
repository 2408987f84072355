// As much of `node:stream` as amqplib uses. As in Node, what a channel writes reaches the socket in a later turn of the
// event loop, so an ack just before `process.exit` is lost.
import EventEmitter from "events";

import { userLine } from "./host.js";
import { nextTick } from "./timers.js";

/** The line that caused each frame, which has left the stack by the time that the frame is sent. @type {WeakMap<object, number>} */
export const causes = new WeakMap();

export class Duplex extends EventEmitter {}

export class PassThrough extends Duplex {
  /** @type {object[]} */
  #chunks = [];
  #taken = 0;
  #room;
  #isAnnounced = false;
  #needsDrain = false;
  #isEnding = false;

  /** @param {{highWaterMark: number}} options */
  constructor({ highWaterMark }) {
    super();
    // Node buffers that many on each of its two sides.
    this.#room = 2 * highWaterMark;
  }

  /** @param {object} chunk */
  write(chunk) {
    causes.set(chunk, userLine());
    this.#chunks.push(chunk);
    this.#announce();
    this.#needsDrain ||= this.#chunks.length - this.#taken >= this.#room;
    return !this.#needsDrain;
  }

  read() {
    if (this.#taken < this.#chunks.length) return this.#chunks[this.#taken++];
    this.#chunks.length = this.#taken = 0;
    this.#isAnnounced = false;
    if (this.#needsDrain) nextTick(() => this.emit("drain"));
    if (this.#isEnding) nextTick(() => this.emit("end"));
    this.#needsDrain = this.#isEnding = false;
    return null;
  }

  end() {
    this.#isEnding = true;
    this.#announce();
  }

  #announce() {
    if (!this.#isAnnounced) nextTick(() => this.emit("readable"));
    this.#isAnnounced = true;
  }
}
