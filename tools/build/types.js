// Publishes the JSON Schemas and the SDK's TypeScript types, both generated from the Rust types.
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";

import { compile } from "json-schema-to-typescript";

import { run, STAGE, write } from "./steps.js";

export const TYPES = `${STAGE}/types`;

export async function generateTypes() {
  const { sdk, ...files } = JSON.parse(run("cargo", "run", "--locked", "--features=schema", "--bin=schema"));
  for (const [name, schema] of Object.entries(files)) {
    write(`${TYPES}/schema/${name}.json`, `${JSON.stringify(schema, null, 2)}\n`);
  }
  const types = await compile({ ...sdk, title: "Formats" }, "Formats", {
    additionalProperties: false,
    bannerComment: "// Generated from Warren's Rust types.",
  });
  write(`${TYPES}/formats.d.ts`, types);
}

/** @param {string} dist */
export function writeTypes(dist) {
  cpSync(`${TYPES}/schema`, join(dist, "schema"), { recursive: true });
  cpSync(`${TYPES}/formats.d.ts`, join(dist, "sdk/formats.d.ts"));
  write(join(dist, "sdk/warren.d.ts"), readFileSync("www/sdk/api.d.ts", "utf8").replaceAll("#formats", "./formats.js"));
}
