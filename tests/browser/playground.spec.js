import { between, button, card, expectLedger, line, message, pick, press, sidePanel, watchCanvas } from "./board.js";
import { expect, openScenario, test } from "./harness/index.js";

test("a first visit: publish, crash the holder, see it redelivered, ack", async ({ page }) => {
  const canvas = await watchCanvas(page);
  await page.goto("./");
  const [first, second] = [card(page, "consumer worker-1"), card(page, "consumer worker-2")];
  await expect(card(page, "exchange orders")).toContainText("topic");
  await expect(button(page, "Pause")).toBeVisible();
  await expect(first.getByRole("button", { name: /ack|work/i })).toHaveCount(0);

  await button(page, "Publish").click();
  await expect(first).toContainText("tag 1");
  await expect(card(page, "publisher shop")).toContainText("✓ confirmed");
  await expect(card(page, "queue emails")).toContainText("1 unacked");
  await expect(page.getByText("redelivered", { exact: true })).toHaveCount(0);

  await button(first, "Crash").click();
  await expect(first).toContainText("crashed");
  await expect(second.getByText("redelivered", { exact: true })).toBeVisible();
  await button(second, "Ack").click();
  await expect(card(page, "queue emails")).toContainText("0 unacked");
  await expect(message(second, 1)).toHaveCount(0);
  await expectLedger(page, "1 published", "1 done", "0 waiting");
  for (const text of ["1", "✓ 1", "↻1", "ack 1"]) await canvas.expectPainted(text);

  await button(first, "Restart").click();
  await expect(button(first, "Crash")).toBeVisible();
});

test("bindings light up while a key is typed, and a message that matches none is seen to drop", async ({ page }) => {
  const canvas = await watchCanvas(page);
  await page.goto("./");
  const key = card(page, "publisher shop").getByRole("textbox", { name: "Key" });
  await key.fill("order.paid");
  await expect(button(page, "binding order.#, matches")).toBeVisible();
  await key.fill("invoice.paid");
  await expect(button(page, "binding order.#, does not match")).toBeVisible();
  await button(page, "Publish").click();
  await expect(button(page, "binding order.#")).toBeVisible();
  await canvas.expectPainted("✕ 1 no route");
  await expectLedger(page, "1 confirmed", "1 lost");
});

test("the publisher shows a message awaiting its confirm, then returned or nacked", async ({ page }) => {
  const queue = { arguments: { "x-max-length": 0, "x-overflow": "reject-publish" } };
  await openScenario(page, line({ queue, consumer: null, publisher: { mandatory: true } }));
  const app = card(page, "publisher app");
  await button(page, "Pause").click();
  await button(app, "Publish").click();
  await button(page, "Step forward").click();
  await expect(app).toContainText("awaiting confirm");
  await button(page, "Play").click();
  await expect(app).toContainText("nacked");
  await app.getByRole("textbox", { name: "Key" }).fill("nowhere");
  await button(app, "Publish").click();
  await expect(app).toContainText("returned");
});

test("a publish to an exchange that does not exist closes the channel, and is not called nacked", async ({ page }) => {
  await openScenario(page, line({ exchanges: [{ name: "gone", missing: true }], publisher: { exchange: "gone" } }));
  const app = card(page, "publisher app");
  await button(app, "Publish").click();
  await expect(app).toContainText("channel closed");
  await expectLedger(page, "1 refused");
});

test("Work keeps the message, Nack requeues it, Reject drops it", async ({ page }) => {
  await openScenario(page, line({ publisher: { count: 2, burst: 2 }, consumer: { prefetch: 1 } }));
  const ann = card(page, "consumer ann");
  await button(ann, "Work").click();
  await expect(button(ann, "Work")).toBeDisabled();
  await expectLedger(page, "1 done");
  await button(ann, "Nack").click();
  await expect(ann).toContainText("redelivered");
  await button(ann, "Ack").click();
  await expect(message(ann, 2)).toBeVisible();
  await button(ann, "Reject").click();
  await expectLedger(page, "1 duplicated", "1 discarded", "0 waiting");
});

test("multiple settles every earlier delivery, and Reject can requeue", async ({ page }) => {
  await openScenario(page, line({ publisher: { count: 3, burst: 3 } }));
  const ann = card(page, "consumer ann");
  await expect(button(ann, "Ack")).toHaveCount(3);
  await button(ann, "Other ways to settle").nth(1).click();
  await page.getByRole("menuitem", { name: "Ack multiple", exact: true }).click();
  await expectLedger(page, "2 done", "1 waiting");
  await pick(ann, "Other ways to settle", "Reject with requeue");
  await expect(ann).toContainText("redelivered");
});

for (const mistake of ["Ack twice", "Ack on another channel"]) {
  test(`${mistake} shows RabbitMQ's 406`, async ({ page }) => {
    await openScenario(page, line({ publisher: { count: 2, burst: 2 } }));
    const ann = card(page, "consumer ann");
    await expect(button(ann, "Ack")).toHaveCount(2);
    await pick(ann, "Mistakes", mistake);
    await expect(ann).toContainText("406 PRECONDITION_FAILED - unknown delivery tag 1");
    await expect(card(page, "queue jobs")).toContainText("0 unacked");
    await button(ann, "Restart").click();
    await expect(ann.getByText("redelivered").first()).toBeVisible();
  });
}

test("a moving message can be picked, and stepped along", async ({ page }) => {
  const canvas = await watchCanvas(page);
  await page.goto("./");
  await button(page, "Pause").click();
  await button(page, "Publish").click();
  await button(page, "Step forward").click();
  await canvas.expectPainted("1");
  await page.mouse.click(...(await between(card(page, "publisher shop"), card(page, "exchange orders"))));
  await expect(sidePanel(page)).toContainText("welcome_email");
  await expect(async () => {
    await button(page, "Step forward").click();
    await expect(message(card(page, "consumer worker-1"), 1)).toBeVisible({ timeout: 200 });
  }).toPass();
  await expect(button(page, "Play")).toBeVisible();
});

test("a queue shows priorities and countdowns, head first; Get takes the head and Purge the rest", async ({ page }) => {
  const publishers = [1, 7].map((priority) => ({ name: `p${priority}`, routing_key: "jobs", properties: { priority }, count: 1 }));
  const queue = { arguments: { "x-max-priority": 9, "x-message-ttl": 300_000 } };
  await openScenario(page, { ...line({ queue, consumer: null }), publishers });
  const jobs = card(page, "queue jobs");
  await expect(jobs).toContainText(/2 ready\s*2\s*[45]m\s*p7\s*1\s*[45]m\s*p1/);
  await button(jobs, "Get").click();
  await expect(message(jobs, 2)).toHaveCount(0);
  await expect(sidePanel(page)).toContainText("Message 2");
  await button(jobs, "Purge").click();
  await expectLedger(page, "1 done", "1 discarded");
});

test("an expired message is seen to move along the dead-letter wire", async ({ page }) => {
  const canvas = await watchCanvas(page);
  const dying = { "x-message-ttl": 120_000, "x-dead-letter-exchange": "", "x-dead-letter-routing-key": "parked" };
  await openScenario(page, { ...line({ consumer: null }), queues: [{ name: "jobs", arguments: dying }, { name: "parked" }] });
  await expect(button(page, "wire dead letters")).toBeVisible();
  await press(page, "publisher app", "Publish");
  await expect(card(page, "publisher app")).toContainText("✓ confirmed");
  const [{ y: level }] = await canvas.places("1");
  await button(page, "Jump to next event").click();
  await expect(message(card(page, "queue parked"), 1)).toBeVisible();
  await expect.poll(async () => (await canvas.places("1")).some(({ y }) => y > level + 40)).toBe(true);
});

test("with reduced motion a message stands still on each wire", async ({ page }) => {
  const canvas = await watchCanvas(page);
  await page.emulateMedia({ reducedMotion: "reduce" });
  await page.goto("./");
  await button(page, "Publish").click();
  await expect(button(page, "Ack")).toBeVisible();
  const places = new Set((await canvas.places("1")).map(({ x, y }) => `${x} ${y}`));
  expect(places.size).toBeGreaterThan(0);
  expect(places.size).toBeLessThanOrEqual(3);
});

test("a held message asks for no frames and no timers, though the consumer timeout is set", async ({ page }) => {
  await page.addInitScript(() => {
    globalThis.wakes = 0;
    for (const name of ["requestAnimationFrame", "setTimeout"]) {
      const original = globalThis[name].bind(globalThis);
      globalThis[`plain${name}`] = original;
      globalThis[name] = (...values) => (globalThis.wakes++, original(...values));
    }
  });
  await page.goto("./");
  await button(page, "Publish").click();
  await expect(button(page, "Jump to next event")).toContainText(/3[01] min/);
  const wakesInNinetyFrames = async () => {
    const before = globalThis.wakes;
    for (let frame = 0; frame < 90; frame++) await new Promise(globalThis.plainrequestAnimationFrame);
    return globalThis.wakes - before;
  };
  await expect.poll(() => page.evaluate(wakesInNinetyFrames)).toBe(0);
});

test("a tab that comes back after an hour in the background goes on from where it was", async ({ page }) => {
  await page.addInitScript(() => {
    const original = globalThis.requestAnimationFrame.bind(globalThis);
    globalThis.awayMs = 0;
    globalThis.requestAnimationFrame = (callback) => original((now) => callback(now + globalThis.awayMs));
  });
  await openScenario(page, line({ publisher: { count: 1_000_000 }, consumer: { ack: "auto" } }));
  const published = async () => Number((await card(page, "ledger").textContent()).match(/(\d+) published/)[1]);
  await expect.poll(published).toBeGreaterThan(0);
  await page.evaluate(() => (globalThis.awayMs = 3_600_000));
  const before = await published();
  await expect.poll(published).toBeGreaterThan(before + 5);
  await button(page, "Pause").click();
  await expect(page.getByRole("slider", { name: "Timeline" })).toHaveAttribute("aria-valuetext", /^[\d.]+ m?s$/);
});

test("a requeue loop with no delay at all leaves the page usable", async ({ page }) => {
  const consumer = { ack: "after-work", work_ms: 0, fail_percent: 100 };
  await openScenario(page, line({ consumer, publisher: { count: 1 }, latency_ms: 0, store_ms: 0 }));
  await expect(page.getByText(/requeue loop/i).first()).toBeVisible();
  await button(page, "Pause").click();
  await expect(button(page, "Play")).toBeVisible();
  await expectLedger(page, "1 waiting");
});
