// Ordinary ways to lose work: a double click, full storage, a second tab, a reload.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { crc32, deflateRawSync } from "node:zlib";

import { dist, expect, expectAccessible, openScenario, sdk, test } from "./harness/index.js";
import { card, downloaded, editSource, fileMenu, fillStorage, ledger, pipeline, press } from "./harness/steps.js";

const button = (where, name) => where.getByRole("button", { name, exact: true });
const rows = (page) => page.getByRole("dialog").getByRole("listitem");
const row = (page, name) => page.getByRole("dialog").getByRole("listitem", { name, exact: true });
const status = (page) => page.locator(".save-status");
const source = (page) => page.getByRole("textbox", { name: "Scenario JSON" });
const question = (where) => where.getByRole("dialog", { name: "Replace unsaved work?" });
const addQueue = (page, name) => editSource(page, (scenario) => scenario.queues.push({ name }));
const lessonFile = () => readFileSync(join(dist, "lessons/ack.json"), "utf8");

/** As a hand does it: the page has time to change between the two clicks. */
async function doubleClick(page, target) {
  await target.hover();
  for (const clickCount of [1, 2]) {
    await page.mouse.down({ clickCount });
    await page.mouse.up({ clickCount });
    await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));
  }
}

async function withSaved(page, ...queues) {
  await page.goto("./");
  await page.evaluate((boards) => {
    for (const [index, board] of boards.entries()) localStorage[`warren.playground.1.0179876160000${index}.${index}`] = JSON.stringify(board);
  }, queues.map((queue) => pipeline(queue)));
  await page.reload();
  await expect(card(page, `queue ${queues.at(-1)}`)).toBeVisible();
}

const paste = (page, text) =>
  page.evaluate((text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", text);
    document.activeElement.dispatchEvent(new ClipboardEvent("paste", { bubbles: true, clipboardData }));
  }, text);

test("a double click deletes one playground, and the bin outlives the tab", async ({ page, context }) => {
  await withSaved(page, "a", "b", "c");
  await fileMenu(page, "Your playgrounds");
  await doubleClick(page, button(row(page, "About b"), "Delete"));
  await expect(rows(page)).toHaveText([/^About c/, /^About a/]);
  await press(row(page, "About a"), "Delete");
  await page.close();

  const later = await context.newPage();
  await later.goto("./");
  await fileMenu(later, "Your playgrounds");
  await later.getByText("Bin (2)").click();
  await expectAccessible(later);
  await press(row(later, "About b"), "Restore");
  await press(later, "Empty the bin…");
  await press(later, "Delete for good");
  await expect(rows(later)).toHaveText([/^About c/, /^About b/]);
});

test("a double click crashes once and rejects one message, while Publish counts every press", async ({ page }) => {
  await openScenario(page, { ...pipeline("jobs"), consumers: [{ name: "worker", queues: ["jobs"] }] });
  const worker = card(page, "consumer worker");
  await doubleClick(page, button(card(page, "publisher app"), "Publish"));
  await button(card(page, "publisher app"), "Publish").click({ clickCount: 3 });
  await expect(ledger(page)).toContainText("5 published");
  await expect(card(page, "queue jobs")).toContainText("5 unacked");
  await expect(worker).toContainText("5 held");
  await doubleClick(page, button(worker, "Reject").first());
  await expect(card(page, "queue jobs")).toContainText("4 unacked");
  await doubleClick(page, button(worker, "Crash"));
  await expect(card(page, "queue jobs")).toContainText("4 ready");
  await expect(button(worker, "Restart")).toBeVisible();
});

test("a double click deletes one row of the table", async ({ page }) => {
  await openScenario(page, { queues: ["a", "b", "c"].map((name) => ({ name })) });
  await page.getByRole("button", { name: /table/i }).click();
  const deletes = page.getByRole("table").getByRole("button", { name: /^Delete/ });
  await doubleClick(page, deletes.first());
  await expect(deletes).toHaveCount(2);
});

test("a second click does not reach what a closing dialog uncovers", async ({ page }) => {
  await page.goto("./");
  await press(page, "Share");
  const close = await button(page, "Close").boundingBox();
  // Whatever the layout, Publish is put under the dialog's Close button.
  await button(card(page, "publisher shop"), "Publish").evaluate((publish, close) => {
    publish.popover = "manual";
    publish.style.cssText = `position: fixed; margin: 0; left: ${close.x}px; top: ${close.y}px`;
  }, close);
  await press(page, "Close");
  await page.locator("[popover=manual]").evaluate((publish) => publish.showPopover());
  await press(page, "Share");
  await doubleClick(page, button(page, "Close"));
  await expect(ledger(page)).toContainText("0 published");
});

const ROUTES = {
  New: (page) => fileMenu(page, "New blank board"),
  "a link": async (page) => page.goto(`./${await (await sdk()).encodeLink(pipeline("other"))}`),
  "a pasted board": (page) => paste(page, JSON.stringify(pipeline("other"))),
  "a lesson": (page) => paste(page, "#lesson=ack"),
  "an example": async (page) => {
    await press(page, "Examples");
    await press(page, "Routing");
  },
  "an example's address": (page) => page.goto("./#example=routing"),
};
for (const [route, take] of Object.entries(ROUTES)) {
  test(`with full storage, ${route} asks before it replaces the board`, async ({ page }) => {
    await page.goto("./");
    await fillStorage(page);
    await addQueue(page, "mine");
    await take(page);
    const { bytes } = await downloaded(page, () => press(question(page), "Save as a file"));
    expect(bytes.toString()).toContain("mine");
    await press(question(page), "Cancel");
    await expect(card(page, "queue mine")).toBeVisible();
    await expect(page).toHaveURL(/path\/$/);
    await take(page);
    await press(question(page), "Discard and go on");
    await expect(card(page, "queue mine")).toHaveCount(0);
    // A pasted board would be saved at once, so the warning is true of it too.
    await expect(page.getByText("storage is full")).toHaveCount(route === "a pasted board" ? 1 : 0);
  });
}

test("with full storage a reload keeps the work, and the warning goes when saving works again", async ({ page }) => {
  await page.goto("./");
  await fillStorage(page);
  await addQueue(page, "mine");
  await page.reload();
  await expect(card(page, "queue mine")).toBeVisible();
  await expect(status(page)).toHaveText("not saved");
  await page.evaluate(() => localStorage.clear());
  await addQueue(page, "more");
  await expect(status(page)).toHaveText("saved");
  await expect(page.getByText("storage is full")).toHaveCount(0);
});

test("in a frame, New asks before it replaces edits", async ({ page, host, site }) => {
  await page.goto(host.put("index.html", `<!doctype html><iframe src="${site.url}" width="1100" height="650"></iframe>`));
  const frame = page.frameLocator("iframe");
  await addQueue(frame, "mine");
  await fileMenu(frame, "New blank board");
  await press(question(frame), "Cancel");
  await expect(card(frame, "queue mine")).toBeAttached();
});

test("the source view shows the board after Undo, and closes after Recreate", async ({ page }) => {
  await page.goto("./");
  await addQueue(page, "undone");
  await press(page, "Undo");
  await press(card(page, "publisher shop"), "Publish");
  await fileMenu(page, "Edit source");
  await expect(source(page)).not.toHaveValue(/undone/);
  await source(page).fill((await source(page).inputValue()).replace('"topic"', '"fanout"'));
  await press(page, "Apply");
  await press(page.getByRole("dialog"), "Recreate");
  await expect(source(page)).toHaveCount(0);
  await expect(card(page, "exchange orders")).toContainText("fanout");
});

test("source that was typed outlives a reload, and the header does not call it saved", async ({ page }) => {
  await page.goto("./");
  await addQueue(page, "mine");
  await fileMenu(page, "Edit source");
  await source(page).fill("{ half a thought");
  await page.reload();
  await expect(status(page)).toHaveText("source not applied");
  await fileMenu(page, "Edit source");
  await expect(source(page)).toHaveValue("{ half a thought");
  await press(page, "Revert");
  await expect(status(page)).toHaveText("saved");
});

test("a rename being typed outlasts another tab's save", async ({ page, context }) => {
  await withSaved(page, "a", "b");
  const other = await context.newPage();
  await other.goto("./");
  await fileMenu(page, "Your playgrounds");
  await press(row(page, "About a"), "Rename");
  await page.keyboard.type("Half");
  await addQueue(other, "more");
  await expect(rows(page).first()).toContainText("4 cards");
  await page.keyboard.type(" and half\n");
  await expect(rows(page)).toHaveText([/^About b/, /^Half and half/]);
});

test("a tab follows its playground when another renames it, and says when another deletes it", async ({ page, context }) => {
  await withSaved(page, "a", "b");
  await fileMenu(page, "Your playgrounds");
  await press(row(page, "About a"), "Open");
  const other = await context.newPage();
  await other.goto("./");
  await expect(card(other, "queue a"), "a return visit opens the last one opened").toBeVisible();
  await fileMenu(other, "Your playgrounds");
  await press(row(other, "About b"), "Open");
  await fileMenu(other, "Your playgrounds");
  await press(row(other, "About a"), "Rename");
  await other.keyboard.type("Renamed\n");
  await expect(page.getByRole("banner")).toContainText("Renamed");
  await page.reload();
  await expect(card(page, "queue a")).toBeVisible();
  await press(row(other, "Renamed"), "Delete");
  await expect(status(page)).toHaveText("deleted");
});

test("a lesson from a file outlives a reload, and Back returns to the board", async ({ page }) => {
  await withSaved(page, "a");
  await paste(page, lessonFile());
  await expect(page.locator(".lesson-slot")).not.toBeEmpty();
  await page.reload();
  await expect(page.locator(".lesson-slot")).not.toBeEmpty();
  await page.goBack();
  await expect(card(page, "queue a")).toBeVisible();
  await expect(page.locator(".lesson-slot")).toBeEmpty();
});

test("pasting ordinary text does nothing, and a damaged board leaves the dialog open", async ({ page }) => {
  await page.goto("./");
  await press(page, "Lessons");
  await paste(page, "remember the milk");
  await paste(page, '{"warren": 1, "queus": []}');
  await expect(page.getByRole("dialog", { name: "Lessons" }).getByRole("alert")).toHaveText(/did you mean "queues"/);
});

test("a link's mode ends with the link", async ({ page }) => {
  await page.goto("./?mode=watch&from=mail#example");
  await expect(card(page, "queue emails")).toBeVisible();
  await fileMenu(page, "New blank board");
  await expect(page).toHaveURL(/path\/\?from=mail$/);
  await press(page, "File");
  await expect(page.getByRole("menuitem", { name: "Edit source…" })).toBeVisible();
});

test("in a lesson, Share offers only what a lesson's link can do", async ({ page }) => {
  await page.goto("./#lesson=ack");
  await expect(page.locator(".lesson-slot")).not.toBeEmpty();
  await press(page, "Share");
  await expect(page.getByLabel("Open at this very moment")).toBeDisabled();
  await expect(page.getByLabel("Readers can")).toBeDisabled();
});

test("a draft is saved like a playground, and is not shared while nobody could open it", async ({ page }) => {
  await page.goto("./");
  await press(page, "Lessons");
  await press(page, "Make a lesson from this board");
  await page.locator(".lesson-slot").getByLabel("Title").first().fill("x".repeat(2000));
  await press(page, "Share");
  await expect(page.getByRole("dialog")).toContainText("cannot be shared yet");
  await page.reload();
  await expect(page.locator(".lesson-slot").getByLabel("Title").first()).toHaveValue("x".repeat(2000));
  await fileMenu(page, "Your playgrounds");
  await expect(rows(page)).toHaveText([/lesson draft/]);
});

test("a link with a very long run opens at once, and its replay can be cancelled", async ({ page }) => {
  const queues = Array.from({ length: 300 }, (_, index) => ({ name: `q${index}`, arguments: { "x-max-length": 1 } }));
  const scenario = {
    warren: 1,
    title: "A wide fan",
    exchanges: [{ name: "x", type: "fanout" }],
    queues,
    bindings: queues.map(({ name }) => ({ source: "x", destination: name })),
    publishers: [{ name: "p", exchange: "x", count: 1e9, every_ms: 1 }],
  };
  const packed = deflateRawSync(`s${JSON.stringify(scenario)}\0${JSON.stringify({ until_ms: 300_000 })}`);
  const data = packed.toString("base64url");
  await page.goto(`./#w1.${data.length}.${data}.${crc32(packed).toString(16).padStart(8, "0")}`);
  await expect(page.getByRole("progressbar")).toBeVisible();
  await press(page, "Cancel");
  await expect(page.getByRole("progressbar")).toHaveCount(0);
  await expect(page.getByRole("banner")).toContainText("A wide fan");
});
