import { expect, expectAccessible, openScenario, test } from "./harness/index.js";
import { downloaded, ledger, press } from "./harness/steps.js";

const workers = [10, 100].map((work_ms) => ({ name: `takes-${work_ms}`, queues: ["jobs"], ack: "after-work", work_ms }));
const uneven = {
  warren: 1,
  title: "Uneven",
  latency_ms: 0,
  store_ms: 0,
  queues: [{ name: "jobs" }],
  publishers: [{ name: "shop", routing_key: "jobs", count: 22, burst: 22 }],
  consumers: workers,
};

const saved = async (page, scope, name) => (await downloaded(page, () => press(scope, name))).bytes;

test("the results lead to the message that was done out of turn, and save as a table", async ({ page }) => {
  await openScenario(page, uneven);
  await expect(ledger(page)).toContainText("22 done", { timeout: 30_000 });
  await press(page, "Results");
  const side = page.getByRole("complementary");
  await expect(side.locator("summary", { hasText: "drain time" })).toContainText("1.1 s");
  await expect(side.locator("summary", { hasText: "takes-10" }).first()).toContainText("10%");
  expect(`${await saved(page, side, "Save as CSV")}`).toContain('"run","","wait, max (ms)",1100\r\n');
  await side.getByText("out of order", { exact: true }).click();
  await expectAccessible(page);
  await side.getByRole("listitem").filter({ hasText: "after message 21" }).first().getByRole("button").click();
  await expect(side.getByRole("heading", { name: "Message 20" })).toBeVisible();
});

test("a range shows which prefetch drains soonest, and gives it to the board", async ({ page }) => {
  await openScenario(page, uneven);
  await press(page, "Results");
  await press(page, "Try a range…");
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Values").fill("1, 250");
  await press(dialog, "Run the range");
  await expect(dialog.getByRole("status").first()).toHaveText("2 of 2 runs.");
  await expect(dialog.getByRole("row").nth(1)).toContainText("200 ms");
  await expect(dialog.getByRole("row").nth(2)).toContainText("1.1 s");
  await expectAccessible(page);
  expect((await saved(page, dialog, "Save the picture")).subarray(1, 4).toString()).toBe("PNG");
  await press(dialog, "Use 1");
  await page.getByRole("group", { name: "consumer takes-100" }).getByText("takes-100", { exact: true }).click();
  await expect(page.getByRole("complementary").getByLabel("Prefetch")).toHaveValue("1");
});
