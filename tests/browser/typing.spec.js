// What is typed is kept, or stays in view with the reason why it is not applied.
import { expect, expectAccessible, openScenario, test } from "./harness/index.js";
import { card, enter, ledger, line, press, select, side, tab, unfold } from "./panels.js";

const saved = (page) => page.getByRole("banner").getByText("saved", { exact: true });
const ttl = (page) => side(page).getByLabel("x-message-ttl");

async function typeTtl(page) {
  await openScenario(page, line({ publisher: { count: 2 }, consumer: { prefetch: 1 } }));
  await expect(ledger(page)).toContainText("2 published");
  await select(page, "queue jobs");
  await unfold(side(page), "Time and length limits");
  await ttl(page).fill("60000");
}

test("a TTL that needs Recreate waits through a click elsewhere, a reload and a second tab", async ({ page, context }) => {
  await typeTtl(page);
  await select(page, "consumer worker");
  const note = "Not applied: Message TTL (ms) of queue jobs";
  await expect(page.getByText(note)).toBeVisible();
  await expect(page.getByRole("banner")).toContainText("1 not applied");
  await expectAccessible(page);
  await page.reload();
  await expect(page.getByText(note)).toBeVisible();
  const other = await context.newPage();
  await other.goto("./");
  await press(other, "Show");
  await expect(ttl(other)).toHaveValue("60000");
  await press(side(other), "Recreate");
  await expect(side(other)).toContainText("message-ttl is 60000, from its argument.");
  await expect(saved(other)).toBeVisible();
});

test("on a phone, Recreate is in view", async ({ page }) => {
  await page.setViewportSize({ width: 390, height: 844 });
  await openScenario(page, line({ publisher: { count: 1 }, consumers: [] }));
  await expect(ledger(page)).toContainText("1 published");
  await card(page, "queue jobs").press("Enter");
  await unfold(side(page), "Time and length limits");
  await ttl(page).evaluate((field) => field.scrollIntoView({ block: "end" }));
  await enter(ttl(page), "60000");
  await expect(side(page).getByRole("button", { name: "Recreate" })).toBeInViewport({ ratio: 1 });
});

for (const [name, open, label, text] of [
  ["the title", () => {}, "Title", "Typed and not left"],
  ["a body", (page) => select(page, "publisher shop"), "Body", "two\nlines"],
  ["a table cell", (page) => press(page, "Table"), "Prefetch of consumer worker-2", "17"],
]) {
  test(`${name}, typed and not left, is not called saved and survives a reload`, async ({ page }) => {
    await page.goto("./");
    await enter(side(page).getByLabel("Title"), "Mine");
    await expect(saved(page)).toBeVisible();
    await open(page);
    await page.getByLabel(label).last().fill(text);
    await expect(saved(page)).toHaveCount(0, { timeout: 2000 });
    await page.reload();
    await open(page);
    await expect(page.getByLabel(label).last()).toHaveValue(text);
    await expect(saved(page)).toBeVisible();
  });
}

test("text that cannot be applied survives a reload with its reason, until Escape takes it back", async ({ page }) => {
  await page.goto("./");
  await select(page, "consumer worker-1");
  await side(page).getByLabel("Prefetch").fill("many");
  await page.reload();
  await select(page, "consumer worker-1");
  await expect(side(page).getByLabel("Prefetch")).toHaveValue("many");
  await expect(side(page).getByRole("alert")).toContainText("whole number");
  await side(page).getByLabel("Prefetch").press("Escape");
  await expect(side(page).getByLabel("Prefetch")).toHaveValue("1");
});

test("a pinned result survives a reload, and runs again the same after an edit within it", async ({ page }) => {
  await openScenario(page, line({ publisher: { count: 30, burst: 30 }, consumer: { ack: "by-hand", prefetch: 5 } }));
  await expect(card(page, "queue jobs")).toContainText("25 ready");
  await select(page, "consumer worker");
  await press(card(page, "consumer worker"), "Crash");
  await side(page).getByLabel("Acknowledgement").selectOption("auto");
  await tab(page, "Charts");
  await press(side(page), "Pin this result");
  await page.reload();
  await tab(page, "Charts");
  await press(side(page), "Run again");
  const cells = (name) => side(page).getByRole("row", { name }).getByRole("cell");
  await expect(cells("waiting")).toHaveText(["30", "30"]);
  await expect(cells("lost")).toHaveCount(0);
});
