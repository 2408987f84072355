// What cards and labels say can be read: it is not cut, broken within a word, or painted over.
import { readFileSync } from "node:fs";

import { card, line } from "./board.js";
import { expect, openScenario, sdk, test } from "./harness/index.js";

const isCut = (locator) => locator.evaluateAll((all) => all.some((it) => it.scrollWidth > it.clientWidth || it.scrollHeight > it.clientHeight + 1));

for (const [width, height] of [[1366, 768], [800, 500]]) {
  test(`${width}×${height}: a lesson shows the whole body that it teaches about`, async ({ page }) => {
    await page.setViewportSize({ width, height });
    await page.addInitScript(() => localStorage.setItem("warren-lesson:body-and-properties", "11"));
    await page.goto("./#lesson=body-and-properties");
    const body = card(page, "publisher in-body").locator(".written");
    await expect(body).toContainText("expiration");
    expect(await isCut(body)).toBe(false);
  });
}

test("a body breaks between its words, and is edited where it stands", async ({ page }) => {
  await openScenario(page, line({ publisher: { body: '{"user_id":42,"action":"welcome"}' } }));
  const [body, field] = [card(page, "publisher app").locator(".written"), card(page, "publisher app").getByLabel("Body")];
  await expect(body).toBeVisible();
  const broken = await body.evaluate((code) =>
    [...code.childNodes].filter((piece) => {
      const range = new Range();
      range.selectNodeContents(piece);
      return range.getClientRects().length > 1;
    }).length);
  expect(broken).toBe(0);
  await field.click();
  await expect(body).toBeHidden();
  await field.fill("Hello");
  await field.blur();
  await expect(body).toHaveText("Hello");
});

test("a quorum queue's replicas leave its name room", async ({ page }) => {
  await page.setViewportSize({ width: 800, height: 500 });
  await openScenario(page, { queues: ["emails.retry.1s", "emails.retry.1min"].map((name) => ({ name, arguments: { "x-queue-type": "quorum" } })) });
  await expect(page.getByRole("button", { name: "3 of 3 replicas up" })).toHaveCount(2);
  expect(await isCut(page.locator(".card .name > .clip"))).toBe(false);
});

test("a long key is shortened to what tells it apart, and opens under the pointer", async ({ page }) => {
  const keys = ["eu", "us"].map((region) => `company.department.orders.${region}.created`);
  await openScenario(page, {
    exchanges: [{ name: "in", position: [0, 40] }],
    queues: [{ name: "jobs", position: [280, 0] }],
    bindings: keys.map((key) => ({ source: "in", destination: "jobs", routing_key: key })),
  });
  const labels = page.getByRole("button", { name: /^binding/ });
  await expect(labels).toHaveText([/….*eu\./, /….*us\./], { useInnerText: true });
  expect(await isCut(labels.locator(".short"))).toBe(false);
  await labels.first().hover();
  await expect(labels).toHaveText(keys, { useInnerText: true });
});

test("a stream of dots passes under a key", async ({ page }) => {
  await openScenario(page, line({
    publisher: { exchange: "in", count: 100000, every_ms: 5, confirms: "off" },
    consumer: { ack: "auto" },
    exchanges: [{ name: "in" }],
    bindings: [{ source: "in", destination: "jobs", routing_key: "jobs" }],
  }));
  const key = page.getByRole("button", { name: "binding jobs" });
  const inked = () => key.evaluate((label) => {
    const canvas = document.querySelector(".board > canvas");
    const [box, origin] = [label.getBoundingClientRect(), canvas.parentElement.getBoundingClientRect()];
    const has = (left, width) => canvas.getContext("2d").getImageData(left - origin.left, box.top - origin.top + 4, width, box.height - 8).data.some(Boolean);
    return { beside: has(box.left - 16, 12), over: has(box.left + 4, box.width - 8) };
  });
  await expect(page.getByText(/^So far/).first()).toBeVisible();
  await expect.poll(async () => (await inked()).beside).toBe(true);
  for (let look = 0; look < 10; look++) await expect.poll(inked, { timeout: 1000 }).toMatchObject({ over: false });
});

test("in an opened group, a selected card's wires stand out from the rest", async ({ page }) => {
  const definitions = readFileSync("tests/present/boards/two-hosts.json", "utf8");
  await openScenario(page, (await (await sdk()).importDefinitions(definitions, { vhost: "shop" })).scenario);
  await page.getByRole("button", { name: "Open 20 queues: *.work" }).click();
  await card(page, "queue push.work").click();
  await expect(page.locator(".wires.traced > .near")).toHaveCount(3);
  await expect(page.locator(".wires > :last-child")).toHaveClass(/near/);
  await expect(card(page, "exchange legacy.notifications").locator(".body > span")).toHaveText(["legacy.", "notifications"]);
});
