// Renders the built-in lessons' Markdown beside them, so that the page can open one without the worker.
import { readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";

import { SDK_WASM } from "./sdk.js";
import { STAGE } from "./steps.js";

const folder = join(process.argv[2], "lessons");

/** @type {typeof import("#sdk")} */
const sdk = await import(pathToFileURL(resolve(STAGE, "sdk/sdk.js")).href);
sdk.initSync({ module: readFileSync(SDK_WASM) });

for (const { id } of JSON.parse(readFileSync(join(folder, "index.json"), "utf8"))) {
  writeFileSync(join(folder, `${id}.prose.json`), sdk.lesson_prose(readFileSync(join(folder, `${id}.json`), "utf8")));
}
