// The npm package as a user gets it: packed from the last build, and installed in an empty folder.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after, before, test } from "node:test";

import Ajv from "ajv";

const scratch = mkdtempSync(join(tmpdir(), "warren-package-"));
const installed = join(scratch, "node_modules/warren-playground");
const run = (program, ...args) => execFileSync(program, args, { cwd: scratch, encoding: "utf8" });
const readJson = (path) => JSON.parse(readFileSync(path));

const examples = [...readFileSync("docs/sdk.md", "utf8").matchAll(/^## (.*)\n(?:(?!## ).*\n)*?```js\n([^]*?)```/gm)];

before(() => {
  // A copy without the `prepare` script, which would build again under the other tests.
  const manifest = { ...readJson("package.json"), scripts: {} };
  for (const path of manifest.files) cpSync(path, join(scratch, "source", path), { recursive: true });
  writeFileSync(join(scratch, "source/package.json"), JSON.stringify(manifest));
  writeFileSync(join(scratch, "package.json"), '{ "type": "module" }');
  run("npm", "install", "--offline", "--silent", run("npm", "pack", "--silent", "./source").trim());
  examples.forEach(([, , code], index) => writeFileSync(join(scratch, `example-${index}.js`), code));
});

after(() => rmSync(scratch, { recursive: true }));

test("npx warren serves the site, the element and the SDK, and nothing outside them", async (context) => {
  const server = spawn("npx", ["--offline", "warren", "--port", "0"], { cwd: scratch, detached: true });
  context.after(() => process.kill(-server.pid));
  const [url] = String(await once(server.stdout, "data")).match(/http:\/\/127\.0\.0\.1:\d+\//);
  const [, hash] = (await (await fetch(url)).text()).match(/"page\.wasm":"(\w+)"/);
  for (const path of [`files/page-${hash}.wasm`, "warren.html", "embed.js", "sdk/warren.wasm", "lessons/index.json", "course"]) {
    assert.equal((await fetch(url + path, { method: "HEAD" })).status, 200, path);
  }
  for (const path of ["..%2fpackage.json", "%"]) assert.equal((await fetch(url + path)).status, 404, path);
});

for (const [index, [, heading]] of examples.entries()) {
  test(`the manual's example runs: ${heading}`, () => void run(process.execPath, `example-${index}.js`));
}

test("the types accept the manual's examples and refuse a misspelt setting", () => {
  assert.equal(examples.length, 4);
  const misuse = `import { createSimulation } from "warren-playground";
    // @ts-expect-error
    await createSimulation({ warren: 1, consumers: [{ name: "w", ack: "later" }] });`;
  writeFileSync(join(scratch, "example-misuse.js"), misuse);
  const compilerOptions = {
    ...{ checkJs: true, noEmit: true, strict: true, module: "nodenext", target: "es2023" },
    ...{ types: ["node"], typeRoots: [resolve("node_modules/@types")] },
  };
  writeFileSync(join(scratch, "tsconfig.json"), JSON.stringify({ compilerOptions, include: ["example-*.js"] }));
  run(resolve("node_modules/.bin/tsc"));
});

test("the published schemas accept every built-in lesson and refuse a misspelt field", () => {
  const ajv = new Ajv({ strict: false, validateFormats: false });
  const [isScenario, isLesson] = ["scenario", "lesson"].map((name) => ajv.compile(readJson(`${installed}/dist/schema/${name}.json`)));
  for (const { id } of readJson(`${installed}/dist/lessons/index.json`)) {
    const lesson = readJson(`${installed}/dist/lessons/${id}.json`);
    assert(isLesson(lesson), `${id}: ${ajv.errorsText(isLesson.errors)}`);
    assert(isScenario(lesson.scenario), id);
  }
  assert(isScenario({ $schema: "schema/scenario.json", warren: 1 }));
  assert(!isScenario({ warren: 1, queues: [{ nmae: "emails" }] }));
});

test("every export refuses a missing argument with an Error, and works afterwards", async () => {
  const { createBroker, ...others } = await import(join(installed, "dist/sdk/warren.js"));
  for (const [name, call] of Object.entries(others)) {
    await assert.rejects(call(), (error) => error.constructor === Error && !/bug/.test(error.message), name);
  }
  assert.equal((await createBroker()).apply({ op: "connection.open", conn: "c" })[0].frame, "connection.open-ok");
});
