// RabbitMQ 4.2 and 4.3: the switch, the ways out of a refusal, and the review of what changes.

import { readFileSync } from "node:fs";

import { expect, expectAccessible, openScenario, test } from "./harness/index.js";
import { card, fileMenu } from "./harness/steps.js";
import { program, run, script, SENDER } from "./programs.js";

const button = (within, name) => within.getByRole("button", { name, exact: true });
const version = (page) => page.getByRole("group", { name: "RabbitMQ version" }).getByRole("button", { pressed: true });
const ledger = (page) => page.getByRole("group", { name: "ledger" });

async function pick(page, content) {
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), fileMenu(page, "Open a file")]);
  await chooser.setFiles({ name: "board.json", mimeType: "application/json", buffer: Buffer.from(content) });
}

test.beforeEach(async ({ page }) => {
  await page.goto("./");
  await expect(card(page, "publisher shop")).toBeVisible();
});

test("the first visit is on 4.3, and one click changes that until it is undone", async ({ page }) => {
  await expect(version(page)).toHaveText("4.3");
  await button(page, "Publish").click();
  await expect(button(page, "Ack")).toBeVisible();
  await button(page, "RabbitMQ 4.2").click();
  await expect(version(page)).toHaveText("4.2");
  await expect(button(page, "Ack")).toBeVisible();
  await expectAccessible(page);
  await page.keyboard.press("Control+z");
  await expect(version(page)).toHaveText("4.3");
  await expect(ledger(page)).toContainText("0 lost");
});

test("a scenario with a transient shared queue on 4.3 is explained, and opens by a way out", async ({ page }) => {
  await pick(page, JSON.stringify({ warren: 1, rabbitmq: "4.3", queues: [{ name: "control", durable: false }] }));
  await expect(page.getByText(/neither durable nor exclusive/).first()).toBeVisible();
  await expect(button(page, "Make it exclusive")).toBeVisible();
  await button(page, "Make it durable").click();
  await expect(card(page, "queue control")).toBeVisible();
  await expect(version(page)).toHaveText("4.3");
});

test("the review says what changes on 4.3, runs it, and moves the board there", async ({ page }) => {
  await pick(page, readFileSync("tests/definitions/fixtures/refused-by-4.3.json"));
  await expect(version(page)).toHaveText("4.2");
  await button(page, "Review").click();
  await page.getByRole("tab", { name: "What changes on 4.3?" }).click();
  await expect(page.getByRole("tabpanel", { name: "What changes on 4.3?" })).toContainText("Transient shared queues are refused");
  await expectAccessible(page);
  await button(page, "Run on 4.3").first().click();
  await expect(ledger(page)).toContainText("1 lost");
  await page.getByRole("button", { name: /Back to/ }).click();
  await page.getByRole("tab", { name: "What changes on 4.3?" }).click();
  await button(page, "Move this board to 4.3").click();
  await button(page, "Make it durable").click();
  await expect(version(page)).toHaveText("4.3");
});

test("a program that declares a transient shared queue is told why it failed, and runs on 4.2", async ({ page }) => {
  await openScenario(page, { rabbitmq: "4.3", programs: [script("sender", SENDER.replace("durable: true", "durable: false"))] });
  await run(page, "sender");
  await expect(program(page, "sender")).toContainText("Declare it durable or exclusive");
  await button(program(page, "sender"), "Use RabbitMQ 4.2").click();
  await run(page, "sender");
  await expect(card(page, "queue tasks")).toContainText("1 ready");
});
