// The board and the table lose nothing that was typed or removed.
import { button, card, expectLedger, line, pick, press } from "./board.js";
import { expect, expectAccessible, openScenario, test } from "./harness/index.js";

const TOO_LONG = "k".repeat(300);

async function openTable(page, scenario) {
  await openScenario(page, scenario);
  await button(page, "Table").click();
}

test("undo brings back a deleted queue with its messages, though the run has gone on", async ({ page }) => {
  const scenario = line({ publisher: { count: 27, burst: 27 }, consumer: null });
  scenario.queues.push({ name: "ticks" });
  scenario.publishers.push({ name: "clock", routing_key: "ticks", count: 100_000, every_ms: 50 });
  await openScenario(page, scenario);
  await expect(card(page, "queue jobs")).toContainText("27 ready");
  await pick(card(page, "queue jobs"), "More", "Delete");
  await expectLedger(page, "27 discarded");
  const ticks = await card(page, "queue ticks").textContent();
  await expect(card(page, "queue ticks")).not.toHaveText(ticks);
  await button(page, "Undo").click();
  await expect(card(page, "queue jobs")).toContainText("27 ready");
});

test("rewound to before they were added, cards are drawn idle and still work", async ({ page }) => {
  await page.goto("./");
  await press(page, "publisher shop", "Publish");
  await expectLedger(page, "1 confirmed");
  for (const kind of ["publisher", "queue", "consumer"]) await button(page, `Add ${kind}`).click();
  await page.getByRole("slider", { name: "Timeline" }).fill("0");
  await expect(page.getByText("added later")).toHaveCount(3);
  await expectAccessible(page);
  await page.getByRole("group", { name: /^publisher / }).filter({ hasText: "added later" }).getByRole("button", { name: "Publish" }).click();
  await expect(page.getByText("added later")).toHaveCount(0);
  await expect(page.getByRole("group", { name: /^consumer / })).toHaveCount(3);
});

test("a name that is refused on a card stays in its field with the reason", async ({ page }) => {
  await page.goto("./");
  await pick(card(page, "consumer worker-1"), "More", "Rename");
  await page.keyboard.type("worker-2");
  await page.keyboard.press("Enter");
  await expect(card(page, "consumer worker-1").getByRole("alert")).toBeVisible();
  await page.keyboard.type("0");
  await page.keyboard.press("Enter");
  await expect(card(page, "consumer worker-20")).toBeVisible();
});

test("a key typed on a card outlasts a refusal and a reload", async ({ page }) => {
  await page.goto("./");
  const key = card(page, "publisher shop").getByLabel("Key");
  await key.fill(TOO_LONG);
  await key.press("Enter");
  await expect(card(page, "publisher shop").getByRole("alert")).toContainText("255");
  await expect(key).toHaveValue(TOO_LONG);
  await key.fill("order.typed");
  await page.reload();
  await expect(key).toHaveValue("order.typed");
});

test("a double click on Delete in the table deletes one row", async ({ page }) => {
  await openTable(page, { queues: ["a", "b", "c"].map((name) => ({ name })) });
  await button(page, "Delete queue a").dblclick({ delay: 80 });
  await expect(page.getByRole("table", { name: "Queues" }).getByRole("button", { name: /^Delete/ })).toHaveCount(2);
});

test("a double click on one of two bindings between the same cards deletes that one", async ({ page }) => {
  const bindings = ["one", "two"].map((key) => ({ source: "orders", destination: "jobs", routing_key: key }));
  await openTable(page, { exchanges: [{ name: "orders" }], queues: [{ name: "jobs" }], bindings });
  const table = page.getByRole("table", { name: "Bindings" });
  await table.getByRole("button", { name: /^Delete/ }).first().dblclick({ delay: 80 });
  await expect(table.getByRole("textbox")).toHaveValue("two");
});

test("a cell keeps what is typed through a reload, and what is refused when the table closes", async ({ page }) => {
  await openTable(page, line());
  const prefetch = page.getByLabel(/^Prefetch.* of consumer ann/);
  await prefetch.fill("7");
  await page.reload();
  await button(page, "Table").click();
  await expect(prefetch).toHaveValue("7");
  await prefetch.fill("seven");
  await button(page, "Table").click();
  await button(page, "Table").click();
  await expect(prefetch).toHaveValue("seven");
  await expect(prefetch).toHaveAttribute("aria-invalid", "true");
});

test("a new row shows however long its table is", async ({ page }) => {
  await openTable(page, { queues: Array.from({ length: 25 }, (_, index) => ({ name: `q${index}` })) });
  await button(page, "New queue").click();
  await expect(page.getByRole("table", { name: "Queues" }).locator("tr.selected")).toBeVisible();
});
