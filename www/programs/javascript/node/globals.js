// It is imported before amqplib, which reads some of these as it loads.
import { Buffer } from "./buffer.js";
import { getRandomValues, random, randomUUID } from "./crypto.js";
import { refusal } from "./host.js";
import { console, performance, process, uncaught } from "./process.js";
import { timers } from "./timers.js";

/** @param {() => void} callback */
const queueMicrotask = (callback) => void Promise.resolve().then(callback).catch(uncaught);

const globals = {
  ...timers,
  Buffer,
  console,
  crypto: { getRandomValues, randomUUID },
  fetch: refusal("network"),
  global: globalThis,
  performance,
  process,
  queueMicrotask,
};
for (const [name, value] of Object.entries(globals)) {
  Object.defineProperty(globalThis, name, { value, writable: true, configurable: true });
}
Math.random = random;
