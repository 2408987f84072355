// `node:path`, and the whole-file functions of `node:fs`.
import { Buffer } from "./buffer.js";
import { host, userLine } from "./host.js";
import { timers } from "./timers.js";

export const WORKING_DIRECTORY = "/app";

/** @param {string[]} parts */
function join(...parts) {
  const whole = parts.filter(Boolean).join("/");
  /** @type {string[]} */
  const names = [];
  for (const name of whole.split("/")) {
    if (name === ".." && names.length > 0 && names.at(-1) !== "..") names.pop();
    else if (name && name !== ".") names.push(name);
  }
  return (whole.startsWith("/") ? "/" : "") + names.join("/") || ".";
}

export const path = {
  sep: "/",
  join,
  /** @param {string[]} parts */
  resolve: (...parts) => parts.reduce((base, part) => (part.startsWith("/") ? join(part) : join(base, part)), WORKING_DIRECTORY),
  /** @param {string} file */
  dirname: (file) => join(file, ".."),
  /** @param {string} file */
  extname: (file) => file.match(/(?<=[^/])\.[^./]*$/)?.[0] ?? "",
  /** @param {string} file */
  basename(file, suffix = "") {
    const name = join(file).split("/").at(-1) ?? "";
    return name.endsWith(suffix) ? name.slice(0, name.length - suffix.length) : name;
  },
};

/** @typedef {BufferEncoding | {encoding?: BufferEncoding, flag?: string}} Options */

/** @param {string} code @param {string} text */
const failure = (code, text) => Object.assign(new Error(`${code}: ${text}`), { code });

/** @param {string | number} file @returns {string} Its path from the working directory. */
function locate(file) {
  if (file === 0 || file === "/dev/stdin") host.refuse("input", userLine());
  const whole = path.resolve(String(file));
  return whole.startsWith(`${WORKING_DIRECTORY}/`) ? whole.slice(WORKING_DIRECTORY.length + 1) : whole;
}

/** @param {Options} [options] */
const encodingOf = (options) => (typeof options === "string" ? options : options?.encoding);

/** @param {string} file */
const exists = (file) => host.readFile(locate(file)) !== undefined;

/** @param {string} file */
function read(file) {
  const bytes = host.readFile(locate(file));
  if (!bytes) throw failure("ENOENT", `no such file or directory, open '${file}'`);
  return Buffer.from(bytes);
}

/** @param {string} file @param {any} data @param {Options | undefined} options @param {string} usualFlag */
function write(file, data, options, usualFlag) {
  const flag = (typeof options === "object" && options?.flag) || usualFlag;
  if (locate(file).startsWith("/")) throw failure("EACCES", `only ${WORKING_DIRECTORY} can be written to, open '${file}'`);
  if (flag.includes("x") && exists(file)) throw failure("EEXIST", `file already exists, open '${file}'`);
  const before = flag.includes("a") && exists(file) ? [read(file)] : [];
  host.writeFile(locate(file), Buffer.concat([...before, Buffer.from(data, encodingOf(options))]));
}

/** @type {Record<string, (...args: any[]) => unknown>} */
const OPERATIONS = {
  readFile: (file, options) => (encodingOf(options) ? read(file).toString(encodingOf(options)) : read(file)),
  writeFile: (file, data, options) => write(file, data, options, "w"),
  appendFile: (file, data, options) => write(file, data, options, "a"),
  access: (file) => void read(file),
  unlink: (file) => read(file) && host.writeFile(locate(file), undefined),
  rename(file, to) {
    write(to, read(file), undefined, "w");
    if (locate(file) !== locate(to)) host.writeFile(locate(file), undefined);
  },
  // A directory exists by way of the files in it.
  mkdir: () => {},
};

/** @type {Record<string, (...args: any[]) => Promise<unknown>>} */
export const promises = {};
/** @type {Record<string, unknown>} */
export const fs = { existsSync: exists, promises };

for (const [name, operation] of Object.entries(OPERATIONS)) {
  promises[name] = (...args) => new Promise((resolve) => timers.setImmediate(resolve)).then(() => operation(...args));
  fs[`${name}Sync`] = operation;
  fs[name] = (/** @type {any[]} */ ...args) => {
    const done = args.pop();
    promises[name](...args).then((result) => done(null, result), done);
  };
}
