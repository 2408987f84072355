import { expect, expectAccessible, openScenario, test } from "./harness/index.js";
import { card, enter, ledger, line, narration, press, unfold } from "./panels.js";

const CAREFUL = { confirms: "each", retry: true, outbox: true, mandatory: true, properties: { delivery_mode: 2 } };

/** Opens the dialog with only the faults whose names match ticked. */
async function ask(page, scenario, faults = /./) {
  await openScenario(page, scenario);
  await press(page, "Can it lose a message?");
  const dialog = page.getByRole("dialog", { name: "Can it lose a message?" });
  await expect(dialog.getByRole("checkbox").first()).toBeVisible();
  const unwanted = new RegExp(`^(?!.*(${faults.source}))`);
  for (const box of await dialog.getByRole("checkbox", { name: unwanted }).all()) await box.uncheck();
  return dialog;
}

const answer = (dialog, name) => dialog.getByRole("region", { name });

test("a search that stops early says that it could not tell, and what to try", async ({ page }) => {
  // Its settings alone rule out no finding.
  const dialog = await ask(page, line({ publisher: CAREFUL, consumer: { ack: "after-work", fail_matching: "poison" } }));
  await unfold(dialog, "Bounds");
  await enter(dialog.getByLabel("Most states"), "3");
  await expect(answer(dialog, "Loss")).toContainText(/Could not tell.*limit of states.*Allow more states/);
  await expect(dialog).not.toContainText("None found");
  await expectAccessible(page);
});

test("a discarded job is shown as left undone, and its cure as before and after", async ({ page }) => {
  const consumer = { ack: "after-work", on_failure: "reject" };
  const dialog = await ask(page, line({ publisher: { confirms: "each" }, consumer }), /Work fails/);
  await expect(answer(dialog, "Loss")).toContainText("None found within these bounds");
  const undone = answer(dialog, "Left undone");
  await expect(undone).toContainText("It is discarded, as the design asks, though its publisher got a confirm.");
  await expect(undone.getByRole("list", { name: "Before and after" })).toHaveText("worker: on_failure reject → requeue");
  await expectAccessible(page);
  await undone.getByRole("button", { name: /^Apply/ }).click();
  await expect(undone).toContainText("None found within these bounds");
});

test("a cure leaves working retry loops alone, and names what it replaces", async ({ page }) => {
  const queues = [{ name: "jobs", arguments: { "x-dead-letter-exchange": "nowhere" } }];
  for (const name of ["a", "b", "c"]) {
    queues.push({ name, arguments: { "x-dead-letter-exchange": "", "x-dead-letter-routing-key": `${name}.retry` } });
    queues.push({ name: `${name}.retry`, arguments: { "x-message-ttl": 5000, "x-dead-letter-exchange": "" } });
  }
  const dialog = await ask(page, line({ consumer: { ack: "after-work", on_failure: "reject" }, queues }), /Work fails/);
  const loss = answer(dialog, "Loss");
  await expect(loss.getByRole("list", { name: "Before and after" }).getByRole("listitem")).toHaveText([
    'jobs: x-dead-letter-exchange nowhere → "" replaced',
    "jobs: x-dead-letter-routing-key not set → jobs.parked",
    "New queue jobs.parked",
  ]);
  await press(loss, "Apply: Give jobs a dead-letter queue.");
  await expect(loss).toContainText("None found within these bounds");
  await press(dialog, "Close");
  await expect(card(page, "queue jobs.parked")).toBeAttached();
});

test("an answer goes as soon as the board changes", async ({ page }) => {
  const dialog = await ask(page, line({ consumer: { ack: "auto" } }), /Consumer crashes/);
  await press(answer(dialog, "Loss"), "Apply: Ack after the work in worker.");
  await expect(answer(dialog, "Loss")).toContainText("None found within these bounds");
  await press(dialog, "Close");
  await page.keyboard.press("Control+z");
  await press(page, "Can it lose a message?");
  expect(await answer(dialog, "Loss").textContent()).not.toContain("None found");
  await expect(answer(dialog, "Loss")).toContainText("worker crashed");
});

test("a by-hand consumer is by hand again after Watch it happen", async ({ page }) => {
  const dialog = await ask(page, line({ consumer: { prefetch: 1 } }), /Publisher disconnects/);
  await press(answer(dialog, "Loss"), "Watch it happen");
  await expect(narration(page)).toContainText("lost");
  await expect(page.getByRole("button", { name: "Play", exact: true })).toBeVisible();
  await press(card(page, "publisher shop"), "Publish");
  await page.getByRole("button", { name: "Play", exact: true }).click();
  const ack = card(page, "consumer worker").getByRole("button", { name: /^Ack/ }).first();
  await expect(ack).toBeVisible({ timeout: 15_000 });
  await page.waitForTimeout(2000);
  await expect(ledger(page)).toContainText("0 done");
  await ack.click();
  await expect(ledger(page)).toContainText("1 done");
});

test("a finding's link opens at the loss, and plays on from there", async ({ page, context }) => {
  const dialog = await ask(page, line({ consumer: { ack: "auto" } }), /Consumer crashes/);
  await press(answer(dialog, "Loss"), "Share this run");
  const other = await context.newPage();
  await other.goto(await dialog.getByLabel("Link to this run").inputValue());
  await expect(narration(other)).toContainText("It is lost");
  await expect(card(other, "consumer worker")).toContainText(/crashed/i);
  await other.getByRole("button", { name: "Play", exact: true }).click();
  await expect(card(other, "consumer worker")).toContainText("auto-ack");
});

test("a watched livelock goes round without waiting for the consumer timeout", async ({ page }) => {
  const dialog = await ask(page, line({ consumer: { ack: "never" } }), /Work fails/);
  await press(answer(dialog, "Livelock"), "Watch it happen");
  await expect(ledger(page)).toContainText(/[12] duplicated/, { timeout: 20_000 });
});
