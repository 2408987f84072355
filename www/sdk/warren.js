// Warren's JavaScript API, for Node and browsers. Each export loads the wasm on first use.
import { wrapBroker } from "./broker.js";
import { disposable, load, loadForObject } from "./instances.js";

/** @import * as Api from "./api.js" */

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
export async function createBroker(options) {
  return wrapBroker(await loadForObject(), json(options ?? {}));
}

/** @type {typeof Api.createSimulation} */
export async function createSimulation(scenario) {
  const wasm = await loadForObject();
  const { get, dispose } = disposable("simulation", new wasm.Simulation(json(scenario)));
  return {
    run: (ms) => get().run(ms),
    seek: (ms) => get().seek(ms),
    now: () => get().now(),
    ledger: () => get().ledger(),
    stats: () => get().stats(),
    events: () => get().events(),
    journey: (job) => get().journey(String(job)),
    act: (action) => get().act(json(action)),
    replay: (run) => get().replay(json(run)),
    recording: () => get().recording(),
    digest: () => get().digest(),
    dispose,
  };
}

/** @type {typeof Api.encodeLink} */
export async function encodeLink(scenario, run) {
  const wasm = await load();
  return wasm.encode_link(json(scenario), run === undefined || run === null ? undefined : json(run));
}

/** @type {typeof Api.decodeLink} */
export async function decodeLink(link) {
  const wasm = await load();
  return JSON.parse(wasm.decode_link(text("link", link)));
}

/** @type {typeof Api.check} */
export async function check(scenario, bounds = {}, progress = () => {}) {
  const wasm = await load();
  return JSON.parse(wasm.check(json({ scenario, bounds }), progress));
}

/** @type {typeof Api.cures} */
export async function cures(scenario, finding, bounds = {}, progress = () => {}) {
  const wasm = await load();
  return JSON.parse(wasm.cures(json({ scenario, bounds, finding }), progress));
}

/** @type {typeof Api.tryCures} */
export async function tryCures(scenario, finding, bounds = {}, progress = () => {}) {
  const wasm = await load();
  return JSON.parse(wasm.try_cures(json({ scenario, bounds, finding }), progress));
}

/** @type {typeof Api.importDefinitions} */
export async function importDefinitions(definitions, options = {}) {
  const wasm = await load();
  return JSON.parse(wasm.import_definitions(json({ ...options, text: text("text", definitions) })));
}

/** @type {typeof Api.exportDefinitions} */
export async function exportDefinitions(scenario, options = {}) {
  const wasm = await load();
  return wasm.export_definitions(json({ scenario, options }));
}

/** @type {typeof Api.exportCode} */
export async function exportCode(scenario, client, options = {}) {
  const wasm = await load();
  return JSON.parse(wasm.export_code(json({ scenario, client, options })));
}

/** @type {typeof Api.review} */
export async function review(scenario) {
  const wasm = await load();
  return JSON.parse(wasm.review_scenario(json({ scenario })));
}

/** @type {typeof Api.proveLesson} */
export async function proveLesson(lesson) {
  const wasm = await load();
  return JSON.parse(wasm.prove_lesson(json(lesson)));
}

/** @type {typeof Api.demonstrateChange} */
export async function demonstrateChange(scenario, kind, index, rabbitmq) {
  const wasm = await load();
  return JSON.parse(wasm.demonstrate_change(json({ scenario, kind, case: index, rabbitmq })));
}

/** @type {typeof Api.demonstrate} */
export async function demonstrate(scenario, index) {
  const wasm = await load();
  return JSON.parse(wasm.demonstrate_finding(json({ scenario, index })));
}
