import { execFileSync } from "node:child_process";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { brotliCompressSync } from "node:zlib";

import { dist, expect, sdk, test as base } from "./harness/index.js";
import { card, ledger, pipeline, redeliver } from "./harness/steps.js";

const test = base.extend({
  course: ({ page, host, site }, use) =>
    use(async (html) => {
      const listen = `heard = []; for (const type of ["ready", "change", "result", "resize", "error"])
        document.addEventListener(type, ({ detail }) => heard.push({ type, detail }), true)`;
      const head = `<!doctype html><script>${listen}</script><script src="${site.url}embed.js"></script>`;
      await page.goto(host.put("index.html", `${head}<body>${html}`));
    }),
});

const frameOf = (page, index = 0) => page.locator("warren-playground").nth(index).frameLocator("iframe");
const heard = (page, type) => page.evaluate((type) => window.heard.filter((it) => it.type === type).map((it) => it.detail), type);

test("the script is under 3 kB of brotli", () => {
  expect(brotliCompressSync(readFileSync(join(dist, "embed.js"))).length).toBeLessThan(3000);
});

test("it takes inline JSON, a src, a link or a lesson", async ({ page, host, course }) => {
  host.put("board.json", JSON.stringify(pipeline("fetched")));
  const [{ id }] = JSON.parse(readFileSync(join(dist, "lessons/index.json")));
  await course(`
    <warren-playground><script type="application/json">${JSON.stringify(pipeline("inline"))}</script></warren-playground>
    <warren-playground src="board.json"></warren-playground>
    <warren-playground link="https://example.org/${await (await sdk()).encodeLink(pipeline("linked"))}"></warren-playground>
    <warren-playground lesson="${id}"></warren-playground>`);
  for (const [index, queue] of ["inline", "fetched", "linked", undefined].entries()) {
    await page.locator("warren-playground").nth(index).scrollIntoViewIfNeeded();
    const frame = frameOf(page, index);
    await expect(queue ? card(frame, `queue ${queue}`) : frame.locator(".lesson-slot > *").first()).toBeVisible();
  }
});

test("a src that is missing is said in the frame and as an event", async ({ page, course, problems }) => {
  problems.allow(/404.*gone\.json/);
  await course('<warren-playground src="gone.json"></warren-playground>');
  await expect(frameOf(page).getByRole("alert")).toContainText("gone.json could not be loaded (404)");
  expect(await heard(page, "error")).toEqual([{ message: "gone.json could not be loaded (404)." }]);
});

test("attributes set the mode, panels, theme and autoplay", async ({ page, course }) => {
  await course('<warren-playground mode="interact" panels="transport" theme="dark" autoplay="false" speed="2"></warren-playground>');
  const frame = frameOf(page);
  await expect(card(frame, "publisher shop").getByRole("button", { name: "Publish" })).toBeVisible();
  await expect(frame.getByRole("button", { name: "Play", exact: true })).toBeVisible();
  await expect(ledger(frame).or(frame.getByRole("button", { name: "Share" }))).toHaveCount(0);
  await expect(frame.locator("html")).toHaveCSS("color-scheme", "dark");
});

test("its methods drive the playground, in order, and its events report", async ({ page, course }) => {
  await course("<warren-playground></warren-playground>");
  const states = await page.locator("warren-playground").evaluate(async (playground, scenario) => {
    playground.load({ scenario });
    playground.pause();
    await playground.act({ action: "publish", target: "app" });
    const before = await playground.getState();
    for (let step = 0; step < 30; step++) await playground.step();
    const after = await playground.getState();
    const reset = await playground.reset();
    const restored = await playground.setState(after);
    const refusal = await playground.act({ action: "ack", target: "nobody" }).catch((error) => error.message);
    return { before, after, reset, restored, refusal, played: await playground.play() };
  }, pipeline("jobs"));
  expect(states).toMatchObject({
    before: { playing: false, ledger: { published: 1, done: 0 }, board: { title: "About jobs" } },
    after: { ledger: { done: 1 } },
    reset: { ledger: { published: 0 } },
    restored: { ledger: states.after.ledger, now_ms: states.after.now_ms, playing: false },
    refusal: expect.stringContaining("nobody"),
    played: { playing: true },
  });
  expect(await heard(page, "ready")).toHaveLength(1);
  expect(await heard(page, "change")).toContainEqual(expect.objectContaining({ ledger: states.after.ledger }));
});

test("it sizes itself to its board", async ({ page, course }) => {
  const tall = { warren: 1, queues: [0, 1, 2, 3].map((row) => ({ name: `q${row}`, position: [0, 200 * row] })) };
  await course(`<warren-playground>${JSON.stringify(tall)}</warren-playground>`);
  await expect(page.locator("warren-playground")).toHaveCSS("height", "720px");
  await page.locator("warren-playground").evaluate((it, scenario) => it.load({ scenario }), pipeline("jobs"));
  await expect(page.locator("warren-playground")).toHaveCSS("height", "460px");
});

test("it follows the host's theme", async ({ page, course }) => {
  await course("<warren-playground></warren-playground>");
  const isDark = () => frameOf(page).locator("html").evaluate(() => matchMedia("(prefers-color-scheme: dark)").matches);
  await page.emulateMedia({ colorScheme: null });
  await expect(card(frameOf(page), "queue emails")).toBeVisible();
  expect(await isDark()).toBe(false);
  await page.evaluate(() => (document.body.style.cssText = "background: #111; color: #ddd"));
  await expect.poll(isDark).toBe(true);
});

test("ten on a page load as they near the screen, and download the wasm once", async ({ page, course }) => {
  const downloads = [];
  // Routing turns the browser's cache off.
  await page.route("**/*.wasm", (route) => (downloads.push(route.request().url()), route.continue()));
  await course("<warren-playground></warren-playground>".repeat(10));
  await expect(card(frameOf(page), "queue emails")).toBeVisible();
  expect(await page.locator("iframe").count()).toBeLessThan(5);
  for (let index = 0; index < 10; index++) {
    await page.locator("warren-playground").nth(index).scrollIntoViewIfNeeded();
    await expect(card(frameOf(page, index), "queue emails")).toBeVisible();
  }
  expect(downloads).toEqual([...new Set(downloads)]);
});

test("it copes with pages that swap without a load", async ({ page, course }) => {
  const html = (queue) => `<warren-playground>${JSON.stringify(pipeline(queue))}</warren-playground>`;
  await course(html("first"));
  await expect(card(frameOf(page), "queue first")).toBeVisible();
  await page.evaluate((next) => (document.body.innerHTML = next), html("second"));
  await expect(card(frameOf(page), "queue second")).toBeVisible();
  await page.evaluate(() => document.body.append(document.querySelector("warren-playground")));
  await expect(card(frameOf(page), "queue second")).toBeVisible();
  await expect(page.locator("iframe")).toHaveCount(1);
});

test("a MkDocs site built from the manual's snippets works", async ({ page, host }) => {
  const manual = readFileSync("docs/embedding.md", "utf8").split("## MkDocs")[1];
  const block = (language) => manual.match(new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, "s"))[1];
  host.put("mkdocs.yml", `${block("yaml")}theme: {name: mkdocs, highlightjs: false}\n`);
  host.put("docs/queues.md", block("markdown"));
  cpSync(dist, join(host.folder, "docs/warren"), { recursive: true });
  execFileSync("mkdocs", ["build", "--quiet", "--strict"], { cwd: host.folder });
  await page.goto(`${host.url}site/queues/`);
  await redeliver(frameOf(page));
});
