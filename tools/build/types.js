// Publishes the JSON Schemas and the SDK's TypeScript types, both generated from the Rust types.
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";

import { compile } from "json-schema-to-typescript";

import { run, STAGE, write } from "./steps.js";

export const TYPES = `${STAGE}/types`;

export async function generateTypes() {
  const { files, types } = JSON.parse(run("cargo", "run", "--locked", "--features=schema", "--bin=schema"));
  for (const [name, schema] of Object.entries(files)) {
    write(`${TYPES}/schema/${name}.json`, `${JSON.stringify(schema, null, 2)}\n`);
  }
  for (const [name, schema] of Object.entries(types)) {
    // A body is any JSON value, which the generator would take for any object.
    schema.definitions.Body.tsType = "unknown";
    const options = { additionalProperties: false, bannerComment: "// Generated from Warren's Rust types." };
    write(`${TYPES}/sdk/${name}.d.ts`, await compile({ ...schema, title: name }, name, options));
  }
}

/** @param {string} dist */
export function writeTypes(dist) {
  cpSync(TYPES, dist, { recursive: true });
  for (const [name, source] of Object.entries({ warren: "www/sdk/api.d.ts", node: "www/node/api.d.ts" })) {
    write(join(dist, `sdk/${name}.d.ts`), readFileSync(source, "utf8").replace(/"#(\w+)"/g, '"./$1.js"'));
  }
}
