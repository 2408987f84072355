// Random values from the process's seed, and the usual hashes.
import { md5, sha1 } from "@noble/hashes/legacy.js";
import { sha256 } from "@noble/hashes/sha2.js";

import { Buffer } from "./buffer.js";
import { host } from "./host.js";

const POOL_BYTES = 1024;
const HASHES = { md5, sha1, sha256 };

let pool = new Uint32Array();
let used = 0;

function randomWord() {
  if (used === pool.length) [pool, used] = [new Uint32Array(host.random(POOL_BYTES)), 0];
  return pool[used++];
}

export const random = () => ((randomWord() >>> 5) * 2 ** 26 + (randomWord() >>> 6)) / 2 ** 53;

/** @template {ArrayBufferView} T @param {T} view */
export function getRandomValues(view) {
  const bytes = new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
  for (let index = 0; index < bytes.length; index++) bytes[index] = randomWord();
  return view;
}

/** @param {number} count */
export const randomBytes = (count) => getRandomValues(Buffer.alloc(count));

/** @param {number} low @param {number} [high] */
export const randomInt = (low, high) => (high === undefined ? Math.floor(random() * low) : low + Math.floor(random() * (high - low)));

export function randomUUID() {
  const bytes = randomBytes(16);
  bytes[6] = (bytes[6] & 0x0f) | 0x40;
  bytes[8] = (bytes[8] & 0x3f) | 0x80;
  return bytes.toString("hex").replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}

/** @param {string} algorithm */
export function createHash(algorithm) {
  const state = Reflect.get(HASHES, algorithm.toLowerCase())?.create();
  if (!state) throw new Error(`Digest method not supported: the sandbox has ${Object.keys(HASHES).join(", ")}`);
  return {
    /** @param {any} data @param {BufferEncoding} [encoding] */
    update(data, encoding) {
      state.update(Buffer.from(data, encoding));
      return this;
    },
    /** @param {BufferEncoding} [encoding] */
    digest: (encoding) => (encoding ? Buffer.from(state.digest()).toString(encoding) : Buffer.from(state.digest())),
  };
}
