// Runs benches/*.js against the last build and prints one table.
//
// A benchmark's default export takes `bench` and returns rows of {what, figure, target, met}.
import { readdirSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

import { chromium } from "@playwright/test";

import { chromiumOptions, dist } from "../../tests/browser/harness/browsers.js";
import { serve } from "../../tools/server.js";

const site = await serve(dist);
let launched;

const bench = {
  dist,
  site,
  sdk: await import(pathToFileURL(join(dist, "sdk/warren.js"))),
  browser: () => (launched ??= chromium.launch(chromiumOptions())),

  /** The median of what `measure` returns, after one run to warm up. */
  async median(runs, measure) {
    await measure();
    const figures = [];
    for (let run = 0; run < runs; run++) figures.push(await measure());
    return figures.sort((a, b) => a - b)[Math.floor(runs / 2)];
  },
};

const asked = process.argv.slice(2);
const all = readdirSync("benches").flatMap((file) => file.match(/^(.*)\.js$/)?.[1] ?? []);

console.log(`${cpus().length} × ${cpus()[0].model}, Node ${process.versions.node}\n`);
console.log("| What | Measured | Target | Met |\n|---|---|---|---|");
try {
  for (const name of asked.length ? asked : all) {
    const { default: run } = await import(`../${name}.js`);
    for (const { what, figure, target = "", met } of await run(bench)) {
      console.log(`| ${what} | ${figure} | ${target} | ${met === undefined ? "" : met ? "yes" : "NO"} |`);
    }
  }
} finally {
  await (await launched)?.close();
  site.close();
}
