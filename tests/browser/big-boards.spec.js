// Big boards as the browser draws them: nothing overlaps, and groups, keys and replays lead to the cards that matter.
import { readFileSync } from "node:fs";

import { button, card, expectLedger, line, pick, press, watchCanvas } from "./board.js";
import { expect, expectAccessible, openScenario, sdk, test } from "./harness/index.js";

const text = (name) => readFileSync(`tests/present/boards/${name}.json`, "utf8");
const workers = JSON.parse(text("twenty-workers"));
const services = async () => (await (await sdk()).importDefinitions(text("two-hosts"), { vhost: "shop" })).scenario;
const cards = (page) => page.locator(".world > .card");

/** Runs in the page: the cards and labels that cover each other or are out of view, and text that leaves its card. */
function faults() {
  const box = (element) => element.getBoundingClientRect();
  const name = (element) => element.getAttribute("aria-label") ?? element.textContent;
  const meet = (a, b) => a.left < b.right - 1 && b.left < a.right - 1 && a.top < b.bottom - 1 && b.top < a.bottom - 1;
  const within = (a, b) => a.left >= b.left - 1 && a.right <= b.right + 1 && a.top >= b.top - 1 && a.bottom <= b.bottom + 1;
  const things = [...document.querySelectorAll(".world > .card, .world .key:not(.handle), .captions > span")].filter((it) => box(it).width);
  const spilt = [...document.querySelectorAll(".far .card > .body > *")].filter((it) => !within(box(it), box(it.closest(".card"))));
  return [
    ...things.flatMap((one, index) => things.slice(0, index).filter((it) => meet(box(one), box(it))).map((it) => `${name(one)} covers ${name(it)}`)),
    ...things.filter((it) => !within(box(it), box(document.querySelector(".board")))).map((it) => `${name(it)} is out of view`),
    ...spilt.map((it) => `${name(it)} leaves its card`),
  ];
}

const expectLegible = (page) => expect.poll(() => page.evaluate(faults)).toEqual([]);

test.use({ viewport: { width: 1366, height: 768 } });

for (const [name, board] of [["twenty workers", () => workers], ["a delay ladder", () => JSON.parse(text("delay-ladder"))], ["twenty services", services]]) {
  test(`${name} can be read after Fit, and beside the code`, async ({ page }) => {
    await openScenario(page, await board());
    await button(page, "Fit").click();
    await expect(page.locator(".card.group").first()).toBeVisible();
    await expectLegible(page);
    await button(page, "Code").click();
    await expect(page.getByRole("region", { name: "Code", exact: true })).toBeVisible();
    await expectLegible(page);
  });
}

test("a board is accessible at every distance", async ({ page }) => {
  await openScenario(page, workers);
  await button(page, "Pause").click();
  for (const world of [/far/, /distant/]) {
    while (!world.test(await page.locator(".world").getAttribute("class"))) await button(page, "Zoom out").click();
    await expectAccessible(page);
  }
  await openScenario(page, await services());
  await expect(card(page, "queue audit.log")).toBeVisible();
  await expectAccessible(page);
});

test("a group opens and folds again, and the board as drawn is a click away", async ({ page }) => {
  await openScenario(page, workers);
  await page.getByRole("button", { name: /^Open 20 consumers/ }).click();
  await expect(card(page, "consumer billing-20")).toBeInViewport();
  await expectLegible(page);
  await button(page, "Fold").click();
  await expect(card(page, "consumer billing-20")).toHaveCount(0);
  await button(page, "Overview").click();
  await expect(cards(page)).toHaveCount(29);
  await expect(button(page, "Undo")).toBeDisabled();
});

test("a key shows one retry loop by itself", async ({ page }) => {
  await openScenario(page, await services());
  await button(page, "Find a card").click();
  await page.getByRole("dialog").getByLabel("Name").fill("tax.due");
  await button(page, "Follow the key tax.due from events").click();
  await expect(cards(page)).toHaveText([/events/, /retry/, /requeue/, /tax\.work/, /tax\.retry/]);
  await expectLegible(page);
  await button(page, "Show all").click();
  await expect(page.getByRole("button", { name: /^Open 20 queues/ })).toHaveCount(3);
});

test("a drop is seen on a folded group, and is counted while its card is hidden", async ({ page }) => {
  const canvas = await watchCanvas(page);
  const names = Array.from({ length: 24 }, (_, index) => `q${index}`);
  await openScenario(page, line({
    publisher: { exchange: "in", routing_key: "q9" },
    consumer: null,
    exchanges: [{ name: "in" }],
    queues: names.map((name) => ({ name, arguments: { "x-message-ttl": 500 } })),
    bindings: names.map((name) => ({ source: "in", destination: name, routing_key: name })),
  }));
  await expect(page.getByRole("button", { name: /^Open 24 queues/ })).toBeVisible();
  await press(page, "publisher app", "Publish");
  await canvas.expectPainted("✕ 1 expired");
  await press(page, "publisher app", "Publish");
  await pick(card(page, "exchange in"), "More", "Follow a routing key…");
  await page.getByRole("dialog").getByLabel("Name").fill("q2");
  await button(page, "Follow the key q2 from in").click();
  await expect(page.locator(".prompt")).toContainText("24 cards hidden");
  await expectLedger(page, "2 discarded");
});

test("a new program's card is in view beside its editor", async ({ page }) => {
  await page.goto("./");
  await pick(page, "Add program", "JavaScript worker");
  await expect(card(page, "program worker")).toBeInViewport({ ratio: 0.9 });
});
