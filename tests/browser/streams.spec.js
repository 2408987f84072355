import { card, expectLedger, line, press } from "./board.js";
import { expect, openScenario, test } from "./harness/index.js";
import { enter, narration, select, side, unfold } from "./panels.js";

test("a queue becomes a stream, whose card follows its reader through a crash", async ({ page }) => {
  await openScenario(page, line());
  await select(page, "queue jobs");
  await side(page).getByLabel("Queue type").selectOption("stream");
  await side(page).getByRole("button", { name: "Recreate" }).click();
  const stream = card(page, "queue jobs");
  await expect(stream).toContainText("keeps every message");
  await expect(stream.getByRole("button", { name: "Purge" })).toHaveCount(0);
  await unfold(side(page), "Retention");
  await expect(side(page).getByLabel("Keep for")).toBeVisible();

  await select(page, "consumer ann");
  await side(page).getByLabel("Keep the offset").selectOption("before-work");
  await enter(side(page).getByLabel("Start in a stream"), "soon");
  await expect(side(page)).toContainText("Enter first, last, next");
  await enter(side(page).getByLabel("Start in a stream"), "first");

  await press(page, "publisher app", "Publish");
  await expect(card(page, "consumer ann")).toContainText("offset 0");
  await expect(stream.getByRole("img", { name: "ann is sent offset 1 next" })).toBeVisible();
  await press(page, "consumer ann", "Crash");
  await expectLedger(page, "1 lost");
  await expect(narration(page)).toContainText("jobs still has it");
  await expect(stream).toContainText("1 in log");
  await expect(stream).toContainText("away @1");
});
