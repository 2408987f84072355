import { expect, expectAccessible, openScenario, test } from "./harness/index.js";
import { card, enter, ledger, line, press, select, side, unfold } from "./panels.js";

const unfoldAll = (page) => side(page).locator("details").evaluateAll((all) => all.forEach((fold) => (fold.open = true)));

test("Publish right after typing sends what was typed, broken JSON included", async ({ page }) => {
  await page.goto("./");
  await select(page, "publisher shop");
  await side(page).getByLabel("Routing key").fill("invoice.sent");
  await expect(side(page)).toContainText("reaches no queue.");
  await side(page).getByLabel("Routing key").fill("order.typed");
  await expect(side(page)).toContainText("reaches emails.");
  await side(page).getByLabel("Body").fill('{"a": 1,\n "b" 2}');
  await expect(side(page)).toContainText("at line 2 column 6");
  await press(card(page, "publisher shop"), "Publish");
  await press(card(page, "consumer worker-1"), "message 1");
  await expect(side(page).locator("pre")).toHaveText('{"a": 1,\n "b" 2}');
  await expect(side(page).locator("dl")).toContainText("order.typed");
});

test("formatting a body changes only its white space", async ({ page }) => {
  await page.goto("./");
  await select(page, "publisher shop");
  await side(page).getByLabel("Body").fill('{"id":12345678901234567890123,"price":1.10}');
  await press(side(page), "Format JSON");
  await expect(side(page).getByLabel("Body")).toHaveValue('{\n  "id": 12345678901234567890123,\n  "price": 1.10\n}');
});

test("a bad value stays in its field with the reason, and a good one replaces it", async ({ page }) => {
  await page.goto("./");
  await select(page, "consumer worker-1");
  const prefetch = side(page).getByLabel("Prefetch");
  for (const [text, reason] of [["many", "whole number"], ["1,5", "whole number"], ["70000", "65535 or less"]]) {
    await enter(prefetch, text);
    await expect(prefetch).toHaveValue(text);
    await expect(prefetch).toHaveAccessibleDescription(new RegExp(reason));
  }
  await enter(prefetch, " 1,000 ");
  await expect(prefetch).toHaveValue("1000");
  await expect(side(page).getByRole("alert")).toHaveCount(0);
});

test("a typed header decides the route through a headers exchange", async ({ page }) => {
  await openScenario(page, line({
    exchanges: [{ name: "sorter", type: "headers" }],
    bindings: [{ source: "sorter", destination: "jobs", arguments: { pages: 1 } }],
    publisher: { exchange: "sorter" },
  }));
  await select(page, "publisher shop");
  await unfold(side(page), "Headers");
  await enter(side(page).getByLabel("New header"), "pages");
  await enter(side(page).getByRole("textbox", { name: "pages" }), "1");
  await expect(side(page)).toContainText('wants all of pages=1 and of those the message has pages="1"');
  await side(page).getByLabel("Type of pages").selectOption("Integer");
  await expect(side(page)).toContainText("reaches jobs.");
  await press(side(page), "Remove pages");
  await expect(side(page)).toContainText("reaches no queue.");
});

test("a queue argument needs the queue recreated, and a policy does not", async ({ page }) => {
  await openScenario(page, line({ publisher: { count: 2, burst: 2 }, consumers: [] }));
  await expect(card(page, "queue jobs")).toContainText("2 ready");
  await select(page, "queue jobs");
  await unfold(side(page), "Time and length limits");
  await enter(side(page).getByLabel("x-message-ttl"), "60000");
  await expect(side(page).getByRole("alert")).toContainText(/drops its 2 messages.*PRECONDITION_FAILED/);
  await press(side(page), "Recreate");
  await expect(ledger(page)).toContainText("2 discarded");

  await press(side(page), "‹ Scenario settings");
  await unfold(side(page), "Policies");
  await press(side(page), "Add a policy");
  await enter(side(page).getByLabel("Pattern"), "^jobs(");
  await expect(side(page).getByLabel("Pattern")).toHaveAttribute("aria-invalid", "true");
  await enter(side(page).getByLabel("Pattern"), "^jobs");
  await select(page, "queue jobs");
  await expect(side(page)).toContainText("max-length is 1000, from policy policy-1.");
  await expect(side(page)).toContainText("message-ttl is 60000, from its argument.");
});

test("a card is renamed, duplicated and deleted, and a taken name is refused", async ({ page }) => {
  await page.goto("./");
  await select(page, "consumer worker-1");
  const name = side(page).getByLabel("Name", { exact: true });
  await enter(name, "worker-2");
  await expect(name).toHaveAttribute("aria-invalid", "true");
  await enter(name, "<b>mailer</b>");
  await expect(card(page, "consumer <b>mailer</b>")).toBeVisible();
  await expect(name).toBeFocused();
  await press(side(page), "Duplicate");
  await expect(page.getByRole("group", { name: /^consumer / })).toHaveCount(3);
  await press(side(page), "Delete");
  await expect(page.getByRole("group", { name: /^consumer / })).toHaveCount(2);
});

test("an exchange says where a key would go, and its binding can be changed", async ({ page }) => {
  await page.goto("./");
  await select(page, "exchange orders");
  await side(page).getByLabel("Where does this key go?").fill("refund.made");
  await expect(side(page)).toContainText("reaches no queue.");
  await press(side(page), "orders → emails");
  await enter(side(page).getByLabel("Binding key"), "*.made");
  await select(page, "exchange orders");
  await expect(side(page)).toContainText("emails: matched *.made.");
});

test("a scheduled fault strikes", async ({ page }) => {
  await page.goto("./");
  await unfold(side(page), "Scheduled faults");
  await press(side(page), "Add a fault");
  await side(page).getByLabel("Target").selectOption("worker-2");
  await enter(side(page).getByLabel("Recover after"), "");
  await enter(side(page).getByLabel("At (ms)"), "10");
  await press(page, "Reset");
  await press(card(page, "publisher shop"), "Publish");
  await expect(card(page, "consumer worker-2")).toContainText("crashed");
});

test("every setting has a label and a line of help, and axe finds nothing", async ({ page }) => {
  test.slow();
  await page.setViewportSize({ width: 1800, height: 900 });
  await openScenario(page, line({
    exchanges: [{ name: "orders" }],
    publisher: { confirms: "batch", retry: true },
    consumer: { forward: { exchange: "orders" }, reply: "ok", fail_during: { until_ms: 5 } },
    policies: [{ name: "cap", pattern: "", definition: { "max-length": 5 } }],
    faults: [{ at_ms: 9_000_000, kind: "consumer-hang", target: "worker" }],
  }));
  await expect(card(page, "queue jobs")).toBeVisible();
  for (const name of ["", "publisher shop", "exchange orders", "queue jobs", "consumer worker"]) {
    if (name) await select(page, name);
    await unfoldAll(page);
    const fields = await side(page).locator(".field").evaluateAll((all) =>
      all.map((field) => ({ label: field.querySelector("label").textContent, help: field.querySelector(".help")?.textContent })),
    );
    expect(fields.length).toBeGreaterThan(8);
    expect(fields.filter(({ label, help }) => !label || !help)).toEqual([]);
    await expectAccessible(page);
  }
});

test("the table view wires a blank board without the canvas", async ({ page }) => {
  await openScenario(page, {});
  await press(page, "Table");
  const tables = page.locator(".tables");
  const kinds = { publisher: "shop", exchange: "orders", queue: "jobs", consumer: "worker" };
  for (const [kind, name] of Object.entries(kinds)) {
    await press(tables, `New ${kind}`);
    await enter(tables.getByLabel(`Name of ${kind}`), name);
  }
  await tables.getByLabel("Exchange of publisher shop").selectOption("orders");
  await enter(tables.getByLabel("Routing key of publisher shop"), "urgent");
  await tables.getByLabel("Bind to of exchange orders").selectOption("queue jobs");
  await enter(tables.getByLabel("Binding key of binding orders to jobs"), "urgent");
  await tables.getByLabel("Consume from of consumer worker").selectOption("jobs");
  await expectAccessible(page);
  await press(page, "Table");
  await press(card(page, "publisher shop"), "Publish");
  await expect(card(page, "consumer worker").getByRole("button", { name: "Ack", exact: true })).toBeVisible();
});
