// What `warren check` and `warren review` print.
import { readFileSync } from "node:fs";

import { initSync, run_command } from "#sdk";

/**
 * For tools/warren.js only. Programs use `check` and `review` of the SDK.
 * @param {object} invocation An `Invocation` of src/cli.
 * @returns {{ text: string, exit_code: number }}
 */
export function runCommand(invocation) {
  initSync({ module: readFileSync(new URL("warren.wasm", import.meta.url)) });
  return JSON.parse(run_command(JSON.stringify(invocation)));
}
