import { button, card, expectLedger, line, message, pick, press } from "./board.js";
import { expect, openScenario, test } from "./harness/index.js";

const jumpUntil = (page, check) =>
  expect(async () => {
    await button(page, "Jump to next event").click({ force: true });
    await check({ timeout: 200 });
  }).toPass({ intervals: [0] });

for (const [fault, state] of [["Hang", "hung"], ["Cut the network", "cut off"]]) {
  test(`a consumer that is ${state} keeps its message until a timeout, which can be jumped to`, async ({ page }) => {
    await page.goto("./");
    const [first, second] = [card(page, "consumer worker-1"), card(page, "consumer worker-2")];
    await button(page, "Publish").click();
    await expect(button(first, "Ack")).toBeVisible();
    await pick(first, "More", fault);
    await expect(first).toContainText(state);
    await expect(card(page, "queue emails")).toContainText("1 unacked");
    await jumpUntil(page, (soon) => expect(second).toContainText("redelivered", soon));
  });
}

for (const outbox of [false, true]) {
  test(`a publisher that crashes after its commit ${outbox ? "recovers with" : "loses it without"} an outbox`, async ({ page }) => {
    await openScenario(page, line({ publisher: { outbox, retry: true } }));
    const app = card(page, "publisher app");
    await button(page, "Pause").click();
    await button(app, "Publish").click();
    await pick(app, "More", "Crash");
    await expect(app).toContainText(outbox ? "outbox: 1 row" : "1 committed");
    await button(app, "Restart").click();
    await button(page, "Play").click();
    await expectLedger(page, outbox ? "1 confirmed" : "1 lost");
    await expect(app).toContainText(outbox ? "outbox: 0 rows" : "1 committed");
  });
}

test("a dropped connection is followed by a resend", async ({ page }) => {
  await openScenario(page, line({ publisher: { retry: true } }));
  await button(page, "Pause").click();
  await button(page, "Publish").click();
  await pick(card(page, "publisher app"), "More", "Drop the connection");
  await expect(card(page, "publisher app")).toContainText("reconnecting");
  await button(page, "Play").click();
  await expect(button(page, "Ack")).toBeVisible();
});

test("a quorum queue stalls with one replica, and resumes", async ({ page }) => {
  await page.goto("./");
  const emails = card(page, "queue emails");
  await pick(emails, "3 of 3 replicas up", "Stop a replica");
  await pick(emails, "2 of 3 replicas up", "Stop a replica");
  await button(page, "Publish").click();
  await expect(emails).toContainText("stalled");
  await expect(button(page, "Step forward")).toBeDisabled();
  await expect(card(page, "publisher shop")).toContainText("awaiting confirm");
  await pick(emails, "1 of 3 replicas up", "Start a replica");
  await expectLedger(page, "1 confirmed");
});

for (const fault of ["Restart broker", "Kill broker"]) {
  test(`${fault} loses a transient message`, async ({ page }) => {
    await openScenario(page, line({ publisher: { count: 1, properties: {} }, consumer: null }));
    await expectLedger(page, "1 confirmed");
    await button(page, fault).click();
    await expectLedger(page, "1 lost");
    await expect(card(page, "queue jobs")).toContainText("0 ready");
  });
}

test("a consumer can be switched to run by itself and back, and its next work made to fail", async ({ page }) => {
  await openScenario(page, line({ consumer: { on_failure: "reject" } }));
  const ann = card(page, "consumer ann");
  await pick(ann, "More", "Run by itself");
  await pick(ann, "More", "Fail the next work");
  await button(page, "Publish").click();
  await button(page, "Publish").click();
  await expectLedger(page, "1 discarded", "1 done");
  await pick(ann, "More", "Switch to by hand");
  await button(page, "Publish").click();
  await expect(button(ann, "Ack")).toBeVisible();
});

test("chaos brings faults by itself, and each is marked on the timeline", async ({ page }) => {
  await openScenario(page, line({ publisher: { count: 1000 }, consumer: { ack: "after-work" } }));
  await page.getByRole("switch", { name: "Chaos" }).click();
  await expect(page.getByRole("switch", { name: "Chaos" })).toBeChecked();
  await pick(page, "Speed 1×", "16×");
  await expect(page.locator(".marks .fault").nth(1)).toBeAttached();
  await button(page, "Go to a marked moment").click();
  await page.getByRole("menuitem").last().click();
  await expect(button(page, "Play")).toBeVisible();
});

test("acting in the past starts a new future, and undo brings the old one back", async ({ page }) => {
  await openScenario(page, line());
  const [ann, timeline] = [card(page, "consumer ann"), page.getByRole("slider", { name: "Timeline" })];
  await press(page, "publisher app", "Publish");
  await button(ann, "Ack").click();
  await expect(button(page, "Step forward")).toBeDisabled();
  await expectLedger(page, "1 done");

  await timeline.fill("0");
  await expectLedger(page, "0 done");
  await timeline.press("End");
  await expectLedger(page, "1 done");
  await expect(async () => {
    await button(page, "Step back").click();
    await expect(message(ann, 1)).toBeVisible({ timeout: 200 });
  }).toPass({ intervals: [0] });
  await button(ann, "Reject").click();
  await button(page, "Play").click();
  await expectLedger(page, "1 discarded", "0 done");

  await button(page, "Undo").click();
  await expectLedger(page, "0 discarded", "1 done");
  await button(page, "Reset").click();
  await expectLedger(page, "0 published");
});

test("heavy traffic plays through, pipelines and replies are drawn", async ({ page }) => {
  const automatic = { ack: "after-work", work_ms: 1 };
  await openScenario(page, {
    queues: [{ name: "first" }, { name: "second" }],
    publishers: [{ name: "app", routing_key: "first", count: 200, every_ms: 5, properties: { reply_to: "amq.rabbitmq.reply-to" } }],
    consumers: [
      { name: "ann", queues: ["first"], forward: { routing_key: "second" }, ...automatic },
      { name: "bob", queues: ["second"], reply: "ok", ...automatic },
    ],
  });
  await expect(button(page, "wire sends on")).toBeVisible();
  await expect(button(page, "wire replies")).toBeVisible();
  await expect(card(page, "publisher app")).toContainText("200 answered");
});
