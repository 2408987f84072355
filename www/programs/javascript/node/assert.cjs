// `node:assert`, which is a function as well as a module.
const { inspect, isDeepStrictEqual } = require("./util.js");

class AssertionError extends Error {
  name = "AssertionError";
  code = "ERR_ASSERTION";
}

/** @param {unknown} value @param {string | Error} [message] */
function assert(value, message = "The expression evaluated to a falsy value") {
  if (!value) throw message instanceof Error ? message : new AssertionError(message);
}

/** @param {string} operator @param {(actual: unknown, expected: unknown) => boolean} holds */
function comparison(operator, holds) {
  /** @param {unknown} actual @param {unknown} expected @param {string | Error} [message] */
  return (actual, expected, message) => {
    if (!holds(actual, expected)) assert(false, message ?? `${inspect(actual)} ${operator} ${inspect(expected)}`);
  };
}

/* eslint-disable eqeqeq -- `equal` is the loose comparison. */
module.exports = Object.assign(assert, {
  AssertionError,
  ok: assert,
  /** @param {string} [message] */
  fail: (message = "Failed") => assert(false, message),
  equal: comparison("==", (a, b) => a == b),
  notEqual: comparison("!=", (a, b) => a != b),
  strictEqual: comparison("===", Object.is),
  notStrictEqual: comparison("!==", (a, b) => !Object.is(a, b)),
  deepStrictEqual: comparison("deepStrictEqual", isDeepStrictEqual),
});
