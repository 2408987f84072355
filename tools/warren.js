#!/usr/bin/env node
// Serves the built playground on loopback.
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

import { serve } from "./server.js";

const DEFAULT_PORT = 8080;
const USAGE = `Usage: warren [--port PORT]
Serves the playground on 127.0.0.1, at PORT, or else at ${DEFAULT_PORT} or any free port.`;

async function main() {
  const { values } = parseArgs({ options: { port: { type: "string" }, help: { type: "boolean" } } });
  if (values.help) return console.log(USAGE);
  const folder = process.env.WARREN_DIST ?? fileURLToPath(new URL("../dist", import.meta.url));
  const port = values.port ?? process.env.PORT;
  const site = port
    ? await serve(folder, { port: Number(port) })
    : await serve(folder, { port: DEFAULT_PORT }).catch(() => serve(folder));
  console.log(`Warren is at ${site.url}`);
}

await main().catch((error) => {
  console.error(`warren: ${error.message}\n${USAGE}`);
  process.exitCode = 1;
});
