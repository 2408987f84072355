// The plain link in a plain frame, in each kind of host.
import { cpSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

import { dist, expect, sdk, test } from "./harness/index.js";
import { card, editSource, ledger, pipeline, press, redeliver } from "./harness/steps.js";

const OPEN_EDX = "allow-forms allow-popups allow-popups-to-escape-sandbox allow-presentation allow-same-origin allow-scripts";
const BUSY = pipeline("jobs", { count: 1_000_000, every_ms: 2 });

const hostPage = (src, attributes = 'width="800" height="500"', before = "") => `<!doctype html>
  <script>heard = []; addEventListener("message", ({ data }) => heard.push(data))</script>
  <body style="margin:0">${before}<iframe src="${src}" ${attributes} style="border:0"></iframe><p style="height:3000px">`;

async function openFramed(page, host, ...how) {
  await page.goto(host.put("index.html", hostPage(...how)));
  const frame = page.frameLocator("iframe");
  await expect(ledger(frame)).toBeAttached();
  return frame;
}

/** Sends a command of the postMessage API and waits for its answer. */
const command = (page, fields) =>
  page.evaluate((fields) => new Promise((resolve) => {
    const id = Math.random();
    addEventListener("message", ({ data }) => data.id === id && resolve(data));
    frames[0].postMessage({ warren: 1, id, ...fields }, "*");
  }), fields);

const frameTicks = (page, count) =>
  page.evaluate(async (count) => {
    while (count--) await new Promise(requestAnimationFrame);
  }, count);

/** The journey, then the worker and a built-in lesson, which are loaded later. */
async function worksWhole(where, openLesson) {
  await redeliver(where);
  await press(where, "File");
  await where.getByRole("menu").getByLabel("Review and export").click();
  await expect(where.getByRole("dialog")).toContainText("delivery limit");
  await press(where, "Close");
  await openLesson();
  await expect(where.locator(".lesson-slot")).not.toBeEmpty();
}

const firstLesson = async (page) => (await (await page.request.get("lessons/index.json")).json())[0].id;

const FRAMES = {
  "a cross-site frame": ["", ""],
  "Open edX's sandbox": ["", `sandbox="${OPEN_EDX}"`],
  "a sandbox that allows only scripts": ["", 'sandbox="allow-scripts"'],
  "that sandbox, as one file": ["warren.html", 'sandbox="allow-scripts"'],
};
for (const [name, [file, sandbox]] of Object.entries(FRAMES)) {
  test(`everything works in ${name}`, async ({ page, host, site }) => {
    const frame = await openFramed(page, host, site.url + file, `width="1200" height="700" ${sandbox}`);
    await worksWhole(frame, async () => command(page, { command: "load", lesson: await firstLesson(page) }));
  });
}

test("warren.html alone works from file://", async ({ page, host }) => {
  const file = join(host.folder, "warren.html");
  cpSync(join(dist, "warren.html"), file);
  await page.goto(pathToFileURL(file).href);
  await worksWhole(page, async () => page.goto(`${pathToFileURL(file)}#lesson=${await firstLesson(page)}`));
  await press(page, "Share");
  await expect(page.frameLocator("[title=Preview]").locator(".lesson-slot")).not.toBeEmpty();
});

test("index.html opened from file:// goes to the one-file build", async ({ page }) => {
  await page.goto(pathToFileURL(join(dist, "index.html")) + (await (await sdk()).encodeLink(pipeline("jobs"))));
  await expect(card(page, "queue jobs")).toBeVisible();
});

for (const [width, height] of [[800, 500], [390, 600]]) {
  test(`the journey fits ${width}×${height} without scrollbars, and opens in full`, async ({ page, host, site }) => {
    const frame = await openFramed(page, host, site.url, `width="${width}" height="${height}"`);
    await redeliver(frame);
    const overflow = await frame.locator("html").evaluate((it) => [it.scrollWidth - it.clientWidth, it.scrollHeight - it.clientHeight]);
    expect(overflow).toEqual([0, 0]);
    const link = frame.getByRole("link", { name: "Open in full" });
    await expect(link).toBeInViewport({ ratio: 1 });
    const [full] = await Promise.all([page.context().waitForEvent("page"), link.click()]);
    await expect(ledger(full)).toContainText("1 done");
  });
}

test("a frame takes no focus, and leaves the wheel to its host", async ({ page, host, site }) => {
  await openFramed(page, host, site.url);
  await expect(page.locator("body")).toBeFocused();
  await page.mouse.move(400, 120);
  await page.mouse.wheel(0, 200);
  await expect.poll(() => page.evaluate(() => scrollY)).toBeGreaterThan(0);
});

test("a frame leaves touch scrolling to its host", async ({ page, host, site }) => {
  await openFramed(page, host, site.url);
  const session = await page.context().newCDPSession(page);
  await session.send("Emulation.setTouchEmulationEnabled", { enabled: true });
  const touch = (type, y) => session.send("Input.dispatchTouchEvent", { type, touchPoints: y ? [{ x: 300, y }] : [] });
  await touch("touchStart", 350);
  for (let y = 330; y > 100; y -= 20) await touch("touchMove", y);
  await touch("touchEnd");
  await expect.poll(() => page.evaluate(() => scrollY)).toBeGreaterThan(0);
});

test("a broken link in a frame says so without taking the focus", async ({ page, host, site }) => {
  const frame = await openFramed(page, host, `${site.url}#w1.900.abc`);
  await expect(frame.getByRole("alert")).toContainText("cut short");
  await expect(page.locator("body")).toBeFocused();
});

test("an idle frame asks for no animation frames or timers", async ({ page, host, site }) => {
  await page.addInitScript(() => {
    window.wakeUps = 0;
    for (const name of ["requestAnimationFrame", "setTimeout", "setInterval"]) {
      const original = window[name];
      window[name] = (call, ...rest) => original(() => (window.wakeUps++, call(performance.now())), ...rest);
    }
  });
  const frame = await openFramed(page, host, site.url);
  await expect(async () => {
    const wakeUps = () => frame.locator("html").evaluate(() => window.wakeUps);
    const before = await wakeUps();
    await frameTicks(page, 90);
    expect(await wakeUps()).toBe(before);
  }).toPass({ timeout: 30_000 });
});

test("time stands still off screen and on a slide that is not shown", async ({ page, host, site }) => {
  await openFramed(page, host, site.url + (await (await sdk()).encodeLink(BUSY)));
  const moves = async () => {
    const now = async () => (await command(page, { command: "getState" })).result.now_ms;
    const before = await now();
    await frameTicks(page, 20);
    return (await now()) > before;
  };
  const changes = [
    [() => scrollTo(0, 2000), false],
    [() => scrollTo(0, 0), true],
    [() => frames[0].postMessage("slide:stop", "*"), false],
    [() => frames[0].postMessage("slide:start", "*"), true],
  ];
  await expect.poll(moves).toBe(true);
  for (const [change, moving] of changes) {
    await page.evaluate(change);
    await expect.poll(moves).toBe(moving);
  }
});

test("an answer carries its command's id, to the last digit", async ({ page, host, site }) => {
  await openFramed(page, host, `${site.url}#embed`);
  const ids = ["text", ...Array.from({ length: 100 }, (_, index) => Math.sin(index + 1) ** 2)];
  await page.evaluate((ids) => ids.forEach((id) => frames[0].postMessage({ warren: 1, id, command: "pause" }, "*")), ids);
  await expect.poll(() => page.evaluate(() => window.heard.filter((it) => it.result).map((it) => it.id))).toEqual(ids);
});

test("the host hears ready and its size, and errors name their cause", async ({ page, host, site }) => {
  await openFramed(page, host, `${site.url}#embed`);
  await expect.poll(() => page.evaluate(() => window.heard)).toEqual(expect.arrayContaining([
    expect.objectContaining({ warren: 1, event: "ready" }),
    { subject: "lti.frameResize", height: expect.any(Number) },
  ]));
  const refusals = [
    [{ command: "dance" }, 'no command "dance"'],
    [{ warren: 2, command: "play" }, "version 1"],
    [{ command: "load", scenario: { warren: 1, queus: [] } }, 'did you mean "queues"'],
    [{ command: "load", example: true, options: { mode: "look" } }, "watch, interact or edit"],
    [{ command: "act", action: { action: "publish", target: "nobody" } }, "nobody"],
  ];
  for (const [request, cause] of refusals) expect((await command(page, request)).error).toContain(cause);
});

test("only the parent window is obeyed", async ({ page, host, site }) => {
  await openFramed(page, host, site.url);
  await page.evaluate(() => new Promise((resolve) => {
    const send = 'parent.frames[0].postMessage({ warren: 1, command: "pause" }, "*")';
    document.body.append(Object.assign(document.createElement("iframe"), { srcdoc: `<script>${send}</script>`, onload: resolve }));
  }));
  expect((await command(page, { command: "getState" })).result.playing).toBe(true);
});

test("a frame neither shows nor changes the user's saved playgrounds", async ({ page, host, site }) => {
  await page.goto("./");
  await editSource(page, (scenario) => scenario.queues.push({ name: "private" }));
  // The same site as the playground, so that the frame has the same storage.
  await page.goto(host.put("index.html", hostPage(site.url)).replace("localhost", "127.0.0.1"));
  const frame = page.frameLocator("iframe");
  await expect(card(frame, "queue emails")).toBeVisible();
  await expect(card(frame, "queue private")).toHaveCount(0);
  await editSource(frame, (scenario) => scenario.queues.push({ name: "framed" }));
  await page.goto("./");
  await expect(card(page, "queue private")).toBeVisible();
});
