import { expect, expectAccessible, openScenario, test } from "./harness/index.js";
import { card, ledger, line, narration, press, select, side, tab } from "./panels.js";

async function crashAfterWork(page) {
  await page.goto("./");
  await press(card(page, "publisher shop"), "Publish");
  await press(card(page, "consumer worker-1"), "Work");
  await expect(narration(page)).toContainText("worker-1 did the work for message 1");
  await press(card(page, "consumer worker-1"), "Crash");
  await expect(card(page, "consumer worker-2")).toContainText("redelivered");
}

test("the narration ties a second delivery to its cause, and warns of the duplicate", async ({ page }) => {
  await crashAfterWork(page);
  await expect(narration(page)).toContainText(
    "worker-1 never acked message 1, so emails gave it to worker-2. Its work is already done",
  );
  await expect(narration(page)).toHaveAttribute("aria-live", "polite");
  await press(card(page, "consumer worker-2"), "Ack");
  await expect(ledger(page)).toContainText("1 duplicated");
  await expect(narration(page)).toContainText("worker-2 acked message 1, so emails forgot it.");
  await expect(page.getByText("redelivered")).toHaveCount(0);
});

test("a count opens its messages, a message its journey, and a step that moment", async ({ page }) => {
  await crashAfterWork(page);
  await press(ledger(page), "1 published");
  await press(side(page), "message 1");
  await expect(side(page).getByRole("tabpanel")).toBeFocused();
  await expect(side(page)).toContainText('"user_id": 42');
  await expect(side(page).locator("dl")).toContainText("x-delivery-count1");
  await expect(side(page)).toContainText("emails: matched order.#.");
  await expectAccessible(page);

  await side(page).getByRole("button", { name: "worker-1 received it" }).click();
  await expect(card(page, "consumer worker-1").getByRole("button", { name: "Work", exact: true })).toBeVisible();
  await expect(ledger(page)).toContainText("0 done");
  await side(page).getByRole("button", { name: "worker-2 received it" }).click();
  await expect(card(page, "consumer worker-2")).toContainText("redelivered");
});

test("an unroutable message says which bindings missed and why, and the symptom names its cure", async ({ page }) => {
  await page.setViewportSize({ width: 1800, height: 900 });
  await openScenario(page, line({
    exchanges: [{ name: "orders", type: "topic" }],
    bindings: ["invoice.#", "order.*"].map((key) => ({ source: "orders", destination: "jobs", routing_key: key })),
    publisher: { exchange: "orders", routing_key: "order.placed.in", confirms: "each", count: 1 },
  }));
  await expect(narration(page)).toContainText("the broker dropped it. It is lost, though shop got a confirm.");
  await expect(page.locator(".symptom")).toContainText(/Unroutable, yet confirmed.*mandatory/);
  await press(ledger(page), "1 lost");
  await expectAccessible(page);
  await press(side(page), "message 1");
  await expect(side(page).locator(".hops li")).toHaveText([
    "jobs: no match, as invoice.# wants invoice where the key has order.",
    "jobs: no match, as order.* has 2 words and the key has 3.",
  ]);
});

test("a warning starts folded where it would cover a card", async ({ page }) => {
  await page.setViewportSize({ width: 1366, height: 768 });
  await page.goto("./#example=topics");
  await card(page, "publisher emitter").getByRole("textbox").first().fill("kern.disk.critical");
  await press(page, "Publish");
  const [warning, pager] = [await page.locator(".symptom").boundingBox(), await card(page, "consumer pager").boundingBox()];
  expect(warning.y).toBeGreaterThan(pager.y + pager.height);
  await page.getByText("Unroutable and dropped").click();
  await expect(page.getByText("The usual cure")).toBeVisible();
});

test("the narration asks for no press while a prediction holds the buttons", async ({ page }) => {
  await page.goto("./#lesson=exchange-types");
  await expect(page.getByRole("button", { name: "Publish", exact: true })).toBeDisabled();
  await expect(narration(page)).toHaveText("Nothing has happened yet.");
});

test("a dead letter shows its x-death while it waits", async ({ page }) => {
  const scenario = line({
    queue: { arguments: { "x-dead-letter-exchange": "", "x-dead-letter-routing-key": "parked" } },
    publisher: { count: 1 },
  });
  await openScenario(page, { ...scenario, queues: [...scenario.queues, { name: "parked" }] });
  await press(card(page, "consumer worker"), "Reject");
  await expect(narration(page)).toContainText("rejected without requeue, so jobs dead-lettered it. It is now in parked.");
  await press(card(page, "queue parked"), "message 1");
  await expect(side(page).locator("dl")).toContainText(/x-death.*queue: jobs\s+reason: rejected/s);
});

test("a missing exchange is never reached, and its error outlasts the reconnect", async ({ page }) => {
  await openScenario(page, line({
    exchanges: [{ name: "orders", missing: true }],
    publisher: { exchange: "orders", confirms: "each", count: 1 },
  }));
  await expect(narration(page)).toContainText(/shop got error 404\..*shop has since reconnected\./);
  await press(ledger(page), "1 published");
  await press(side(page), "message 1");
  await expect(side(page)).toContainText("It reached the broker, addressed to orders");
  await expect(side(page)).not.toContainText("no bindings");
});

test("a message for a queue that is not simulated is counted as such, and its journey says so", async ({ page }) => {
  await openScenario(page, line({
    exchanges: [{ name: "orders", type: "fanout" }],
    bindings: [{ source: "orders", destination: "jobs" }],
    queue: { simulated: false },
    publisher: { exchange: "orders", count: 1 },
  }));
  await expect(ledger(page)).toContainText("0 lost 1 not simulated");
  await press(ledger(page), "1 published");
  await press(side(page), "message 1");
  await expect(side(page)).toContainText("jobs is not simulated, so Warren follows it no further.");
  await expect(side(page)).not.toContainText("no bindings");
});

test("a journey names the silent cut that swallowed an ack", async ({ page }) => {
  await openScenario(page, line({
    publisher: { count: 1 },
    consumer: { ack: "after-work", work_ms: 50 },
    faults: [{ at_ms: 30, kind: "consumer-disconnect", target: "worker", recover_after_ms: 100 }],
  }));
  await expect(ledger(page)).toContainText("1 done");
  await press(ledger(page), "1 published");
  await press(side(page), "message 1");
  await expect(side(page)).toContainText(/network was cut silently\..*died on the wire\..*heartbeat timeout/);
});

test("Get and Recreate say what became of the messages", async ({ page }) => {
  await openScenario(page, line({ publisher: { count: 2, every_ms: 1 }, consumers: [] }));
  await expect(card(page, "queue jobs")).toContainText("2 ready");
  await press(card(page, "queue jobs"), "Get");
  await expect(narration(page)).toContainText("basic.get took message 1 from the queue with auto-ack");
  await select(page, "queue jobs");
  await side(page).getByRole("checkbox", { name: /^Durable/ }).click();
  await press(page, "Recreate");
  await expect(narration(page)).toContainText("jobs was deleted and declared again. Its messages were dropped.");
});

test("the event log filters by text and by kind, and jumps", async ({ page }) => {
  await crashAfterWork(page);
  await tab(page, "Events");
  const events = side(page).getByRole("list", { name: "Events" }).getByRole("listitem");
  await expect(events.last()).toContainText("shop published message 1.");
  await expectAccessible(page);
  await side(page).getByLabel("Show").selectOption("Problems");
  await side(page).getByLabel("Filter events").fill("CRASHED");
  await expect(events).toHaveText([/worker-1 crashed\./]);
  await events.getByRole("button").click();
  await expect(narration(page)).toContainText("worker-1 crashed.");
});

test("under heavy traffic a screen reader hears a summary instead of each sentence", async ({ page }) => {
  await openScenario(page, line({
    publisher: { count: 2000, every_ms: 1 },
    consumer: { ack: "after-work", work_ms: 0 },
  }));
  await expect(narration(page)).toHaveAttribute("aria-live", "off");
  await expect(page.locator(".narration > [aria-live=polite]")).toHaveText("So far: 2,000 published, 2,000 done.");
});

test("a pinned result is run again with a changed setting and compared", async ({ page }) => {
  await openScenario(page, line({
    publisher: { count: 200, every_ms: 1 },
    consumer: { ack: "auto", work_ms: 2 },
    faults: [{ at_ms: 150, kind: "consumer-crash", target: "worker", recover_after_ms: 10 }],
  }));
  await expect(ledger(page)).toContainText(/200 published.* 0 waiting/);
  await tab(page, "Charts");
  await expect(side(page).getByRole("img", { name: /^Per second\. publishes/ })).toBeVisible();
  await press(side(page), "Pin this result");

  await card(page, "consumer worker").getByText("worker", { exact: true }).click();
  await side(page).getByLabel("Acknowledgement").selectOption("after-work");
  await tab(page, "Charts");
  await expect(side(page)).toContainText("worker: Acknowledgement changed from auto to after-work.");
  await press(side(page), "Run again");
  const cells = (name) => side(page).getByRole("row", { name }).getByRole("cell");
  await expect(cells("lost")).toHaveText([/^[1-9]/, "0"]);
  await expect(cells("published")).toHaveText(["200", "200"]);
  await expect(side(page).getByRole("img")).toHaveCount(4);
  await expectAccessible(page);
});

test("the whole ledger stays on a phone's screen", async ({ page }) => {
  await page.setViewportSize({ width: 390, height: 844 });
  await page.goto("./");
  for (const name of ["0 published", "0 lost"]) {
    await expect(ledger(page).getByRole("button", { name })).toBeInViewport({ ratio: 1 });
  }
  await press(ledger(page), "0 lost");
  await expect(side(page)).toContainText("Messages that are gone, and nobody was told.");
});

for (const type of ["classic", "quorum"]) {
  test(`work from a long auto-acked backlog of a ${type} queue promises no ack`, async ({ page }) => {
    await openScenario(page, line({
      queue: { arguments: { "x-queue-type": type } },
      publisher: { count: 500, burst: 500 },
      consumer: { ack: "auto", work_ms: 1 },
    }));
    await expect(narration(page)).toHaveText("done worker did the work for message 500.");
  });
}
