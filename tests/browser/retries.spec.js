import { expect, expectAccessible, openScenario, test } from "./harness/index.js";
import { card, ledger, line, narration, press, select, side, unfold } from "./panels.js";

test("one press builds the retry queues that were announced, and one undo takes them back", async ({ page }) => {
  await openScenario(page, line({ consumer: { ack: "after-work", work_ms: 10, fail_first_attempts: 2 } }));
  await select(page, "consumer worker");
  await unfold(side(page), "When work fails");
  const [delays, build] = [side(page).getByLabel("Retry delays"), side(page).getByRole("button", { name: "Build the retry queues" })];
  await delays.fill("soon");
  await expect(side(page)).toContainText("“soon” is not a delay");
  await expect(build).toBeDisabled();
  await delays.fill("100 ms, 0.2 s");
  await expect(side(page).getByRole("list", { name: "What this changes" })).toContainText(/jobs\.retry\.100ms, jobs\.retry\.200ms.*jobs\.parked.*Nack and requeue/);
  await expectAccessible(page);
  await build.click();
  const built = ["jobs.retry.100ms", "jobs.retry.200ms", "jobs.parked"].map((name) => card(page, `queue ${name}`));
  for (const queue of built) await expect(queue).toBeInViewport();
  await press(page, "Undo");
  for (const queue of built) await expect(queue).toHaveCount(0);
  await press(page, "Redo");
  await press(page, "Publish");
  await expect(ledger(page)).toContainText("1 done", { timeout: 45_000 });
  await expect(ledger(page)).toContainText("0 duplicated");
});

test("the results lead to a run that breaks order, and to a cure that is searched again", async ({ page }) => {
  await openScenario(page, line({ consumer: { ack: "after-work", prefetch: 1, instances: 3 } }));
  await press(page, "Results");
  await press(page, "Can order break?");
  const dialog = page.getByRole("dialog", { name: "Can it lose a message?" });
  await expect(dialog.getByLabel("Also ask whether order can break")).toBeChecked();
  const faults = dialog.getByRole("group", { name: "What may go wrong" });
  for (const box of await faults.getByRole("checkbox").all()) await box.uncheck();
  const order = dialog.getByRole("region", { name: "Out of order" });
  await expect(order).toContainText("Message 1 came before message 2, with the same key, but is done after it.");
  await press(order, "Watch it happen");
  await expect(narration(page)).toContainText("did the work for message 1", { timeout: 30_000 });
  await press(page, "Can it lose a message?");
  await order.getByRole("button", { name: "Apply: Give jobs a single active consumer." }).click();
  await expect(order).toContainText("None found within these bounds");
  await expectAccessible(page);
});
