// Emscripten's glue from @php-wasm, as far as it is used.
declare module "#php" {
  export interface Glue {
    FS: any;
    HEAPU8: Uint8Array;
    HEAPU32: Uint32Array;
    UTF8ToString(address: number): string;
  }

  export interface Options {
    ENV: Record<string, string>;
    debug: boolean;
    instantiateWasm(imports: WebAssembly.Imports, receive: (instance: WebAssembly.Instance, module: WebAssembly.Module) => void): void;
    onRuntimeInitialized(): void;
  }

  export function init(environment: string, options: Options): Glue;
}

declare namespace WebAssembly {
  class Suspending {
    constructor(wrapped: Function);
  }
  function promising(exported: Function): (...args: number[]) => Promise<number>;
}
