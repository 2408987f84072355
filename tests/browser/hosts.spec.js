// What a host page is told must be true, and it must always be told something.
import { expect, test as base } from "./harness/index.js";
import { card, editSource, pipeline, press } from "./harness/steps.js";

const test = base.extend({
  playground: ({ page, host, site }, use) =>
    use(async (attributes = "", before = "") => {
      const script = `<script src="${site.url}embed.js"></script>`;
      await page.goto(host.put("index.html", `<!doctype html>${script}<body>${before}<warren-playground ${attributes}></warren-playground>`));
      return page.locator("warren-playground");
    }),
});

const frameOf = (page) => page.frameLocator("iframe");
const failureOf = (element) => element.evaluate((it) => it.getState().then(() => "", (error) => error.message));

/** A state whose run is this many milliseconds of a busy board, with no step count or ledger to check. */
const longState = (until_ms) => ({ scenario: pipeline("jobs", { count: 1_000_000, every_ms: 2 }), run: { until_ms } });

test("setState brings back a lesson where it was", async ({ page, playground }) => {
  const element = await playground('lesson="ack"');
  const panel = frameOf(page).locator(".lesson-slot");
  await expect(panel).not.toBeEmpty();
  const state = await element.evaluate(async (it) => {
    const { publishers } = (await it.getState()).board;
    await it.act({ action: "publish", target: publishers[0].name });
    await it.step();
    return it.getState();
  });
  const words = await panel.innerText();
  await element.evaluate((it) => it.load({ example: true }));
  await expect(panel).toBeEmpty();
  expect(await element.evaluate((it, state) => it.setState(state), state)).toMatchObject({ ledger: state.ledger, now_ms: state.now_ms });
  await expect(panel).toHaveText(words, { useInnerText: true });
});

test("setState fails when it cannot come back to the moment", async ({ playground }) => {
  const element = await playground();
  const [tooLong, kept, mismatch] = await element.evaluate(async (it) => {
    await it.pause();
    await it.act({ action: "publish", target: "shop" });
    const state = await it.getState();
    const failure = (run) => it.setState({ ...state, run: { ...state.run, ...run } }).then(() => "", (error) => error.message);
    return [await failure({ steps: 1e9 }), await it.getState(), await failure({ ledger: state.run.ledger ^ 1 })];
  });
  expect(tooLong).toContain("longer than the limit");
  expect(kept.ledger.published).toBe(1);
  expect(mismatch).toContain("stopped matching");
});

test("a long run is replayed in slices, off screen too, and answered at its end", async ({ playground }) => {
  const element = await playground("", '<p style="height: 5000px">');
  const restored = await element.evaluate((it, state) => it.setState(state), longState(6000));
  expect(restored).toMatchObject({ now_ms: 6000, playing: false });
  expect(restored.ledger.done).toBeGreaterThan(2900);
});

test("a reader can cancel a long replay, and the host hears of it", async ({ page, playground }) => {
  const element = await playground();
  const answer = element.evaluate((it, state) => it.setState(state).catch((error) => error.message), longState(2_000_000));
  await expect(frameOf(page).getByRole("progressbar")).toBeVisible();
  await press(frameOf(page), "Cancel");
  expect(await answer).toContain("cancelled");
  await expect(card(frameOf(page), "queue jobs")).toBeVisible();
});

test("promises fail when the site is not there", async ({ playground, site, problems }) => {
  problems.allow(/404/);
  expect(await failureOf(await playground(`site="${site.url}nowhere/"`))).toContain("There is no Warren at");
});

test("site may lack its final slash", async ({ playground, site }) => {
  expect(await failureOf(await playground(`site="${site.url.slice(0, -1)}"`))).toBe("");
});

test("the element goes on after its frame is reloaded", async ({ page, playground }) => {
  const element = await playground('lesson="ack"');
  await expect(frameOf(page).locator(".lesson-slot")).not.toBeEmpty();
  await Promise.all([page.waitForEvent("framenavigated"), page.frames()[1].evaluate(() => location.reload())]);
  await expect(frameOf(page).locator(".lesson-slot")).not.toBeEmpty();
  expect(await failureOf(element)).toBe("");
});

test("a removed attribute ends, and an option leaves the reader's edits alone", async ({ page, playground }) => {
  const element = await playground('mode="watch" panels="transport"');
  const frame = frameOf(page);
  await expect(card(frame, "queue emails")).toBeVisible();
  await element.evaluate((it) => ["mode", "panels"].forEach((name) => it.removeAttribute(name)));
  await editSource(frame, (scenario) => scenario.queues.push({ name: "mine" }));
  await element.evaluate((it) => it.setAttribute("theme", "dark"));
  await expect(frame.locator("html")).toHaveCSS("color-scheme", "dark");
  await expect(card(frame, "queue mine")).toBeAttached();
});

test("a src of definitions leaves the focus with the host", async ({ page, host, playground }) => {
  const queues = ["a", "b"].map((vhost) => ({ name: "jobs", vhost }));
  host.put("definitions.json", JSON.stringify({ rabbit_version: "4.2.5", vhosts: [{ name: "a" }, { name: "b" }], queues }));
  await playground('src="definitions.json"', "<input autofocus>");
  await expect(frameOf(page).getByRole("dialog").getByRole("button", { name: /^a/ })).toBeVisible();
  expect(await page.evaluate(() => document.activeElement.tagName)).toBe("INPUT");
});

test("the element is as light as its page on a dark system", async ({ page, playground }) => {
  await page.emulateMedia({ colorScheme: "dark" });
  await playground();
  await expect(frameOf(page).locator("html")).toHaveCSS("color-scheme", "light");
});

test("a host can hide Open in full", async ({ page, playground }) => {
  await playground('full="false"');
  await expect(card(frameOf(page), "queue emails")).toBeVisible();
  await expect(frameOf(page).getByRole("link", { name: "Open in full" })).toHaveCount(0);
});

test("Share offers the element as a script that React runs, and never from the one-file build", async ({ page }) => {
  for (const [file, text] of [["", /embed\.js" async/], ["warren.html", /needs the whole Warren site/]]) {
    await page.goto(`./${file}`);
    await press(page, "Share");
    await expect(page.getByLabel("Theme")).toContainText("As the system");
    await page.getByRole("tab", { name: "Element" }).click();
    const panel = page.getByRole("tabpanel", { name: "Element" });
    await expect.poll(() => panel.evaluate((it) => it.querySelector("textarea")?.value ?? it.textContent)).toMatch(text);
  }
});
