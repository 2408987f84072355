// Warren's JavaScript API, for Node and browsers. Each export loads the wasm on first use.
import init, * as wasm from "#sdk";

/** @type {Promise<unknown> | undefined} */
let loading;

async function readWasm() {
  const url = new URL("warren.wasm", import.meta.url);
  if (url.protocol !== "file:") return fetch(url);
  const { readFile } = await import("node:fs/promises");
  return readFile(url);
}

const load = () => (loading ??= init({ module_or_path: readWasm() }));

export async function createBroker() {
  await load();
  return new wasm.Broker();
}

export async function createSimulation(scenario) {
  await load();
  const simulation = new wasm.Simulation(JSON.stringify(scenario));
  return {
    run: (ms) => simulation.run(ms),
    seek: (ms) => simulation.seek(ms),
    now: () => simulation.now(),
    ledger: () => simulation.ledger(),
    act: (action) => simulation.act(JSON.stringify(action)),
    replay: (run) => simulation.replay(JSON.stringify(run)),
    recording: () => simulation.recording(),
    digest: () => simulation.digest(),
  };
}

export async function encodeLink(scenario) {
  await load();
  return wasm.encode_link(JSON.stringify(scenario));
}

export async function decodeLink(text) {
  await load();
  return JSON.parse(wasm.decode_link(text));
}

export async function check(scenario, bounds = {}, progress = () => {}) {
  await load();
  return JSON.parse(wasm.check(JSON.stringify({ scenario, bounds }), progress));
}

export async function cures(scenario, finding, bounds = {}, progress = () => {}) {
  await load();
  return JSON.parse(wasm.cures(JSON.stringify({ scenario, bounds, finding }), progress));
}

export async function importDefinitions(text, options = {}) {
  await load();
  return JSON.parse(wasm.import_definitions(JSON.stringify({ text, ...options })));
}

export async function exportDefinitions(scenario, options = {}) {
  await load();
  return wasm.export_definitions(JSON.stringify({ scenario, options }));
}

export async function exportCode(scenario, client) {
  await load();
  return wasm.exportCode(scenario, client);
}

export async function review(scenario) {
  await load();
  return JSON.parse(wasm.review_scenario(JSON.stringify({ scenario })));
}
