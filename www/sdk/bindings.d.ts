/** A new copy of wasm-bindgen's glue, which serves one instance of the wasm. tools/build/sdk.js writes it. */
export function createBindings(): typeof import("#sdk");
