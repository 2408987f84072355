import { card, expectLedger, line, press } from "./board.js";
import { expect, openScenario, sdk, test } from "./harness/index.js";
import { enter, narration, select, side, unfold } from "./panels.js";
import { output, program, run, script } from "./programs.js";

test("a queue becomes a stream, whose card follows its reader through a crash", async ({ page }) => {
  await openScenario(page, line());
  await select(page, "queue jobs");
  await side(page).getByLabel("Queue type").selectOption("stream");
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

test("a program that keeps its offset before the work loses the job that it dies with", async ({ page }) => {
  const consumer = { prefetch: 1, ack: "after-work", work_ms: 600_000, stream_offset: "first", keep_offset: "before-work" };
  const board = { warren: 1, ...line({ queue: { arguments: { "x-queue-type": "stream" } }, consumer }) };
  const files = await (await sdk()).exportCode(board, "amqplib", { form: "short" });
  await openScenario(page, { ...board, consumers: [], programs: [script("ann", files["consumer-ann.js"])] });
  await run(page, "ann");
  await press(page, "publisher app", "Publish");
  await expect(output(page, "ann")).toContainText("Received");
  await program(page, "ann").getByRole("button", { name: "Crash" }).click();
  await expect(card(page, "queue jobs")).toContainText("away @1");
  await expectLedger(page, "1 waiting", "0 lost");
  await run(page, "ann");
  await expectLedger(page, "0 waiting", "1 lost");
});
