// Small steps that journeys share. `where` is a page or a frame.
import { readFileSync } from "node:fs";

import { expect } from "@playwright/test";

export const card = (where, name) => where.getByRole("group", { name, exact: true });
export const ledger = (where) => card(where, "ledger");
export const press = (where, name) => where.getByRole("button", { name, exact: true }).click();

export async function fileMenu(page, name) {
  await press(page, "File");
  await page.getByRole("menu").getByLabel(name).click();
}

/** Changes the open scenario through the source view. */
export async function editSource(page, change) {
  await fileMenu(page, "Edit source");
  const editor = page.getByRole("textbox", { name: "Scenario JSON" });
  const scenario = JSON.parse(await editor.inputValue());
  change(scenario);
  await editor.fill(JSON.stringify(scenario));
  await press(page, "Apply");
  await expect(editor).toHaveCount(0);
}

export async function downloaded(page, start) {
  const [download] = await Promise.all([page.waitForEvent("download"), start()]);
  return { name: download.suggestedFilename(), bytes: readFileSync(await download.path()) };
}

/** The first visit's journey: publish, crash the worker that holds the message, and ack it on the other. */
export async function redeliver(where) {
  await press(card(where, "publisher shop"), "Publish");
  await expect(card(where, "consumer worker-1").getByRole("button", { name: "Ack", exact: true })).toBeVisible();
  await press(card(where, "consumer worker-1"), "Crash");
  await expect(card(where, "consumer worker-2")).toContainText("redelivered");
  await press(card(where, "consumer worker-2"), "Ack");
  await expect(ledger(where)).toContainText("1 done");
}

/** One queue between a publisher and a consumer, with changes to the publisher. */
export const pipeline = (queue, publisher = {}) => ({
  warren: 1,
  title: `About ${queue}`,
  queues: [{ name: queue }],
  publishers: [{ name: "app", routing_key: queue, ...publisher }],
  consumers: [{ name: "worker", queues: [queue], ack: "after-work", work_ms: 1 }],
});

export const fillStorage = (page) =>
  page.evaluate(() => {
    for (let size = 2 ** 22; size >= 1; size /= 2) {
      try {
        localStorage[`filler-${size}`] = "x".repeat(size);
      } catch {
        // Smaller pieces fill what is left.
      }
    }
  });
