import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { brotliCompressSync } from "node:zlib";

import { dist, expect, expectAccessible, openScenario, test } from "./harness/index.js";
import { card, downloaded, editSource, pipeline, press } from "./harness/steps.js";

test("something is painted before the wasm arrives", async ({ page }) => {
  const held = new Promise((resolve) => page.route("**/*.wasm", resolve));
  await page.goto("./");
  await expect(page.getByText("Starting a RabbitMQ playground")).toBeVisible();
  await (await held).continue();
  await expect(card(page, "queue emails")).toBeVisible();
  await expect(page.locator("#boot")).toHaveCount(0);
});

test("opening a link downloads the page and one wasm, under 650 kB of brotli", async ({ page, site }) => {
  const files = [];
  page.on("request", (request) => files.push(request.url().slice(site.url.length) || "index.html"));
  await openScenario(page, pipeline("linked"));
  await expect(card(page, "queue linked")).toBeVisible();
  await page.waitForLoadState("networkidle");
  expect(files).toEqual(["index.html", expect.stringMatching(/^files\/page-\w{12}\.wasm$/)]);
  const sizes = files.map((file) => brotliCompressSync(readFileSync(join(dist, file))).length);
  expect(sizes[0] + sizes[1]).toBeLessThan(650_000);
});

test("everything fetched later has a hashed name", async ({ page, site }) => {
  const files = [];
  await page.goto("./");
  page.on("request", (request) => request.url().startsWith(site.url) && files.push(request.url()));
  await press(page, "Code");
  await expect(page.getByText("import pika").first()).toBeVisible();
  await page.goto("./#lesson=ack");
  await expect(page.getByRole("region", { name: "Lesson" })).toBeVisible();
  expect(files.filter((file) => /worker|lessons/.test(file)).length).toBeGreaterThanOrEqual(4);
  expect(files.filter((file) => !/-\w{12}\.\w+$/.test(file))).toEqual([]);
});

test("a wasm that does not arrive is explained", async ({ page, problems }) => {
  problems.allow(/503/);
  await page.route("**/*.wasm", (route) => route.fulfill({ status: 503 }), { times: 1 });
  await page.goto("./");
  await expect(page.getByText("the server answered 503")).toBeVisible();
  await press(page, "Reload");
  await expect(card(page, "queue emails")).toBeVisible();
});

test("the policy stops injected scripts, and requests to another site", async ({ page, host, problems }) => {
  problems.allow(/Content Security Policy/);
  await page.goto("./");
  const outcome = await page.evaluate(async (elsewhere) => {
    document.head.append(Object.assign(document.createElement("script"), { text: "window.injected = true" }));
    const fetched = await fetch(elsewhere, { mode: "no-cors" }).then(() => true, () => false);
    return { injected: "injected" in window, fetched };
  }, host.put("file.txt", "text"));
  expect(outcome).toEqual({ injected: false, fetched: false });
});

test("after a panic the page says so and the work can be saved", async ({ page, problems }) => {
  problems.allow(/unreachable|panic/);
  await page.goto("./");
  await editSource(page, (scenario) => scenario.queues.push({ name: "precious" }));
  // Yew panics when the browser refuses it an element.
  await page.evaluate(() => {
    const create = document.createElement.bind(document);
    document.createElement = (tag) => create(tag === "iframe" ? "not a tag" : tag);
  });
  await press(page, "Share");
  await expect(page.getByRole("alert")).toHaveText("Warren has crashed");
  const { bytes } = await downloaded(page, () => press(page, "Save your work"));
  expect(JSON.parse(bytes).queues.map((queue) => queue.name)).toEqual(["emails", "precious"]);
  await expectAccessible(page);
  await press(page, "Reload");
  await expect(card(page, "queue precious")).toBeVisible();
});

test("the SDK works in a browser", async ({ page, host }) => {
  cpSync(join(dist, "sdk"), join(host.folder, "sdk"), { recursive: true });
  await page.goto(host.put("index.html", "<!doctype html>"));
  const frames = await page.evaluate(async () => {
    const { createBroker } = await import("./sdk/warren.js");
    return (await createBroker()).apply({ op: "connection.open", conn: "app" });
  });
  expect(frames).toEqual([{ frame: "connection.open-ok", conn: "app", ch: 0 }]);
});
