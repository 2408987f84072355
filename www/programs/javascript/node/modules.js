// What a program can `require` or `import`.
import "./globals.js";

import EventEmitter from "events";

import assert from "./assert.cjs";
import * as buffer from "./buffer.js";
import * as crypto from "./crypto.js";
import { fs, path, promises } from "./files.js";
import * as net from "./net.js";
import { console, performance, process } from "./process.js";
import { promisedTimers, timers } from "./timers.js";
import * as tls from "./tls.js";
import { fileURLToPath, URL, URLSearchParams } from "./url.js";
import * as util from "./util.js";

// eslint-disable-next-line no-undef -- The bundler answers these, and keeps each module as amqplib exports it.
const [channelApi, callbackApi] = [require("amqplib"), require("amqplib/callback_api")];

/** @type {Record<string, object>} */
const MODULES = {
  amqplib: channelApi,
  "amqplib/channel_api": channelApi,
  "amqplib/callback_api": callbackApi,
  assert,
  buffer,
  console,
  crypto,
  events: EventEmitter,
  fs,
  "fs/promises": promises,
  module: { createRequire: () => requireModule },
  net,
  os: { EOL: "\n", hostname: () => "warren" },
  path,
  perf_hooks: { performance },
  process,
  timers,
  "timers/promises": promisedTimers,
  tls,
  url: { fileURLToPath, URL, URLSearchParams },
  util,
};

/** @type {Record<string, string>} Why a module of Node's is missing, where that is not simply that it is. */
const REASONS = {
  child_process: "processes",
  cluster: "processes",
  http: "network",
  https: "network",
  readline: "input",
  "readline/promises": "input",
  worker_threads: "threads",
};

/** @param {string} specifier */
export function requireModule(specifier) {
  const name = specifier.replace(/^node:/, "").replace(/^(amqplib\/.*)\.js$/, "$1");
  if (Object.hasOwn(MODULES, name)) return MODULES[name];
  const error = Object.assign(new Error(`Cannot find module '${specifier}'`), { code: "MODULE_NOT_FOUND" });
  // A program may catch it, and do without.
  const unsupported = Object.hasOwn(REASONS, name) ? REASONS[name] : `package ${name}`;
  throw Object.defineProperties(error, { unsupported: { value: unsupported }, specifier: { value: specifier } });
}

/** The source of an ES module that stands for one of them. @param {string} specifier */
export function moduleSource(specifier) {
  const names = Object.keys(requireModule(specifier)).filter((name) => /^[a-z]\w*$/i.test(name));
  const exported = names.map((name, index) => `const _${index} = it.${name}; export { _${index} as ${name} };`);
  return `const it = require(${JSON.stringify(specifier)}); export default it; ${exported.join(" ")}`;
}
