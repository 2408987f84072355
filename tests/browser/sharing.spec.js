import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";

import { expect, expectAccessible, openScenario, sdk, test } from "./harness/index.js";
import { card, downloaded, editSource, fileMenu, ledger, pipeline, press } from "./harness/steps.js";

const linkBox = (page) => page.getByRole("textbox", { name: "Link" });
const frozen = JSON.parse(readFileSync(new URL("fixtures/links.json", import.meta.url)));
const HOSTILE = `"'><img src=x onerror=alert(1)></script>&amp;`;

test("a link opens the same board in another browser", async ({ page, browser }) => {
  await page.goto("./");
  await editSource(page, (scenario) => scenario.queues.push({ name: "audit" }));
  await press(page, "Share");
  const link = await linkBox(page).inputValue();
  expect(link).toMatch(/\/some\/path\/#w1\..*[a-z0-9]$/);
  await expect(card(page.frameLocator("[title=Preview]"), "queue audit")).toBeAttached();
  await expectAccessible(page);

  const other = await browser.newPage();
  await other.goto(link);
  await expect(card(other, "queue audit")).toBeVisible();
  await expect(card(other, "consumer worker-2")).toBeVisible();
  await other.close();
});

test("the preview plays if the embed will", async ({ page }) => {
  await page.goto("./");
  await press(page, "Share");
  const transport = page.frameLocator("[title=Preview]").locator("[aria-label=transport]");
  await expect(transport).toContainText("Pause");
  await page.getByLabel("Start playing").uncheck();
  await expect(transport).toContainText("Play");
  await page.getByLabel("Open at this very moment").check();
  await expect(page.getByLabel("Start playing")).toBeDisabled();
});

test("a link can open at this very moment", async ({ page, context }) => {
  await page.goto("./");
  await press(card(page, "publisher shop"), "Publish");
  await expect(card(page, "consumer worker-1").getByRole("button", { name: "Ack", exact: true })).toBeVisible();
  await press(card(page, "consumer worker-1"), "Crash");
  await expect(card(page, "consumer worker-2")).toContainText("redelivered");
  await press(page, "Share");
  await page.getByLabel("Open at this very moment").check();

  const other = await context.newPage();
  await other.goto(await linkBox(page).inputValue());
  await expect(card(other, "consumer worker-2")).toContainText("redelivered");
  await press(other, "Play");
});

test("released links still open", async ({ page }) => {
  await page.goto(`./${frozen.moment}`);
  await expect(card(page, "consumer worker-2")).toContainText("redelivered");
  await expect(page.getByText("stopped matching")).toHaveCount(0);
});

test("a run that no longer matches opens its board and says where it stopped", async ({ page }) => {
  await page.goto(`./${frozen.diverging}`);
  await expect(page.getByText(/stopped matching at .* after \d+ of its moves/)).toBeVisible();
  await expect(ledger(page)).toContainText("1 published");
});

test("percent-encoding and trailing text are tolerated", async ({ page }) => {
  const { encodeLink } = await sdk();
  const mangles = [(link) => `${link}#?secret=abc`, (link) => `${link}).`, (link) => link.replaceAll(".", "%2E")];
  for (const [index, mangle] of mangles.entries()) {
    await page.goto(`./${mangle(await encodeLink(pipeline(`q${index}`)))}`);
    await expect(card(page, `queue q${index}`)).toBeVisible();
  }
});

const BROKEN = {
  "cut short": (link) => link.slice(0, -20),
  damaged: (link) => link.replace(/[a-z](?=.{15}$)|[^a-z](?=.{15}$)/, (letter) => (letter === "A" ? "B" : "A")),
  "newer version": (link) => link.replace("#w1", "#w9"),
  "not a Warren link": (link) => link.replace("#w", "#x"),
  "no built-in lesson": () => "#lesson=nonsense",
};
for (const [saying, breakLink] of Object.entries(BROKEN)) {
  test(`a broken link says "${saying}" and shows no scene`, async ({ page }) => {
    const { encodeLink } = await sdk();
    await page.goto(`./${breakLink(await encodeLink(pipeline("jobs")))}`);
    await expect(page.getByRole("alert")).toContainText(saying);
    await expect(page.locator('[aria-label^="queue "]')).toHaveCount(0);
    await press(page, "Go to the playground");
    await expect(card(page, "queue emails")).toBeVisible();
    expect(new URL(page.url()).hash).toBe("");
  });
}

test("a broken link typed over an open board hides that board and keeps its edits", async ({ page }) => {
  await page.goto("./");
  await editSource(page, (scenario) => scenario.queues.push({ name: "mine" }));
  await page.goto("./#w1.900.abc");
  await expect(page.getByRole("alert")).toContainText("cut short");
  await expect(page.locator('[aria-label^="queue "]')).toHaveCount(0);
  await expectAccessible(page);
  await press(page, "Go to the playground");
  await expect(card(page, "queue mine")).toBeVisible();
});

test("editing and sharing leave the browser's history alone", async ({ page }) => {
  await page.addInitScript(() => {
    window.historyCalls = 0;
    for (const name of ["pushState", "replaceState"]) history[name] = () => window.historyCalls++;
  });
  await openScenario(page, pipeline("jobs"));
  const state = () => page.evaluate(() => [history.length, location.href, window.historyCalls]);
  const before = await state();
  await editSource(page, (scenario) => scenario.queues.push({ name: "more" }));
  await expect(page.getByText("saved", { exact: true })).toBeVisible();
  await press(page, "Share");
  await page.getByLabel("Readers can").selectOption("watch");
  await expect(card(page.frameLocator("[title=Preview]"), "queue more")).toBeAttached();
  expect(await state()).toEqual(before);
});

test("a long link says so and offers the file", async ({ page }) => {
  const body = randomBytes(2000).toString("hex");
  await openScenario(page, pipeline("jobs", { body }));
  await press(page, "Share");
  await expect(page.getByText(/may cut one above 2,000/)).toBeVisible();
  const { name, bytes } = await downloaded(page, () => press(page, "Save as a file"));
  expect([name, JSON.parse(bytes).publishers[0].body]).toEqual(["about-jobs.warren.json", body]);
});

test("each snippet works, and a hostile title stays text in it", async ({ page, host }) => {
  await openScenario(page, { ...pipeline("jobs"), title: HOSTILE });
  await press(page, "Share");
  await page.getByLabel("Readers can").selectOption("watch");
  const snippets = {};
  for (const kind of ["Frame", "Element", "Markdown"]) {
    await page.getByRole("tab", { name: kind }).click();
    snippets[kind] = await page.getByRole("textbox", { name: "Snippet" }).inputValue();
  }
  expect(snippets.Markdown).not.toMatch(/[^\\]<img/);
  for (const kind of ["Frame", "Element"]) {
    await page.goto(host.put(`${kind}.html`, `<!doctype html>${snippets[kind]}`));
    const frame = page.frameLocator("iframe");
    await expect(card(frame, "queue jobs")).toBeVisible();
    await expect(frame.getByRole("button", { name: "Publish", disabled: false, exact: true })).toHaveCount(0);
    await expect(page.locator("img").or(page.locator("iframe"))).toHaveCount(1);
    if (kind === "Frame") await expect(page.locator("iframe")).toHaveAttribute("title", HOSTILE);
  }
});

test("the SVG is well formed and keeps names as text, and the PNG is twice its size", async ({ page }) => {
  await openScenario(page, { ...pipeline("<b>&\u0001"), title: HOSTILE });
  const svg = await downloaded(page, () => fileMenu(page, "Export as SVG"));
  const picture = await page.evaluate((text) => {
    const root = new DOMParser().parseFromString(text, "image/svg+xml").documentElement;
    const all = Array.from(root.querySelectorAll("*"));
    return { tags: [...new Set(all.map((it) => it.tagName))].sort(), text: root.textContent, width: root.getAttribute("width") };
  }, svg.bytes.toString());
  expect(picture.tags).toEqual(["path", "rect", "text", "title"]);
  for (const text of [HOSTILE, "<b>&", "worker", "0 ready"]) expect(picture.text).toContain(text);

  const png = await downloaded(page, () => fileMenu(page, "Export as PNG"));
  expect([png.bytes.toString("latin1", 1, 4), png.bytes.readUInt32BE(16)]).toEqual(["PNG", 2 * picture.width]);
});

test("a lesson is shared by its id, and the address follows it", async ({ page }) => {
  const [{ id }] = await (await page.request.get("lessons/index.json")).json();
  await page.goto(`./#lesson=${id}#?secret=abc`);
  await expect(page.locator(".lesson-slot")).not.toBeEmpty();
  await press(page, "Share");
  await expect(linkBox(page)).toHaveValue(new RegExp(`/#lesson=${id}$`));
  await press(page, "Close");
  await fileMenu(page, "New blank board");
  await expect(page).toHaveURL(/path\/$/);
});
