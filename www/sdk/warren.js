// Warren's JavaScript API, for Node and browsers. Each export loads the wasm on first use.
import init, * as wasm from "#sdk";

import { wrapBroker } from "./broker.js";

/** @import * as Api from "./api.js" */

/** @type {Promise<unknown> | undefined} */
let loading;

async function readWasm() {
  const url = new URL("warren.wasm", import.meta.url);
  if (url.protocol !== "file:") return fetch(url);
  const { readFile } = await import("node:fs/promises");
  return readFile(url);
}

function load() {
  return (loading ??= init({ module_or_path: readWasm() }).catch((error) => {
    loading = undefined;
    throw error;
  }));
}

/**
 * The wasm reads JSON, and says what is wrong with it. A missing argument is read as null.
 * @param {unknown} value
 */
const json = (value) => JSON.stringify(value) ?? "null";

/**
 * @param {string} name
 * @param {unknown} value
 */
function text(name, value) {
  if (typeof value !== "string") throw new Error(`${name}: expected a string`);
  return value;
}

/** @type {typeof Api.createBroker} */
export async function createBroker() {
  await load();
  return wrapBroker(wasm);
}

/** @type {typeof Api.createSimulation} */
export async function createSimulation(scenario) {
  await load();
  const simulation = new wasm.Simulation(json(scenario));
  return {
    run: (ms) => simulation.run(ms),
    seek: (ms) => simulation.seek(ms),
    now: () => simulation.now(),
    ledger: () => simulation.ledger(),
    act: (action) => simulation.act(json(action)),
    replay: (run) => simulation.replay(json(run)),
    recording: () => simulation.recording(),
    digest: () => simulation.digest(),
  };
}

/** @type {typeof Api.encodeLink} */
export async function encodeLink(scenario) {
  await load();
  return wasm.encode_link(json(scenario));
}

/** @type {typeof Api.decodeLink} */
export async function decodeLink(link) {
  await load();
  return JSON.parse(wasm.decode_link(text("link", link)));
}

/** @type {typeof Api.check} */
export async function check(scenario, bounds = {}, progress = () => {}) {
  await load();
  return JSON.parse(wasm.check(json({ scenario, bounds }), progress));
}

/** @type {typeof Api.cures} */
export async function cures(scenario, finding, bounds = {}, progress = () => {}) {
  await load();
  return JSON.parse(wasm.cures(json({ scenario, bounds, finding }), progress));
}

/** @type {typeof Api.tryCures} */
export async function tryCures(scenario, finding, bounds = {}, progress = () => {}) {
  await load();
  return JSON.parse(wasm.try_cures(json({ scenario, bounds, finding }), progress));
}

/** @type {typeof Api.importDefinitions} */
export async function importDefinitions(definitions, options = {}) {
  await load();
  return JSON.parse(wasm.import_definitions(json({ ...options, text: text("text", definitions) })));
}

/** @type {typeof Api.exportDefinitions} */
export async function exportDefinitions(scenario, options = {}) {
  await load();
  return wasm.export_definitions(json({ scenario, options }));
}

/** @type {typeof Api.exportCode} */
export async function exportCode(scenario, client) {
  await load();
  return JSON.parse(wasm.export_code(json({ scenario, client })));
}

/** @type {typeof Api.review} */
export async function review(scenario) {
  await load();
  return JSON.parse(wasm.review_scenario(json({ scenario })));
}

/** @type {typeof Api.proveLesson} */
export async function proveLesson(lesson) {
  await load();
  return JSON.parse(wasm.prove_lesson(json(lesson)));
}

/** @type {typeof Api.demonstrate} */
export async function demonstrate(scenario, index) {
  await load();
  return JSON.parse(wasm.demonstrate_finding(json({ scenario, index })));
}
