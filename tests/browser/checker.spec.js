import { expect, expectAccessible, openScenario, test } from "./harness/index.js";
import { card, enter, ledger, line, narration, press, unfold } from "./panels.js";

const OTHER_FAULTS = /hangs|cut off|Work fails|Publisher|Broker|Replica/;

async function ask(page, scenario) {
  await openScenario(page, scenario);
  await press(page, "Can it lose a message?");
  return page.getByRole("dialog", { name: "Can it lose a message?" });
}

async function askAboutCrashes(page, scenario) {
  const dialog = await ask(page, scenario);
  await expect(dialog.getByRole("group", { name: "What may go wrong" }).getByRole("checkbox")).toHaveCount(10);
  for (const box of await dialog.getByRole("checkbox", { name: OTHER_FAULTS }).all()) await box.uncheck();
  return dialog;
}

const answer = (dialog, name) => dialog.getByRole("region", { name });

test("a loss is told in sentences, plays on the board, and opens from its link", async ({ page, context }) => {
  const dialog = await askAboutCrashes(page, line({ consumer: { ack: "auto" } }));
  await expect(answer(dialog, "Loss")).toContainText(/shop published message 1\..*worker crashed\..*lost/);
  await expect(answer(dialog, "Duplicate")).toContainText("None found within these bounds");
  await expect(dialog).toContainText("Bounds: 2 messages per publisher, up to 2 faults. The search finished");
  await expect(dialog).not.toContainText(/\bsafe\b/i);

  await press(dialog, "Share this run");
  const link = await dialog.getByLabel("Link to this run").inputValue();
  await expectAccessible(page);
  await press(dialog, "Watch it happen");
  await expect(narration(page)).toContainText("It is lost");
  await expect(page.getByRole("button", { name: "Play", exact: true })).toBeVisible();
  await expect(ledger(page)).toContainText(/[12] lost/);

  const other = await context.newPage();
  await other.goto(link);
  await expect(ledger(other)).toContainText(/[12] lost/);
});

test("a cure is applied in one click, checked again, and undone", async ({ page }) => {
  const dialog = await askAboutCrashes(page, line({ consumer: { ack: "after-work" } }));
  await answer(dialog, "Duplicate").getByRole("button", { name: "Apply: Make worker idempotent." }).click();
  await expect(answer(dialog, "Duplicate")).toContainText("None found within these bounds");
  await press(dialog, "Undo");
  await expect(answer(dialog, "Duplicate")).toContainText("a second time");
});

test("a cure applied after watching its run leaves the board playing", async ({ page }) => {
  const dialog = await askAboutCrashes(page, line({ consumer: { ack: "auto" } }));
  await press(dialog, "Watch it happen");
  await expect(narration(page)).toContainText("It is lost");
  await press(page, "Can it lose a message?");
  await answer(dialog, "Loss").getByRole("button", { name: /^Apply/ }).first().click();
  await press(dialog, "Close");
  await expect(page.getByRole("button", { name: "Pause", exact: true })).toBeVisible();
});

test("a livelock is found with no fault at all", async ({ page }) => {
  const dialog = await ask(page, line({ consumer: { ack: "after-work", fail_percent: 100 } }));
  await expect(answer(dialog, "Livelock")).toContainText(/worker failed on .*for ever/);
});

test("a search that stops at its limit says so", async ({ page }) => {
  const dialog = await ask(page, line({ consumer: { ack: "after-work" } }));
  await unfold(dialog, "Bounds");
  await enter(dialog.getByLabel("Most states"), "0");
  await expect(dialog.getByRole("alert")).toContainText("must be from 1 to");
  await enter(dialog.getByLabel("Most states"), "3");
  await expect(dialog).toContainText("The search did not finish");
});

test("a long search is cancelled, and the board still works", async ({ page }) => {
  const dialog = await ask(page, line({ consumer: { idempotent: true }, publisher: { confirms: "async", retry: true } }));
  await unfold(dialog, "Bounds");
  await enter(dialog.getByLabel("Messages per publisher"), "5");
  await enter(dialog.getByLabel("Faults per run"), "4");
  await press(dialog, "Cancel");
  await expect(dialog.getByRole("status")).toContainText("Cancelled.");
  await expect(dialog.getByRole("button", { name: "Search again" })).toBeVisible();
  await press(dialog, "Close");
  await press(card(page, "publisher shop"), "Publish");
  await expect(ledger(page)).toContainText("1 confirmed");
});
