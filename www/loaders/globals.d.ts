/** The name of the page's wasm file, which the build fills in. */
declare const PAGE_WASM: string;
