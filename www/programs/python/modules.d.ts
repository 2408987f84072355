declare module "*.py" {
  const source: string;
  export default source;
}

declare module "pyodide/pyodide.asm.mjs" {
  export default function createModule(settings: object): Promise<any>;
}
