// Runs programs for the page. Nothing here rejects: whatever goes wrong ends the process with a `stopped` turn.
import { download, whyNot } from "./download.js";
import { Pool, stoppedTurn } from "./pool.js";
import { Sandbox } from "./sandbox.js";

export { packageFiles, whyNot } from "./download.js";

/** @import { Language, Start, Turn, Wake } from "./types.js" */
/** @import { Runner } from "./pool.js" */
/** @typedef {(loaded: number, total: number) => void} OnProgress */

/** Each has a worker and an interpreter of its own. */
const MOST_PROCESSES = 64;

/** @type {Sandbox | undefined} */
let sandbox;
/** @type {Map<Language, {pool: Promise<Pool>, listeners: Set<OnProgress>}>} */
const languages = new Map();
/** @type {Map<number, Runner | undefined>} */
const processes = new Map();
let started = 0;

/** @param {Language} language @param {OnProgress} onProgress */
async function install(language, onProgress) {
  const obstacle = whyNot(language);
  if (obstacle) throw new Error(obstacle);
  const files = await download(language, onProgress);
  sandbox ??= new Sandbox(() => {
    sandbox = undefined;
    languages.clear();
  });
  sandbox.install(language, files);
  const pool = new Pool(sandbox, language);
  (await pool.take()).kill();
  return pool;
}

/** A language that could not be installed is tried again when it is next asked for. @param {Language} language */
function installed(language) {
  let entry = languages.get(language);
  if (!entry) {
    /** @type {Set<OnProgress>} */
    const listeners = new Set();
    const pool = Promise.resolve().then(() => install(language, (...bytes) => listeners.forEach((listen) => listen(...bytes))));
    pool.catch(() => languages.delete(language));
    languages.set(language, (entry = { pool, listeners }));
  }
  return entry;
}

/** @param {unknown} error */
const unavailable = (error) => /** @type {const} */ ({ why: "unavailable", detail: /** @type {Error} */ (error).message });

/**
 * Fetches and boots a language's runtime, unless that has been done. Gives why it could not, if it could not.
 * @param {Language} language
 * @param {OnProgress} [onProgress] Hears of the bytes fetched, and never after this has settled.
 */
export async function load(language, onProgress = () => {}) {
  const { pool, listeners } = installed(language);
  listeners.add(onProgress);
  return pool.then(() => undefined, unavailable).finally(() => listeners.delete(onProgress));
}

/** @param {number} id @param {(Start | Wake)[]} steps */
async function run(id, steps) {
  const turns = (await processes.get(id)?.run(steps)) ?? [stoppedTurn({ why: "unavailable", detail: "the process has ended" })];
  if (!("wait" in turns[turns.length - 1].then)) processes.delete(id);
  return turns;
}

/**
 * Starts a process and gives it `wakes` without a round trip for each. The turns end early if the process does.
 * @param {Start} start
 * @param {Wake[]} wakes
 * @returns {Promise<{id: number, turns: Turn[]}>}
 */
export async function replay(start, wakes) {
  const id = ++started;
  if (processes.size >= MOST_PROCESSES) return { id, turns: [stoppedTurn({ why: "memory" })] };
  processes.set(id, undefined);
  try {
    processes.set(id, await (await installed(start.language).pool).take());
  } catch (error) {
    processes.delete(id);
    return { id, turns: [stoppedTurn(unavailable(error))] };
  }
  return { id, turns: await run(id, [start, ...wakes]) };
}

/** @param {Start} start */
export async function start(start) {
  const { id, turns } = await replay(start, []);
  return { id, turn: turns[0] };
}

/** @param {number} id @param {Wake} wake */
export async function wake(id, wake) {
  return (await run(id, [wake]))[0];
}

/** Ends a process as a power cut would: no `finally` block or exit handler runs. @param {number} id */
export function kill(id) {
  processes.get(id)?.kill();
  processes.delete(id);
}
