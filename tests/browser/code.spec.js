import { execFileSync } from "node:child_process";

import { expect, expectAccessible, openScenario, sdk, test } from "./harness/index.js";

const scenario = {
  warren: 1,
  title: "Emails",
  queues: [{ name: "emails" }],
  policies: [{ name: "short", pattern: "emails", definition: { "max-length": 9 } }],
  publishers: [{ name: "shop", routing_key: "emails", body: "<img src=x onerror=alert(1)>" }],
  consumers: [{ name: "worker", queues: ["emails"], prefetch: 1 }],
};

async function openCode(page, board = scenario) {
  await openScenario(page, board);
  await page.getByRole("button", { name: "Code", exact: true }).click();
  return page.getByRole("region", { name: "Code", exact: true });
}

const listing = (panel, name) => panel.getByRole("group", { name, exact: true });

test("the code follows the selection and each edit, and marks what changed", async ({ page }) => {
  const panel = await openCode(page);
  await expect(listing(panel, "publisher_shop.py")).toContainText("<img src=x onerror=alert(1)>");

  await panel.getByLabel("Code for").selectOption("consumer worker");
  await expect(listing(panel, "consumer_worker.py")).toContainText("prefetch_count=1");
  const prefetch = page.getByRole("complementary").getByLabel("Prefetch");
  await prefetch.fill("25");
  await prefetch.press("Enter");
  await expect(panel.locator("mark")).toHaveText(["channel.basic_qos(prefetch_count=25)"]);
  await expect(panel.locator("mark")).toBeInViewport();
  await expect(panel.getByRole("status")).toHaveText("1 line changed");
  await expectAccessible(page);

  await page.getByRole("group", { name: "publisher shop", exact: true }).press("Enter");
  await expect(listing(panel, "publisher_shop.py")).toBeVisible();
});

test("Copy and Download give what exportCode does, in the chosen client", async ({ page, context }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  const files = await (await sdk()).exportCode(scenario, "php-amqplib");
  const panel = await openCode(page);
  await panel.getByRole("tab", { name: "PHP (php-amqplib)" }).click();
  const short = await (await sdk()).exportCode(scenario, "php-amqplib", { form: "short" });
  await expect.poll(() => listing(panel, "publisher-shop.php").textContent()).toBe(short["publisher-shop.php"]);
  await panel.getByRole("button", { name: "Full" }).click();
  await expect(listing(panel, "publisher-shop.php")).toContainText("AMQP_URL");
  await expect(panel.locator("mark")).toHaveCount(0);
  await panel.getByRole("button", { name: "Copy publisher-shop.php" }).click();
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe(files["publisher-shop.php"]);
  expect(await listing(panel, "publisher-shop.php").textContent()).toBe(files["publisher-shop.php"]);

  const downloading = page.waitForEvent("download");
  await panel.getByRole("button", { name: "Download project" }).click();
  const download = await downloading;
  expect(download.suggestedFilename()).toBe("emails-php-amqplib.zip");
  const unzip = `import json, sys, zipfile
archive = zipfile.ZipFile(sys.argv[1])
print(json.dumps({name: archive.read(name).decode() for name in archive.namelist()}))`;
  expect(JSON.parse(execFileSync("python3", ["-c", unzip, await download.path()]))).toEqual(files);
});

test("the keyboard reaches another client and the policies, and Escape gives the focus back", async ({ page }) => {
  const panel = await openCode(page);
  await expect(panel).toBeFocused();
  await panel.getByRole("tab", { name: "Python (pika)" }).press("End");
  await panel.getByLabel("Code for").press("End");
  await expect(listing(panel, "topology.js")).toContainText("assertQueue('emails'");
  await expect(listing(panel, "policies.json")).toContainText("max-length");
  await page.keyboard.press("Escape");
  await expect(panel).toBeHidden();
  await expect(page.getByRole("button", { name: "Code", exact: true })).toBeFocused();
});

test("in a small window the settings open beside the code", async ({ page }) => {
  await page.setViewportSize({ width: 800, height: 500 });
  const panel = await openCode(page);
  await panel.getByRole("button", { name: "Settings" }).click();
  const settings = page.getByRole("complementary");
  await settings.getByLabel("Mandatory").check();
  await expect(listing(panel, "publisher_shop.py")).toContainText("mandatory=True");
  const [code, side] = [await panel.boundingBox(), await settings.boundingBox()];
  expect(code.x + code.width).toBeLessThanOrEqual(side.x);
  await expectAccessible(page);
});

test("an empty board says what to add", async ({ page }) => {
  await expect(await openCode(page, { title: "Empty" })).toContainText("Nothing to declare yet");
});
