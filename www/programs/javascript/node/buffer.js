// The `buffer` package, with the engine's own code where the package's loops over bytes.
import { Buffer as Packaged } from "buffer/index.js";

/** @type {typeof globalThis.Buffer} */
export const Buffer = /** @type {any} */ (Packaged);
export const constants = { MAX_LENGTH: 2 ** 31 - 1 };

const [encoder, decoder] = [new TextEncoder(), new TextDecoder("utf-8", { ignoreBOM: true })];
const { from, byteLength, prototype } = Buffer;
const { toString, write } = prototype;

/** @param {unknown} encoding */
const isUtf8 = (encoding) => encoding === undefined || encoding === "utf8" || encoding === "utf-8";

/** @param {ArrayBufferLike} buffer @param {number} offset @param {number} length @returns {any} */
const view = (buffer, offset, length) => Reflect.construct(Uint8Array, [buffer, offset, length], Buffer);

/** @param {number} index @param {number} length */
const clamp = (index, length) => (index < 0 ? Math.max(length + index, 0) : Math.min(index, length)) | 0;

Object.assign(Buffer, {
  /** @param {any} value @param {any} encoding @param {any} length */
  from(value, encoding, length) {
    if (typeof value === "string" && isUtf8(encoding)) return Object.setPrototypeOf(encoder.encode(value), prototype);
    if (value instanceof ArrayBuffer && encoding === undefined) return view(value, 0, value.byteLength);
    return Reflect.apply(from, Buffer, [value, encoding === "base64url" ? "base64" : encoding, length]);
  },
  /** @param {any} value @param {BufferEncoding} [encoding] */
  byteLength: (value, encoding) => (typeof value === "string" && isUtf8(encoding) ? encoder.encode(value).length : byteLength(value, encoding)),
});

/** @this {Buffer} */
function subarray(start = 0, end = this.length) {
  const first = clamp(start, this.length);
  return view(this.buffer, this.byteOffset + first, Math.max(clamp(end, this.length) - first, 0));
}

Object.assign(prototype, {
  subarray,
  slice: subarray,
  /** @this {Buffer} @param {Uint8Array} target */
  copy(target, at = 0, start = 0, end = this.length) {
    const count = Math.max(Math.min(Math.min(end, this.length) - start, target.length - at), 0);
    if (count > 0) target.set(count === this.length ? this : this.subarray(start, start + count), at);
    return count;
  },
  /** @this {Buffer} @param {BufferEncoding} [encoding] */
  toString(encoding, start = 0, end = this.length) {
    if (isUtf8(encoding)) return start >= end ? "" : decoder.decode(this.subarray(Math.max(start, 0), Math.max(end, 0)));
    if (encoding !== "base64url") return toString.call(this, encoding, start, end);
    return toString.call(this, "base64", start, end).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  },
  /** @this {Buffer} @param {any[]} args */
  write(...args) {
    const [text, offset, encoding] = args;
    if (args.length !== 3 || encoding !== "utf8" || !(offset >= 0 && offset <= this.length)) return Reflect.apply(write, this, args);
    return encoder.encodeInto(text, this.subarray(offset)).written;
  },
});
