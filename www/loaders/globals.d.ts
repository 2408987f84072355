/** The names of the page's wasm files, which the build fills in. A quick build is all core, and has no rest. */
declare const CORE_WASM: string;
declare const REST_WASM: string;

/** The labels of the buttons that the core alone can answer. */
declare const REHEARSED_BUTTONS: string[];
