// Time never changes the document, and undo restores what it says it restores.
import { crc32, deflateRawSync } from "node:zlib";

import { expect, openScenario, test } from "./harness/index.js";
import { downloaded, fileMenu } from "./harness/steps.js";
import { card, enter, ledger, line, press, select, side, unfold } from "./panels.js";

const queues = (page) => page.getByRole("group", { name: /^queue / });
const timeline = (page) => page.getByRole("slider", { name: "Timeline" });

async function publishAndAddQueues(page) {
  await page.goto("./");
  await press(card(page, "publisher shop"), "Publish");
  await expect(ledger(page)).toContainText("1 confirmed");
  for (const count of [2, 3, 4]) {
    await page.getByRole("button", { name: /Queue$/i }).first().click();
    await expect(queues(page)).toHaveCount(count);
  }
}

test("cards stay through a rewind, an action in the past and a reload", async ({ page }) => {
  await publishAndAddQueues(page);
  await timeline(page).fill("3");
  await expect(queues(page)).toHaveCount(4);
  await expect(page.getByText("This moment is before your latest edit")).toBeVisible();
  await press(card(page, "publisher shop"), "Publish");
  await expect(ledger(page)).toContainText("2 published");
  await page.reload();
  await expect(queues(page)).toHaveCount(4);
});

test("after a step back, the screen, the file and a link to the moment hold one design", async ({ page, context }) => {
  await publishAndAddQueues(page);
  await press(page, "Step back");
  await expect(queues(page)).toHaveCount(4);
  const { bytes } = await downloaded(page, () => fileMenu(page, "Save as a file"));
  expect(JSON.parse(bytes).queues).toHaveLength(4);
  await press(page, "Share");
  await page.getByLabel("Open at this very moment").check();
  const other = await context.newPage();
  await other.goto(await page.getByRole("dialog").getByRole("textbox").first().inputValue());
  await expect(ledger(other)).toContainText("1 published");
  await expect(queues(other)).toHaveCount(4);
});

test("undoing a deletion brings the messages back, though the run has gone on", async ({ page }) => {
  await openScenario(page, line({ publisher: { count: 27, burst: 27 }, consumers: [] }));
  await expect(card(page, "queue jobs")).toContainText("27 ready");
  await select(page, "queue jobs");
  await press(side(page), "Delete");
  await press(card(page, "publisher shop"), "Publish");
  await expect(ledger(page)).toContainText("1 lost");
  await press(page, "Undo");
  await expect(card(page, "queue jobs")).toContainText("28 ready");
  await expect(ledger(page)).toContainText("0 discarded");
});

test("undoing a recreation keeps what was published since", async ({ page }) => {
  await openScenario(page, line({ publisher: { count: 1 }, consumers: [] }));
  await expect(card(page, "queue jobs")).toContainText("1 ready");
  await select(page, "queue jobs");
  await unfold(side(page), "Time and length limits");
  await enter(side(page).getByLabel("x-max-length", { exact: false }).first(), "50");
  await press(side(page), "Recreate");
  for (const count of [1, 2, 3]) {
    await press(card(page, "publisher shop"), "Publish");
    await expect(card(page, "queue jobs")).toContainText(`${count} ready`);
  }
  await press(page, "Undo");
  await expect(card(page, "queue jobs")).toContainText("4 ready");
  await expect(side(page).getByLabel("x-max-length").first()).toHaveValue("");
});

test("renaming a queue in the source asks before its messages go", async ({ page }) => {
  await openScenario(page, line({ publisher: { count: 2 }, consumers: [] }));
  await expect(card(page, "queue jobs")).toContainText("2 ready");
  await fileMenu(page, "Edit source");
  const editor = page.getByRole("textbox", { name: "Scenario JSON" });
  await editor.fill((await editor.inputValue()).replaceAll("jobs", "work"));
  await press(page, "Apply");
  await expect(page.getByRole("dialog")).toContainText("would discard 2 messages");
  await press(page, "Apply anyway");
  await expect(ledger(page)).toContainText("2 discarded");
});

test("a long replay shows its progress and can be cancelled", async ({ page }) => {
  const fan = Array.from({ length: 300 }, (_, index) => `q${index}`);
  const scenario = {
    warren: 1,
    exchanges: [{ name: "x", type: "fanout" }],
    queues: fan.map((name) => ({ name, arguments: { "x-max-length": 1 } })),
    bindings: fan.map((destination) => ({ source: "x", destination })),
    publishers: [{ name: "p", exchange: "x", count: 1e9, every_ms: 1 }],
  };
  await page.goto(`./${momentLink(scenario, { moves: [], until_ms: 300_000 })}`, { waitUntil: "commit" });
  await expect(page.getByRole("progressbar", { name: "Replaying the run" })).toBeVisible();
  await press(page, "Cancel");
  await expect(page.getByRole("progressbar")).toHaveCount(0);
  await expect(ledger(page)).toContainText(/[1-9]\d* published/);
});

/** The format is described in src/scenario/link.rs. */
function momentLink(scenario, run) {
  const packed = deflateRawSync(`s${JSON.stringify(scenario)}\0${JSON.stringify(run)}`);
  const data = packed.toString("base64url");
  return `#w1.${data.length}.${data}.${crc32(packed).toString(16).padStart(8, "0")}`;
}
