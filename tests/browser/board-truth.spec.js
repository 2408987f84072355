// What the board and the narration report is what happened.
import { expect, openScenario, test } from "./harness/index.js";
import { card, ledger, line, narration, press, select, side, tab } from "./panels.js";

test("a returned message rests on its cause, and is said to be confirmed", async ({ page }) => {
  await openScenario(page, line({ publisher: { routing_key: "stray", mandatory: true, confirms: "each", count: 1 } }));
  await expect(narration(page)).toContainText(/found no queue.*NO_ROUTE.*confirmed it all the same.*not be sent again/);
});

test("a crash and a purge count their messages", async ({ page }) => {
  await openScenario(page, line({ publisher: { count: 35, burst: 35 }, consumer: { ack: "auto", work_ms: 3_600_000 } }));
  await expect(card(page, "consumer worker")).toContainText("35 held");
  await press(card(page, "consumer worker"), "Crash");
  await expect(narration(page)).toContainText("worker crashed, and 35 messages are lost.");
  for (let sent = 0; sent < 4; sent++) await press(card(page, "publisher shop"), "Publish");
  await expect(card(page, "queue jobs")).toContainText("4 ready");
  await press(card(page, "queue jobs"), "Purge");
  await expect(narration(page)).toContainText("jobs was purged of 4 messages.");
});

test("a busy run is summed up in a few sentences", async ({ page }) => {
  await openScenario(page, line({ publisher: { count: 200, every_ms: 12, start_ms: 2000 }, consumer: { ack: "after-work", work_ms: 5 } }));
  await narration(page).evaluate((told) => {
    globalThis.sentences = new Set();
    const observer = new MutationObserver(() => globalThis.sentences.add(told.textContent));
    observer.observe(told, { subtree: true, childList: true, characterData: true });
  });
  await expect(narration(page)).toContainText("worker acked message 200");
  const sentences = await page.evaluate(() => [...globalThis.sentences]);
  expect(sentences.filter((it) => it.includes("Too much is happening")).length).toBeGreaterThan(0);
  expect(sentences.filter((it) => !it.includes("Too much is happening")).length).toBeLessThan(4);
});

test("a key with choices lights each binding that it can take", async ({ page }) => {
  await openScenario(page, line({
    exchanges: [{ name: "orders", type: "topic" }],
    bindings: ["eu.#", "us.#", "asia.#"].map((key) => ({ source: "orders", destination: "jobs", routing_key: key })),
    publisher: { exchange: "orders", routing_key: "{{eu|us}}.placed" },
  }));
  const lit = page.getByRole("button", { name: /, matches$/ });
  await card(page, "publisher shop").getByLabel("Key").focus();
  await expect(lit).toHaveText(["eu.#", "us.#"]);
  await select(page, "publisher shop");
  await side(page).getByLabel(/^Routing key/).focus();
  await expect(lit).toHaveText(["eu.#", "us.#"]);
});

test("a headers binding shows all of its label, with x-match", async ({ page }) => {
  await openScenario(page, line({
    exchanges: [{ name: "files", type: "headers" }],
    bindings: [{ source: "files", destination: "jobs", arguments: { format: "pdf", lang: "de", "x-match": "any" } }],
    publisher: { exchange: "files" },
  }));
  const label = page.getByText("x-match=any: format=pdf lang=de");
  await expect(label).toBeVisible();
  expect(await label.evaluate((it) => it.scrollWidth <= it.clientWidth && it.scrollHeight <= it.clientHeight + 1)).toBe(true);
});

test("Events finds a redelivery and a Recreate by those words", async ({ page }) => {
  await openScenario(page, line({ publisher: { count: 1 } }));
  await press(card(page, "consumer worker"), "Nack");
  await expect(card(page, "consumer worker")).toContainText("redelivered");
  await select(page, "queue jobs");
  await side(page).getByRole("checkbox", { name: /^Durable/ }).click();
  await press(page, "Recreate");
  await tab(page, "Events");
  const events = side(page).getByRole("list", { name: "Events" }).getByRole("listitem");
  await side(page).getByLabel("Filter events").fill("redelivered");
  await expect(events.first()).toContainText("flagged as redelivered");
  await side(page).getByLabel("Filter events").fill("recreated");
  await expect(events).toHaveText([/jobs was deleted and declared again/]);
  await expect(ledger(page)).toContainText("1 published");
});
