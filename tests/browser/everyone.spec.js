import { button, card, centre, drag, estate, line, pick } from "./board.js";
import { expect, expectAccessible, openScenario, test } from "./harness/index.js";

/** From a blank board to a redelivery. `use` presses a control in whichever way is being tested. */
async function redeliver(page, use) {
  await openScenario(page, {});
  for (const kind of ["publisher", "exchange", "queue", "consumer"]) await use(button(page, `Add ${kind}`));
  const [queue, first, second] = ["queue queue-1", "consumer consumer-1", "consumer consumer-2"].map((name) => card(page, name));
  await use(button(page, "Publish"));
  await expect(button(first, "Ack")).toBeVisible();

  await use(button(first, "More"));
  await use(page.getByRole("menuitem", { name: "Duplicate" }));
  await use(button(page, "wire").last());
  await use(button(page, "Remove wire"));
  await expect(second).toContainText("Not connected");
  await use(button(queue, "More"));
  await use(page.getByRole("menuitem", { name: "Connect to…" }));
  await use(button(page, "Connect to consumer consumer-2"));

  await use(button(first, "Crash"));
  await expect(second).toContainText("redelivered");
  await use(button(second, "Ack"));
  await expect(queue).toContainText("0 unacked");
}

test("by clicks alone", ({ page }) => redeliver(page, (control) => control.click()));

test("by keyboard alone", ({ page }) =>
  redeliver(page, async (control) => {
    const target = await control.elementHandle();
    const step = (await target.getAttribute("role")) === "menuitem" ? "ArrowDown" : "Tab";
    const place = (element) => {
      const focused = element.ownerDocument.activeElement;
      return element === focused ? "here" : focused.compareDocumentPosition(element) & 4 ? "ahead" : "behind";
    };
    for (let presses = 0, where; (where = await target.evaluate(place)) !== "here"; presses++) {
      expect(presses, `${control} is within reach`).toBeLessThan(60);
      await page.keyboard.press(where === "behind" && step === "Tab" ? "Shift+Tab" : step);
    }
    await page.keyboard.press("Enter");
  }));

test.describe("on a phone", () => {
  test.use({ viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true });

  test("by touch alone", ({ page }) =>
    redeliver(page, async (control) => {
      // Two taps on one spot with no time to aim between them are a double tap, whose second half is dropped.
      await page.waitForTimeout(550);
      await control.tap();
    }));

  for (const [where, first] of [["a card", (page) => card(page, "exchange orders")], ["a button", (page) => page.getByRole("button", { name: "Publish", exact: true })]]) {
    test(`two fingers zoom, with the first on ${where}`, async ({ page }) => {
      await page.goto("./");
      const orders = card(page, "exchange orders");
      const [{ width }, [x, y]] = [await orders.boundingBox(), await centre(first(page))];
      const input = await page.context().newCDPSession(page);
      for (const [type, spread] of [["touchStart", 160], ["touchMove", 200], ["touchMove", 280], ["touchEnd"]]) {
        const touchPoints = spread ? [{ x, y }, { x, y: y + spread }] : [];
        await input.send("Input.dispatchTouchEvent", { type, touchPoints });
      }
      await expect.poll(async () => (await orders.boundingBox()).width).toBeGreaterThan(width * 1.5);
    });
  }
});

test("shortcuts are listed, work, and can be turned off", async ({ page }) => {
  await openScenario(page, {});
  await expect(page.getByText("A blank board")).toBeVisible();
  await page.keyboard.press("3");
  await expect(card(page, "queue queue-1")).toBeFocused();
  await page.keyboard.press("d");
  await expect(card(page, "queue queue-2")).toBeFocused();
  await page.keyboard.press("Delete");
  await expect(card(page, "queue queue-2")).toHaveCount(0);
  await page.keyboard.press("Control+z");
  await expect(card(page, "queue queue-2")).toBeVisible();
  await page.keyboard.press("Space");
  await expect(button(page, "Play")).toBeVisible();

  await page.keyboard.press("?");
  await expect(page.getByRole("dialog", { name: "Keyboard shortcuts" })).toContainText("Undo");
  await expectAccessible(page);
  await page.getByRole("checkbox", { name: /single character/ }).uncheck();
  await page.keyboard.press("Escape");
  await expect(page.getByRole("dialog")).toHaveCount(0);
  await page.keyboard.press("1");
  await expect(button(page, "Publish")).toHaveCount(0);
});

for (const [width, height] of [[1366, 768], [800, 500], [390, 844]]) {
  test(`at ${width}×${height} the first scene fits, is readable and passes axe`, async ({ page }) => {
    await page.setViewportSize({ width, height });
    await page.goto("./");
    for (let count = 0; count < 3; count++) await button(page, "Publish").click();
    await expect(button(page, "Ack")).toHaveCount(2);
    await button(card(page, "consumer worker-1"), "Crash").click();
    await button(card(page, "consumer worker-2"), "Nack").click();
    await expect(card(page, "consumer worker-2")).toContainText("redelivered");

    for (const group of await page.getByRole("group", { name: /^(publisher|exchange|queue|consumer|ledger|transport)/ }).all()) {
      await expect(group).toBeInViewport({ ratio: 0.99 });
    }
    expect((await button(page, "Ack").boundingBox()).height).toBeGreaterThanOrEqual(24);
    const overflow = await page.locator("html").evaluate((it) => [it.scrollWidth - it.clientWidth, it.scrollHeight - it.clientHeight]);
    expect(overflow).toEqual([0, 0]);
    await expectAccessible(page);
  });
}

test("menus, errors, the search and a board seen from afar pass axe", async ({ page }) => {
  await openScenario(page, line({ publisher: { count: 1 } }));
  await pick(card(page, "consumer ann"), "Mistakes", "Ack twice");
  await expect(card(page, "consumer ann")).toContainText("406");
  await button(card(page, "queue jobs"), "More").click();
  await expectAccessible(page);
  await page.keyboard.press("Escape");
  await openScenario(page, estate(9));
  await expect(page.getByRole("button", { name: /^Open 9 publishers/ })).toBeVisible();
  await expectAccessible(page);
  await button(page, "Overview").click();
  await expect(card(page, "queue s8.work")).toBeVisible();
  await expectAccessible(page);
  await button(page, "Find a card").click();
  await expectAccessible(page);
});

test("in a frame it takes no focus and leaves the wheel to the host, but still pans", async ({ page, host, site }) => {
  await page.goto(host.put("index.html", `<iframe title="w" src="${site.url}" width=800 height=500></iframe><p style="height:3000px">`));
  const orders = card(page.frameLocator("iframe"), "exchange orders");
  const { x, width } = await orders.boundingBox();
  await expect(page.locator("body")).toBeFocused();
  await drag(page, [300, 120], [340, 120]);
  await expect.poll(async () => Math.round((await orders.boundingBox()).x - x)).toBe(40);
  await page.mouse.wheel(0, 100);
  await expect.poll(() => page.evaluate(() => globalThis.scrollY)).toBeGreaterThan(0);
  expect((await orders.boundingBox()).width).toBeCloseTo(width);
});
