// Answers the calls of warren_host.py.

/** @import { Host } from "../worker/host.js" */

export const DESCRIPTOR = 9999;
const [START, CONNECT, WRITE, READ, IS_READABLE, CLOSE, PRINT, WAIT, STOP, EXIT] = Array(10).keys();
const [HAS_BYTES, IS_EMPTY, IS_CLOSED, IS_REFUSED] = Array(4).keys();
const HEADER_BYTES = 17;

const [encoder, decoder] = [new TextEncoder(), new TextDecoder()];

export class Calls {
  #host;
  #start;
  /** @type {Uint8Array} */
  #reply = new Uint8Array();
  /** @type {Parameters<Host["wait"]>[0]} */
  #wait = {};

  /** @param {Host} host @param {object} start What `warren_launch.run` needs. */
  constructor(host, start) {
    this.#host = host;
    this.#start = start;
  }

  /** @param {Uint8Array} request @returns {boolean} Whether the process goes on. */
  request(request) {
    const header = new DataView(request.buffer, request.byteOffset, HEADER_BYTES);
    const [call, subject, number] = [request[0], header.getInt32(1, true), header.getFloat64(5, true)];
    const line = header.getInt32(13, true) || undefined;
    const payload = request.subarray(HEADER_BYTES);
    const host = this.#host;
    switch (call) {
      case START:
        this.#reply = encoder.encode(JSON.stringify(this.#start));
        break;
      case CONNECT:
        this.#reply = encoder.encode(String(host.connect(decoder.decode(payload), number, line)));
        break;
      case WRITE:
        host.write(subject, payload, line);
        break;
      case READ:
        this.#reply = readReply(host.read(subject, number));
        break;
      case IS_READABLE:
        this.#reply = Uint8Array.of(Number(host.isReadable(subject)));
        break;
      case CLOSE:
        host.close(subject, line);
        break;
      case PRINT:
        host.print(subject === 2 ? "err" : "out", payload, line);
        break;
      case WAIT: {
        const sockets = payload.length > 0 ? decoder.decode(payload).split(",").map(Number) : [];
        this.#wait = { sockets, until: host.now() + Math.ceil(number), line };
        break;
      }
      case STOP: {
        const stop = JSON.parse(decoder.decode(payload));
        return host.stop(stop.why, stop.detail ?? undefined, stop.line ?? line);
      }
      case EXIT: {
        const error = JSON.parse(decoder.decode(payload));
        host.exit(error ? { code: subject, error: { message: error.message, line: error.line ?? undefined } } : { code: subject });
        return false;
      }
    }
    return true;
  }

  /** @param {Uint8Array} into @returns {number} How much of the reply was put there. */
  reply(into) {
    const part = this.#reply.subarray(0, into.length);
    into.set(part);
    this.#reply = this.#reply.subarray(part.length);
    return part.length;
  }

  wait() {
    return this.#host.wait(this.#wait);
  }
}

/** @param {ReturnType<Host["read"]>} read */
function readReply(read) {
  if (!(read instanceof Uint8Array)) return Uint8Array.of(read === "closed" ? IS_CLOSED : read === "refused" ? IS_REFUSED : IS_EMPTY);
  const reply = new Uint8Array(1 + read.length);
  reply[0] = HAS_BYTES;
  reply.set(read, 1);
  return reply;
}
