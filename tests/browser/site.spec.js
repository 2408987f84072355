import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { brotliCompressSync } from "node:zlib";

import { dist, expect, expectAccessible, openScenario, test } from "./harness/index.js";
import { card, downloaded, editSource, fileMenu, ledger, pipeline, press } from "./harness/steps.js";

test("something is painted before the wasm arrives", async ({ page }) => {
  const held = new Promise((resolve) => page.route("**/*.wasm", resolve));
  await page.goto("./");
  await expect(page.getByText("Starting a RabbitMQ playground")).toBeVisible();
  await (await held).continue();
  await expect(card(page, "queue emails")).toBeVisible();
  await expect(page.locator("#boot")).toHaveCount(0);
});

async function filesOfLink(page, site) {
  const files = [];
  page.on("request", (request) => files.push(request.url().slice(site.url.length) || "index.html"));
  await openScenario(page, pipeline("linked"));
  await expect(card(page, "queue linked")).toBeVisible();
  await page.waitForLoadState("networkidle");
  return files;
}

test("opening a link downloads the page and one wasm", async ({ page, site }) => {
  expect(await filesOfLink(page, site)).toEqual(["index.html", expect.stringMatching(/^files\/page-\w{12}\.wasm$/)]);
});

test("known miss: opening a link downloads under 650 kB of brotli", async ({ page, site }) => {
  const files = await filesOfLink(page, site);
  test.fail(true, "The page is over its budget. docs/performance.md has its size.");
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

/** Serves a page from an earlier release, whose files of this kind are gone. */
async function serveOldPage(page, site, name, times = 1) {
  const html = readFileSync(join(dist, "index.html"), "utf8");
  const old = html.replace(new RegExp(`("${name}":")\\w{12}`), "$1000000000000");
  expect(old).not.toBe(html);
  let served = 0;
  await page.route(site.url, (route) =>
    route.request().isNavigationRequest() && served++ < times ? route.fulfill({ contentType: "text/html", body: old }) : route.continue());
  return () => served;
}

const blockStorage = () => {
  for (const name of ["localStorage", "sessionStorage"]) {
    Object.defineProperty(window, name, {
      get() {
        throw new DOMException("denied", "SecurityError");
      },
    });
  }
};

const PLACES = {
  "a tab": async ({ page }) => (await page.goto("./"), page),
  "a tab that blocks storage": async ({ page }) => (await page.addInitScript(blockStorage), await page.goto("./"), page),
  "an embed": async ({ page, host, site }) => {
    const element = '<warren-playground style="height: 680px" speed="2"></warren-playground>';
    await page.goto(host.put("index.html", `<!doctype html><script src="${site.url}embed.js"></script><body>${element}`));
    return page.frameLocator("iframe");
  },
};
for (const [place, open] of Object.entries(PLACES)) {
  test(`after a deploy, ${place} reloads with its board, its run and what was typed`, async ({ page, host, site, problems }) => {
    problems.allow(/404/);
    const questions = [];
    page.on("dialog", (dialog) => (questions.push(dialog.type()), dialog.accept()));
    await serveOldPage(page, site, "lessons/index.json");
    const where = await open({ page, host, site });
    await editSource(where, (scenario) => scenario.queues.push({ name: "mine" }));
    await card(where, "publisher shop").getByRole("button", { name: "Publish", exact: true }).press("Enter");
    await fileMenu(where, "Edit source");
    await where.getByRole("textbox", { name: "Scenario JSON" }).fill("{ half a thought");
    await press(where, "Close");
    await press(where, "Lessons");
    await press(where, "Reload");

    await expect(where.getByRole("dialog")).toHaveCount(0);
    await expect(card(where, "queue mine")).toBeAttached();
    await expect(ledger(where)).toContainText("1 published");
    await fileMenu(where, "Edit source");
    await expect(where.getByRole("textbox", { name: "Scenario JSON" })).toHaveValue("{ half a thought");
    await press(where, "Close");
    await press(where, "Lessons");
    await expect(where.getByRole("dialog").getByRole("listitem").first()).toBeVisible();
    expect(questions).toEqual([]);
  });
}

test("a cached page of an earlier release reloads by itself, and only once", async ({ page, site, problems }) => {
  problems.allow(/404/);
  await serveOldPage(page, site, "page.wasm");
  await page.goto("./");
  await expect(card(page, "queue emails")).toBeVisible();

  const served = await serveOldPage(page, site, "page.wasm", Infinity);
  await page.goto("about:blank");
  await page.goto("./");
  await expect(page.getByText("needs a reload")).toBeVisible();
  expect(served()).toBe(2);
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
