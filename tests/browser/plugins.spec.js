import { button, card, expectLedger, line, message, press, sidePanel } from "./board.js";
import { expect, openScenario, test } from "./harness/index.js";

const board = (exchange, publisher, routing_key) =>
  line({
    publisher: { exchange: "x", ...publisher },
    exchanges: [{ name: "x", position: [270, 61], ...exchange }],
    bindings: [{ source: "x", destination: "jobs", routing_key }],
  });

test("a delayed exchange counts down what it keeps, and a returned message is delivered", async ({ page }) => {
  const exchange = { type: "x-delayed-message", arguments: { "x-delayed-type": "direct" } };
  const publisher = { routing_key: "k", mandatory: true, properties: { headers: { "x-delay": 6000 } } };
  await openScenario(page, board(exchange, publisher, "k"));
  await press(page, "publisher app", "Publish");
  await expect(message(card(page, "exchange x"), 1)).toBeVisible();
  await expect(card(page, "exchange x")).toContainText(/1 waiting.*\d\.\ds/);
  await expectLedger(page, "1 waiting", "0 lost");
  await card(page, "exchange x").getByText("x", { exact: true }).click();
  await expect(sidePanel(page)).toContainText("archived as of RabbitMQ 4.3");
  await expect(button(page, "Ack")).toBeVisible({ timeout: 30_000 });
  await expect(card(page, "exchange x")).not.toContainText("waiting");
});

test("an exchange becomes a hash exchange, and shows the keys that a new queue takes", async ({ page }) => {
  await openScenario(page, board({ type: "topic" }, { routing_key: "customer-{{n}}" }, "#"));
  await card(page, "exchange x").getByText("x", { exact: true }).click();
  await sidePanel(page).getByRole("combobox", { name: /^Type/ }).selectOption("x-consistent-hash");
  await expect(button(page, "binding weight 1")).toBeVisible();
  await button(page, "Add queue").click();
  await expect(button(page, "binding weight 1")).toHaveCount(2);
  await card(page, "exchange x").getByText("x", { exact: true }).click();
  await expect(page.getByRole("table", { name: "Where keys go" }).getByText("moved from jobs")).toHaveCount(5);

  await button(page, "binding weight 1").first().click();
  await page.keyboard.type("heavy");
  await page.keyboard.press("Enter");
  await expect(page.getByText("is its weight: a whole number from 1").first()).toBeVisible();
});
