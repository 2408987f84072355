import { readFileSync } from "node:fs";

import { expect, expectAccessible, sdk, test } from "./harness/index.js";
import { card, downloaded, editSource, fileMenu } from "./harness/steps.js";

const fixture = (name) => readFileSync(`tests/definitions/fixtures/${name}.json`, "utf8");
const button = (within, name) => within.getByRole("button", { name, exact: true });

async function pick(page, content) {
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), fileMenu(page, "Open a file")]);
  await chooser.setFiles({ name: "definitions.json", mimeType: "application/json", buffer: Buffer.from(content) });
}

test.beforeEach(async ({ page }) => {
  await page.goto("./");
  await expect(card(page, "publisher shop")).toBeVisible();
});

test("a file with several virtual hosts asks which, marks what is not simulated and keeps no secret", async ({ page }) => {
  await pick(page, fixture("estate"));
  const hosts = page.getByRole("dialog", { name: "Import definitions" });
  await expect(hosts.getByRole("button", { name: /queue/ })).toHaveText([/billing.*1 queue,/, /empty/, /shop.*6 queues, 4 exchanges/]);
  await expectAccessible(page);
  await hosts.getByRole("button", { name: /shop/ }).click();
  await expect(card(page, "queue history")).toContainText("0 in log");
  await expect(page.getByRole("banner")).toContainText("definitions: shop");
  await expect(card(page, "queue typo")).toContainText("not simulated");
  await expect(card(page, "queue undeclared")).toContainText("missing");

  await button(page, "Review").click();
  await page.getByRole("tab", { name: /notes/ }).click();
  await expect(page.getByRole("tabpanel", { name: /notes/ })).toContainText("The shovel archive, from queue audit to exchange cold");
  await expectAccessible(page);
  await page.keyboard.press("Escape");

  await button(page, "Share").click();
  const shared = JSON.stringify(await (await sdk()).decodeLink(await page.getByRole("textbox", { name: "Link", exact: true }).inputValue()));
  for (const kept of [shared, await page.evaluate(() => JSON.stringify(localStorage))]) {
    expect(kept).toContain("x-delayed-message");
    expect(kept).not.toMatch(/secret|c2VjcmV0|amqps?:/);
  }
});

test("a dropped file, a pasted one and one saved by PowerShell all open", async ({ page }) => {
  const naming = (name) => JSON.stringify({ rabbit_version: "4.2.5", queues: [{ name }] }, null, 2);
  await page.evaluate((text) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], "definitions.json"));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
  }, naming("dropped"));
  await expect(card(page, "queue dropped")).toBeVisible();
  await page.evaluate((text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", text);
    document.body.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
  }, naming("pasted"));
  await expect(card(page, "queue pasted")).toBeVisible();
  await pick(page, Buffer.from(`\ufeff${naming("größe").replaceAll("\n", "\r\n")}`, "utf16le"));
  await expect(card(page, "queue größe")).toBeVisible();
});

test("a syntax error gives its place and leaves the board alone", async ({ page }) => {
  await pick(page, '{"queues": [\n  {"name": "q"},\n]}');
  await expect(page.getByRole("alert")).toContainText("line 2, column 16");
  await expect(card(page, "publisher shop")).toBeAttached();
  await expectAccessible(page);
  await button(page, "Import it without trailing commas").click();
  await expect(card(page, "queue q")).toBeVisible();
});

test("one click shows a finding happening, and another comes back", async ({ page }) => {
  await pick(page, fixture("flawed"));
  await button(page, "Review").click();
  await expect(button(page, "Show me")).toHaveCount(8);
  await expectAccessible(page);
  const finding = page.getByRole("listitem").filter({ hasText: "exchange dlx, which does not exist" });
  await button(finding, "Show me").click();
  await expect(card(page, "ledger")).toContainText("1 lost");
  await expect(card(page, "queue payments")).toHaveCount(0);

  await button(page, "Back to my board").click();
  await button(page.getByRole("dialog"), "queue payments").click();
  await expect(card(page, "queue payments")).toBeFocused();
  await expect(card(page, "ledger")).toContainText("0 lost");
});

test("a demonstration's caption goes when something else is opened", async ({ page }) => {
  await pick(page, fixture("flawed"));
  await button(page, "Review").click();
  await button(page, "Show me").first().click();
  await expect(button(page, "Back to my board")).toBeVisible();
  await pick(page, '{"queues": [{"name": "q"}]}');
  await expect(card(page, "queue q")).toBeVisible();
  await expect(button(page, "Back to my board")).toHaveCount(0);
});

test("export names what a stock broker would refuse, and offers a copy without it", async ({ page }) => {
  await pick(page, fixture("estate"));
  await page.getByRole("dialog").getByRole("button", { name: /shop/ }).click();
  await button(page, "Review").click();
  await page.getByRole("tab", { name: "Export" }).click();
  await expect(page.getByRole("tabpanel", { name: "Export" })).toContainText("x-delayed-message, needs a plugin");
  await expectAccessible(page);
  await page.getByRole("textbox", { name: "Virtual host" }).fill("staging");
  const exchanges = async (name) => {
    const { bytes } = await downloaded(page, () => button(page, name).click());
    return JSON.parse(bytes).exchanges.map((it) => `${it.vhost}/${it.name}`);
  };
  expect(await exchanges("Download definitions")).toEqual(["staging/orders", "staging/later", "staging/shards", "staging/a --> b"]);
  expect(await exchanges("Download a copy without these")).toEqual(["staging/orders", "staging/a --> b"]);
});

async function demonstrateMissingExchange(page) {
  await pick(page, fixture("flawed"));
  await button(page, "Review").click();
  await button(page.getByRole("listitem").filter({ hasText: "exchange dlx, which does not exist" }), "Show me").click();
  await expect(card(page, "ledger")).toContainText("1 lost");
}

test("closing a demonstration's caption leaves the way back", async ({ page }) => {
  await demonstrateMissingExchange(page);
  await expectAccessible(page);
  await button(page, "Dismiss").click();
  await expect(page.getByText("A consumer rejects a message")).toHaveCount(0);
  await button(page, "Back to my board").click();
  await expect(card(page, "queue payments")).toBeAttached();
});

test("a fix made in a demonstration is not called saved, and can be made on the board", async ({ page }) => {
  await demonstrateMissingExchange(page);
  await editSource(page, (copy) => {
    delete copy.exchanges.find(({ name }) => name === "dlx").missing;
    copy.queues.push({ name: "rescued" });
    copy.bindings = [{ source: "dlx", destination: "rescued", routing_key: "placed" }];
  });
  await expect(card(page, "queue rescued")).toBeVisible();
  await page.evaluate(() => dispatchEvent(new Event("pagehide")));
  await expect(page.getByText("saved", { exact: true })).toHaveCount(0);
  expect(await page.evaluate(() => JSON.stringify(localStorage))).not.toContain("rescued");

  await button(page, "Back to my board").click();
  await button(page, "Make those changes here").click();
  await expect(page.getByRole("tab", { name: "7 findings" })).toBeVisible();
  await page.keyboard.press("Escape");
  await expect(page.getByText("saved", { exact: true })).toBeVisible();
  await page.reload();
  await expect(card(page, "queue rescued")).toBeAttached();
  await expect(card(page, "queue payments")).toBeAttached();
});

test("a reload during a demonstration opens the board that it came from", async ({ page }) => {
  await demonstrateMissingExchange(page);
  await editSource(page, (copy) => copy.queues.push({ name: "doodle" }));
  await page.reload();
  await expect(card(page, "queue payments")).toBeAttached();
});

test("hundreds of findings are grouped, the worst first, and each can be reached", async ({ page }) => {
  const queues = Array.from({ length: 400 }, (_, n) => ({ name: `q-${n}`, arguments: { "x-queue-type": "quorum" } }));
  await pick(page, JSON.stringify({ queues, exchanges: [{ name: "in", type: "direct", arguments: { "alternate-exchange": "gone" } }] }));
  await button(page, "Review").click();
  const review = page.getByRole("tabpanel", { name: "401 findings" });
  await expect(review.getByRole("heading")).toHaveText([/Alternate exchange/, /Delivery limit/]);
  await expect(button(review, "exchange in")).toBeInViewport();
  await expectAccessible(page);
  await button(review, "Show all 400").click();
  await expect(button(review, "queue q-399")).toBeAttached();
  await review.getByRole("textbox", { name: "Find a name" }).fill("Q-377");
  await button(review, "Show me").click();
  await expect(card(page, "queue q-377")).toBeVisible();
});

test("the export is for the imported host, remembers another, and says what an import does", async ({ page }) => {
  await pick(page, fixture("flawed"));
  const openExport = async () => {
    await fileMenu(page, "Review and export");
    await page.getByRole("tab", { name: "Export" }).click();
    return page.getByRole("textbox", { name: "Virtual host" });
  };
  await expect(card(page, "queue payments")).toBeAttached();
  const host = await openExport();
  await expect(host).toHaveValue("flawed");
  await expect(page.getByRole("tabpanel", { name: "Export" })).toContainText("ignores changed arguments");
  await host.fill("staging");
  await button(page.getByRole("dialog"), "Close").click();
  await page.reload();
  await expect(await openExport()).toHaveValue("staging");
});

test("a file that is not definitions is told for what it is, and a faulty one says what RabbitMQ would do", async ({ page }) => {
  await pick(page, "# a queue\napiVersion: rabbitmq.com/v1beta1\nkind: Queue\n");
  await expect(page.getByRole("alert")).toContainText(/Kubernetes manifest.*Export definitions/);
  await pick(page, '[{"name": "mail", "durable": true, "messages": 3}]');
  await expect(page.getByRole("alert")).toContainText(/list of queues.*Export definitions/);
  await pick(page, '{"vhosts": [{"name": "shop"}], "queues": [{"name": "q"}]}');
  await expect(page.getByText("RabbitMQ refuses the whole file")).toBeVisible();
});
