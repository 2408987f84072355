import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { brotliCompressSync } from "node:zlib";

import { dist, expect, expectAccessible, test } from "./harness/index.js";
import { card, downloaded, editSource, ledger, press } from "./harness/steps.js";

test("something is painted before the wasm arrives", async ({ page }) => {
  const held = new Promise((resolve) => page.route("**/*.wasm", resolve));
  await page.goto("./");
  await expect(page.getByText("Starting a RabbitMQ playground")).toBeVisible();
  await (await held).continue();
  await expect(card(page, "queue emails")).toBeVisible();
  await expect(page.locator("#boot")).toHaveCount(0);
});

for (const [width, height] of [[1366, 768], [390, 844]]) {
  test(`a first visit downloads under 300 kB of brotli at ${width} px`, async ({ page }) => {
    const files = [];
    page.on("request", (request) => files.push(request.url().replace(/.*\//, "") || "index.html"));
    await page.setViewportSize({ width, height });
    await page.goto("./");
    await expect(card(page, "queue emails")).toBeVisible();
    await page.waitForLoadState("networkidle");
    expect(files).toEqual(["index.html", expect.stringMatching(/^core-/)]);
    const sizes = files.map((file) => brotliCompressSync(readFileSync(join(dist, file))).length);
    expect(sizes[0] + sizes[1]).toBeLessThan(300_000);
  });
}

for (const name of ["Share", "Get", "Reset"]) {
  test(`the rest of the wasm is fetched as the pointer reaches ${name}`, async ({ page }) => {
    await page.goto("./");
    await Promise.all([page.waitForResponse(/rest-\w+\.wasm$/), page.getByRole("button", { name }).hover()]);
  });
}

test("what is needed before the rest has arrived fetches it on the spot", async ({ page }) => {
  await page.route(/rest-\w+\.wasm$/, () => {});
  await page.goto("./");
  await editSource(page, (scenario) => scenario.queues.push({ name: "mine" }));
  await expect(card(page, "queue mine")).toBeVisible();
});

test("if the rest cannot be fetched, the page asks to try again and loses nothing", async ({ page, problems }) => {
  problems.allow(/ERR_FAILED/);
  let online = false;
  await page.route(/rest-/, (route) => (online ? route.continue() : route.abort()));
  page.on("dialog", (question) => ((online = true), question.accept()));
  await page.goto("./");
  await press(card(page, "publisher shop"), "Publish");
  await editSource(page, (scenario) => scenario.queues.push({ name: "mine" }));
  await expect(card(page, "queue mine")).toBeVisible();
  await expect(ledger(page)).toContainText("1 published");
});

test("if the user gives up on the rest, the page says what happened", async ({ page, problems }) => {
  problems.allow(/ERR_FAILED|could not be loaded/);
  await page.route(/rest-/, (route) => route.abort());
  await page.goto("./");
  await press(page, "Share");
  await expect(page.getByRole("alert")).toHaveText("Warren could not finish loading");
  await page.unroute(/rest-/);
  await press(page, "Reload");
  await expect(card(page, "queue emails")).toBeVisible();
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
