import { button, card, centre, drag, estate, line, message, pick, press, watchCanvas } from "./board.js";
import { expect, openScenario, test } from "./harness/index.js";

const loose = {
  publishers: [{ name: "app", position: [0, 0] }],
  exchanges: [{ name: "events", type: "topic", position: [270, 61] }],
  queues: [{ name: "jobs", position: [500, 22] }, { name: "parked", position: [500, 260] }],
  consumers: [{ name: "ann", position: [780, 5] }],
};

async function connect(page, from, to) {
  await card(page, from).hover();
  await press(page, from, "Connect");
  await button(page, `Connect to ${to}`).click();
}

test("four gestures take a blank board to a delivered message", async ({ page }) => {
  await openScenario(page, {});
  for (const name of ["Add publisher", "Add queue", "Add consumer", "Publish"]) await button(page, name).click();
  await expect(button(page, "Ack")).toBeVisible();
  await expect(button(page, "wire default exchange")).toBeVisible();
});

test("cards connect by dragging or by two clicks, and a key is edited on its wire", async ({ page }) => {
  await openScenario(page, loose);
  await card(page, "publisher app").hover();
  await drag(page, await centre(button(card(page, "publisher app"), "Connect")), await centre(card(page, "exchange events")));
  await connect(page, "exchange events", "queue jobs");
  await connect(page, "queue jobs", "consumer ann");
  await connect(page, "queue jobs", "queue parked");
  await page.getByRole("button", { name: /^binding/ }).click();
  await page.keyboard.type("a.*");
  await page.keyboard.press("Enter");
  await expect(button(page, "binding a.*")).toBeVisible();
  await card(page, "publisher app").getByRole("textbox", { name: "Key" }).fill("a.b");
  await button(page, "Publish").click();
  await button(page, "Reject").click();
  await expect(message(card(page, "queue parked"), 1)).toBeVisible();

  await button(page, "binding a.*").click();
  await button(page, "Remove wire").click();
  await expect(page.getByRole("button", { name: /^binding/ })).toHaveCount(0);
});

test("an exchange can be wired as another's alternate", async ({ page }) => {
  const exchanges = [{ name: "main" }, { name: "spare", type: "fanout" }];
  await openScenario(page, line({ exchanges, publisher: { exchange: "main" }, bindings: [{ source: "spare", destination: "jobs" }] }));
  await pick(card(page, "exchange main"), "More", "Send unroutable messages to…");
  await button(page, "Connect to exchange spare").click();
  await expect(button(page, "wire unroutable")).toBeVisible();
  await button(page, "Publish").click();
  await expect(button(page, "Ack")).toBeVisible();
});

test("a wire that RabbitMQ would refuse on a queue with messages offers to recreate it", async ({ page }) => {
  await openScenario(page, { ...line({ publisher: { count: 1 }, consumer: null }), queues: [{ name: "jobs" }, { name: "parked" }] });
  await expect(card(page, "queue jobs")).toContainText("1 ready");
  await connect(page, "queue jobs", "queue parked");
  await expect(page.getByText(/Its message will be dropped.*inequivalent arg 'x-dead-letter/)).toBeVisible();
  await expect(card(page, "queue jobs")).toContainText("1 ready");
  await button(page, "Recreate").click();
  await expect(button(page, "wire dead letters")).toBeVisible();
  await expect(card(page, "queue jobs")).toContainText("0 ready");
});

test("an impossible connection says why", async ({ page }) => {
  await openScenario(page, loose);
  await connect(page, "publisher app", "consumer ann");
  await expect(page.getByRole("alert")).toContainText("Put a queue between them");
  await expect(button(page, "Undo")).toBeDisabled();
});

test("renaming, duplicating and deleting keep the messages, and undo and redo follow", async ({ page }) => {
  await openScenario(page, line({ publisher: { count: 1 }, consumer: null }));
  await expect(card(page, "queue jobs")).toContainText("1 ready");
  await pick(card(page, "queue jobs"), "More", "Rename");
  await page.keyboard.type("tasks");
  await page.keyboard.press("Enter");
  const tasks = card(page, "queue tasks");
  await expect(tasks).toContainText("1 ready");
  await pick(tasks, "More", "Duplicate");
  await expect(page.getByRole("group", { name: /^queue/ })).toHaveCount(2);
  await pick(tasks, "More", "Delete");
  await expect(tasks).toHaveCount(0);
  await button(page, "Undo").click();
  await expect(tasks).toContainText("1 ready");
  await button(page, "Redo").click();
  await expect(tasks).toHaveCount(0);
});

test("a card moves by dragging, by two clicks and by arrow keys; Tidy, pan, zoom and Fit move the rest", async ({ page }) => {
  await page.goto("./");
  const orders = card(page, "exchange orders");
  const expectNear = (point) => expect.poll(async () => Math.hypot(...(await centre(orders)).map((at, axis) => at - point[axis]))).toBeLessThan(4);
  const [x, y] = await centre(orders);
  await drag(page, [x, y], [x, y - 150]);
  await expectNear([x, y - 150]);
  await pick(orders, "More", "Move");
  await page.mouse.click(x, y + 150);
  await expectNear([x, y + 150]);
  await page.keyboard.press("ArrowLeft");
  await expectNear([x - 20, y + 150]);

  await button(page, "Tidy").click();
  await expect.poll(async () => Math.abs((await centre(orders))[1] - y)).toBeLessThan(20);
  const [tidy, { width }] = [await centre(orders), await orders.boundingBox()];
  await drag(page, [300, 560], [340, 520]);
  await expectNear([tidy[0] + 40, tidy[1] - 40]);
  await page.mouse.wheel(0, -200);
  await expect.poll(async () => (await orders.boundingBox()).width).toBeGreaterThan(width * 1.1);
  await button(page, "Fit").click();
  await expectNear(tidy);
});

test("a big board simplifies, is searched, leaves out what is far away, and focuses on one flow", async ({ page }) => {
  const canvas = await watchCanvas(page);
  await openScenario(page, estate(20));
  await button(page, "Overview").click();
  await canvas.expectPainted("s17.audit");
  const cards = page.getByRole("group", { name: /^(publisher|exchange|queue|consumer) / });
  await expect(cards).toHaveCount(100);
  await expect(button(page, "Publish")).toHaveCount(0);

  await page.mouse.move(...(await centre(card(page, "publisher s8-api"))));
  for (let notch = 0; notch < 6; notch++) await page.mouse.wheel(0, -200);
  await expect(button(card(page, "publisher s8-api"), "Publish")).toBeVisible();
  await button(page, "Fit").click();
  await expect(cards).toHaveCount(100);

  await card(page, "queue s3.work").dblclick();
  await expect(button(card(page, "queue s3.work"), "Purge")).toBeVisible();

  await button(page, "Find a card").click();
  await page.keyboard.type("S17.aud");
  await page.keyboard.press("Enter");
  const audit = card(page, "queue s17.audit");
  await expect(audit).toBeFocused();
  await expect(audit).toBeInViewport({ ratio: 1 });
  expect(await cards.count()).toBeLessThan(50);

  await pick(audit, "More", "Show upstream and downstream");
  await expect(cards).toHaveCount(3);
  await pick(audit, "More", "Attach a consumer");
  await press(page, "publisher s17-api", "Publish");
  await expect(button(page, "Ack")).toBeVisible();
  await button(page, "Show all").click();
  await expect(cards).toHaveCount(101);
});

test("what the broker does not have is marked in words", async ({ page }) => {
  await openScenario(page, {
    exchanges: [{ name: "gone", missing: true }, { name: "later", type: "x-random" }],
    queues: [{ name: "log", simulated: false }],
  });
  await expect(card(page, "exchange gone")).toContainText("missing");
  await expect(card(page, "exchange later")).toContainText("not simulated");
  await expect(card(page, "queue log")).toContainText("not simulated");
});
