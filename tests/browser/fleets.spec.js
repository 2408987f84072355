import { button, card, centre, drag, expectLedger, line, pick, press } from "./board.js";
import { expect, expectAccessible, openScenario, sdk, test } from "./harness/index.js";

const ANN = "consumer ann";
const fleet = (consumer, count = 0) =>
  line({ publisher: { count, burst: Math.max(count, 1) }, consumer: { ack: "after-work", prefetch: 1, work_ms: 60_000, ...consumer } });
const cells = (page) => card(page, ANN).getByRole("button", { name: /^Open an instance/ });
const slider = (page) => card(page, ANN).getByRole("slider", { name: "Instances" });

test("the slider adds and stops instances, by keys and by one undoable drag", async ({ page }) => {
  await openScenario(page, fleet({}, 40));
  await pick(card(page, ANN), "More", "Run several instances");
  await expect(cells(page)).toHaveAccessibleName(/3 working$/);
  const place = await card(page, ANN).boundingBox();
  await slider(page).press("ArrowRight");
  await expect(cells(page)).toHaveAccessibleName(/4 working$/);
  expect(await card(page, ANN).boundingBox()).toEqual(place);

  const { x, y, width, height } = await slider(page).boundingBox();
  await drag(page, [x + width / 2, y + height / 2], [x + width + 30, y]);
  await expect(cells(page)).toHaveAccessibleName(/40 working · 960 idle$/);
  await expectAccessible(page);
  await button(page, "Undo").click();
  await expect(slider(page)).toHaveAttribute("aria-valuetext", "4 instances");

  await slider(page).press("Home");
  await expect(cells(page)).toBeHidden();
  await page.keyboard.press("ArrowRight");
  await expect(slider(page)).toHaveAttribute("aria-valuetext", "2 instances");
});

test("a fault strikes the instance that is open, or all of them", async ({ page }) => {
  await openScenario(page, fleet({ instances: 5 }, 2));
  await expect(cells(page)).toHaveAccessibleName(/2 working · 3 idle$/);
  await page.mouse.click(...(await centre(cells(page).getByText("2", { exact: true }))));
  await expect(card(page, ANN)).toContainText("ann#2");
  await expectAccessible(page);
  await press(page, ANN, "Crash");
  await press(page, ANN, "All instances");
  await expect(cells(page)).toHaveAccessibleName(/2 working · 2 idle · 1 down$/);
  await expectAccessible(page);

  await cells(page).press("Enter");
  await expect(card(page, ANN)).toContainText("It died holding message 2");
  await press(page, ANN, "All instances");
  await press(page, ANN, "Crash all");
  await expect(cells(page)).toHaveAccessibleName(/: 5 down$/);
  await button(card(page, ANN), "Restart all").press("Enter");
  await expect(cells(page)).toHaveAccessibleName(/2 working · 3 idle$/);
});

test("by hand, each delivery is settled by the instance that holds it", async ({ page }) => {
  await openScenario(page, fleet({ instances: 3, ack: "by-hand" }, 2));
  await button(card(page, ANN).locator(".slot", { hasText: "at #2" }), "Ack").click();
  await expectLedger(page, "1 done");
  await expect(card(page, ANN).locator(".slot")).toHaveText([/at #1/]);
});

test("a host strikes one instance", async ({ page, host, site }) => {
  const link = await (await sdk()).encodeLink({ warren: 1, ...fleet({ instances: 4 }) });
  const html = `<!doctype html><script src="${site.url}embed.js"></script><warren-playground link="${link}"></warren-playground>`;
  await page.goto(host.put("index.html", html));
  await page.locator("warren-playground").evaluate((it) => it.act({ action: "crash", target: "ann#3" }));
  await expect(cells(page.frameLocator("iframe"))).toHaveAccessibleName(/3 idle · 1 down$/);
});
