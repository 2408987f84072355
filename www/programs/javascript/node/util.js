// `node:util`. Formatting is Node's own code, by way of a package.
import { format as formatAny, inspect } from "node-inspect-extracted";

export { inspect };
export const { TextDecoder, TextEncoder } = globalThis;

/** @param {any[]} args */
export const format = (...args) => (args.length === 1 && typeof args[0] === "string" ? args[0] : formatAny(...args));

/** @param {Function} child @param {Function} parent */
export function inherits(child, parent) {
  Object.setPrototypeOf(child.prototype, parent.prototype);
}

/** @param {Function} original */
export function promisify(original) {
  /** @this {unknown} @param {unknown[]} args */
  function promised(...args) {
    return new Promise((resolve, reject) => {
      original.call(this, ...args, (/** @type {unknown} */ error, /** @type {unknown} */ value) => (error ? reject(error) : resolve(value)));
    });
  }
  return Reflect.get(original, promisify.custom) ?? promised;
}
promisify.custom = Symbol.for("nodejs.util.promisify.custom");

/** @param {unknown} a @param {unknown} b */
export function isDeepStrictEqual(a, b) {
  const options = { depth: null, sorted: true, maxArrayLength: null, maxStringLength: null };
  return inspect(a, options) === inspect(b, options);
}
