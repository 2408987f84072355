import { button, card, centre, drag, estate, line, pick, sidePanel } from "./board.js";
import { expect, expectAccessible, openScenario, test } from "./harness/index.js";
import { fileMenu, ledger, redeliver } from "./harness/steps.js";

test.use({ controls: "few" });

const welcome = (page) => page.getByRole("region", { name: "Welcome" });
const tooltip = (page) => page.getByRole("tooltip");
const term = (scope, word) => scope.locator(".term").getByText(word, { exact: true });

/** The names of the controls that a reader can see. */
const controlsInView = (page) =>
  page.locator("button, input, select, textarea, summary, a[href]").evaluateAll((controls) =>
    controls
      .filter((it) => it.checkVisibility({ opacityProperty: true, visibilityProperty: true }) && !it.matches(".handle"))
      .filter((it) => it.getBoundingClientRect().top < globalThis.innerHeight)
      .map((it) => it.ariaLabel ?? it.labels?.[0]?.textContent ?? it.textContent),
  );

/** The prompt names the button, rings it, and stands on the screen without hiding it. */
async function expectPromptAt(page, target, name) {
  const bubble = page.locator("[data-placed] .bubble");
  await expect(bubble).toContainText(`Press ${name}`);
  const offCentre = async () => {
    const [ring, middle] = [await centre(page.locator(".pointer .ring")), await centre(button(target, name))];
    return Math.hypot(ring[0] - middle[0], ring[1] - middle[1]);
  };
  await expect.poll(offCentre).toBeLessThan(3);
  await expect(bubble).toBeInViewport({ ratio: 0.99 });
  const [a, b] = [await bubble.boundingBox(), await button(target, name).boundingBox()];
  expect(a.x >= b.x + b.width || b.x >= a.x + a.width || a.y >= b.y + b.height || b.y >= a.y + a.height).toBe(true);
}

for (const [width, height] of [[390, 844], [800, 500], [1366, 768], [1920, 1080]]) {
  test(`at ${width}×${height} the prompts lead through publish, crash and ack, and pass axe`, async ({ page }) => {
    await page.setViewportSize({ width, height });
    await page.goto("./");
    await expect(welcome(page)).toContainText("RabbitMQ playground");
    for (const [name, press] of [["publisher shop", "Publish"], ["consumer worker-1", "Crash"], ["consumer worker-2", "Ack"]]) {
      await expectPromptAt(page, card(page, name), press);
      if (press === "Ack") await expectAccessible(page);
      await button(card(page, name), press).click();
    }
    await expect(welcome(page).getByRole("button")).toHaveText(["Start the course", "Examples", "Run your own code", ""]);
    await term(card(page, "queue emails"), "quorum queue").hover();
    await expect(tooltip(page)).toBeInViewport({ ratio: 0.99 });
    await expectAccessible(page);
  });
}

test("a prompt follows its button, and after a reload only the ways on are left, until they are closed", async ({ page }) => {
  await page.goto("./");
  await expectPromptAt(page, card(page, "publisher shop"), "Publish");
  await drag(page, [600, 200], [660, 240]);
  await expectPromptAt(page, card(page, "publisher shop"), "Publish");
  await button(page, "Pause").click();
  await button(page, "Publish").click();
  await expectPromptAt(page, card(page, "transport"), "Play");
  await page.reload();
  await expect(button(welcome(page), "Run your own code")).toBeVisible();
  await expect(page.locator(".pointer")).toHaveCount(0);
  await button(page, "Close the welcome").click();
  await page.reload();
  await expect(button(page, "Publish")).toBeVisible();
  await expect(welcome(page)).toHaveCount(0);
});

async function followTheCaption(page) {
  await expect(page.getByText("Press Run, then Publish")).toBeVisible();
  await expect(page.getByText("basic_consume")).toBeVisible();
  const worker = card(page, "program worker");
  await button(worker, "Run").click();
  await expect(worker.getByRole("log")).toContainText("Waiting for messages", { timeout: 90_000 });
  await button(page, "Publish").click();
  await expect(worker.getByRole("log")).toContainText("welcome_email");
}

for (const [way, arrived] of [
  ["Start the course", (page) => expect(page).toHaveURL(/#lesson=/)],
  ["Examples", (page) => expect(page.getByRole("dialog", { name: "Examples" })).toBeVisible()],
  ["Run your own code", followTheCaption],
]) {
  test(`the prompts end at ${way}`, async ({ page }) => {
    await page.goto("./");
    await redeliver(page);
    await button(welcome(page), way).click();
    await arrived(page);
    await expect(welcome(page)).toHaveCount(0);
  });
}

test("the board with a program can be opened without the prompts", async ({ page }) => {
  await page.goto("./#example");
  await pick(page, "File", "New with a program");
  await followTheCaption(page);
});

test("a link, a lesson and a frame have no prompts and no idle side panel", async ({ page, host, site }) => {
  const framed = host.put("index.html", `<iframe title="w" src="${site.url}" width=1200 height=700></iframe>`);
  for (const address of ["./#example", "./#lesson=ack", framed]) {
    await page.goto("about:blank");
    await page.goto(address);
    const where = address === framed ? page.frameLocator("iframe") : page;
    await expect(ledger(where)).toBeVisible();
    await expect(where.getByRole("group", { name: /^queue/ }).first()).toBeVisible();
    await expect(welcome(where).or(where.getByRole("complementary", { name: "Details" }))).toHaveCount(0);
  }
});

test("a newcomer sees few controls, the rest are in menus, and showing all is remembered", async ({ page }) => {
  await page.goto("./");
  await expect(welcome(page)).toBeVisible();
  const few = await controlsInView(page);
  expect(few.length, few.join(", ")).toBeLessThanOrEqual(35);

  await pick(page, "Version 4.3", "RabbitMQ 4.2");
  await expect(button(page, "Version 4.2")).toBeVisible();
  for (let count = 0; count < 4; count++) await button(page, "Publish").click();
  await expect(card(page, "queue emails")).toContainText("2 ready");
  await pick(card(page, "queue emails"), "More", "Get");
  await expect(sidePanel(page)).toContainText("Message 3");
  await pick(card(page, "queue emails"), "More", "Purge");
  await expect(button(ledger(page), "1 discarded")).toBeVisible();
  await pick(page, "Faults", "Restart broker");
  await expect(page.getByText("The broker is down.")).toBeVisible();

  await pick(page, "View", "Show all controls");
  await page.reload();
  await expect(button(page, "Kill broker")).toBeVisible();
  expect((await controlsInView(page)).length).toBeGreaterThan(few.length * 1.7);
});

test("the side panel opens for a selection, goes with it, and does not spoil a double click", async ({ page }) => {
  await page.goto("./#example");
  const name = card(page, "queue emails").getByText("emails", { exact: true });
  // However long the second press lasts, the cards stay where they are.
  await page.clock.install();
  await page.clock.pauseAt(Date.now() + 60_000);
  await name.click();
  await page.mouse.down({ clickCount: 2 });
  await page.clock.runFor(1000);
  await page.mouse.up({ clickCount: 2 });
  await page.clock.resume();
  await expect(page.getByLabel("New name")).toBeFocused();
  await page.keyboard.press("Escape");
  await name.click();
  await expect(sidePanel(page).getByRole("heading", { name: "queue", exact: true })).toBeVisible();
  await page.mouse.click(500, 130);
  await expect(sidePanel(page)).toHaveCount(0);
  await button(page, "Side panel").click();
  await expect(sidePanel(page).getByLabel("Title")).toBeVisible();
});

test("presenter mode outlasts a reload, and a click on a card opens its settings there too", async ({ page }) => {
  await page.goto("./#example=retry-backoff");
  await fileMenu(page, "Presenter mode");
  await page.reload();
  await expect(page.locator(".app")).toHaveClass(/presenter/);
  await card(page, "consumer worker").getByText("worker", { exact: true }).click();
  await expect(sidePanel(page)).toContainText("When work fails");
  await fileMenu(page, "Presenter mode");
  await page.reload();
  await expect(card(page, "consumer worker")).toBeVisible();
  await expect(page.locator(".app")).not.toHaveClass(/presenter/);
});

test("terms are defined on hover and by keyboard, names are not, and a card still drags by one", async ({ page }) => {
  await page.goto("./#example");
  const emails = card(page, "queue emails");
  await term(emails, "unacked").hover();
  await expect(tooltip(page)).toContainText("has not acked it yet");
  await page.keyboard.press("Escape");
  await expect(tooltip(page)).toHaveCount(0);
  await button(page, "binding order.#").hover();
  await expect(tooltip(page)).toContainText("such as order.a.b: # stands for any number of words");
  await button(ledger(page), "0 lost").hover();
  await expect(tooltip(page)).toContainText("nobody was told");

  const [before, grip] = [await emails.boundingBox(), await centre(term(emails, "quorum queue"))];
  await drag(page, grip, [grip[0], grip[1] + 80]);
  await expect.poll(async () => (await emails.boundingBox()).y - before.y).toBeGreaterThan(60);

  await button(card(page, "exchange orders"), "More").focus();
  await page.keyboard.press("Tab");
  await expect(emails).toBeFocused();
  await expect(tooltip(page)).toContainText("copied to several servers");
  await page.keyboard.press("i");
  await expect(tooltip(page)).toContainText("waiting to be given to a consumer");

  await openScenario(page, line({ publisher: { name: "broker", count: 1 }, consumer: { name: "prefetch" } }));
  await expect(term(page.locator(".told"), "confirmed")).toBeVisible();
  await expect(page.locator("b .term, b[data-term]")).toHaveCount(0);
});

test("a click on a card's term opens its definition and nothing else", async ({ page }) => {
  await page.goto("./#example");
  const orders = card(page, "exchange orders");
  await term(orders, "topic exchange").click();
  await expect(tooltip(page)).toContainText("An exchange sorts messages into queues");
  await expect(orders).not.toHaveClass(/selected/);
  await orders.getByText("orders", { exact: true }).click();
  await expect(sidePanel(page)).toBeVisible();
});

test("every Tab stop on the board is a control that can be seen", async ({ page }) => {
  await page.goto("./#example");
  await card(page, "publisher shop").focus();
  for (let presses = 0; presses < 16; presses++) {
    await page.keyboard.press("Tab");
    await page.evaluate(() => new Promise(globalThis.requestAnimationFrame));
    await expect(page.locator(".board :focus"), `after ${presses + 1} presses`).toBeVisible({ timeout: 2000 });
  }
});

test("the body is typed beside Publish, outlasts a reload, and shows in Events and at the consumer", async ({ page }) => {
  await page.goto("./");
  const body = card(page, "publisher shop").getByRole("textbox", { name: "Body" });
  await body.fill("two\nlines");
  await page.reload();
  await expect(body).toHaveValue("two\nlines");
  await body.fill("<b>hello</b>");
  await button(page, "Publish").click();
  await button(page, "Ack").click();
  await expect(card(page, "consumer worker-1").getByRole("list", { name: "Received" })).toContainText("<b>hello</b>");
  await button(page, "Side panel").click();
  await page.getByRole("tab", { name: "Events" }).click();
  await expect(page.getByRole("listitem").filter({ hasText: "shop published message 1" })).toContainText("<b>hello</b>");
  await page.getByRole("slider", { name: "Timeline" }).fill("0");
  await expect(page.getByRole("list", { name: "Received" })).toHaveCount(0);
});

test("an arrow key moves the timeline by a twentieth of the run", async ({ page }) => {
  await page.goto("./#example");
  await button(page, "Publish").click();
  await expect(button(page, "Jump to next event")).toHaveText("Jump 30 min");
  await button(page, "Jump to next event").click();
  const slider = page.getByRole("slider", { name: "Timeline" });
  await expect(slider).toHaveAttribute("aria-valuetext", /^30 min/);
  await slider.press("ArrowLeft");
  await expect(slider).toHaveAttribute("aria-valuetext", /^28 min 30/);
});

test.describe("on a phone", () => {
  test.use({ viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true });

  test("a tap defines a term", async ({ page }) => {
    await page.goto("./");
    await term(card(page, "consumer worker-1"), "prefetch").tap();
    await expect(tooltip(page)).toContainText("The most unacked messages");
  });

  test("every button of a held message is whole and in view", async ({ page }) => {
    await page.goto("./");
    await button(page, "Publish").tap();
    for (const name of ["Work", "Ack", "Nack", "Reject", "Other ways to settle"]) {
      await expect(button(page, name)).toBeInViewport({ ratio: 0.99 });
    }
  });

  test("the table's toolbar fits, and a new row of a long table is in view", async ({ page }) => {
    await openScenario(page, estate(12));
    await pick(page, "View", "Table");
    for (const control of await page.locator(".toolbar button").all()) await expect(control).toBeInViewport({ ratio: 0.99 });
    await button(page, "New queue").tap();
    await expect(button(page, "Settings of queue queue-1")).toBeInViewport();
  });
});
