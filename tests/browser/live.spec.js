// The board of `warren serve`, with a real client connected.
import { join } from "node:path";
import { pathToFileURL } from "node:url";

import amqp from "amqplib";

import { watchCanvas } from "./board.js";
import { dist, expect, expectAccessible, sdk, test as base } from "./harness/index.js";
import { downloaded } from "./harness/steps.js";
import { card, ledger, narration, press, side } from "./panels.js";

const test = base.extend({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  broker: async ({}, use) => {
    const { serve } = await import(pathToFileURL(join(dist, "sdk/node.js")));
    const broker = await serve({ port: 0, board_port: 0 });
    await use(broker);
    await broker.close();
  },
});

async function connect(broker, name) {
  const connection = await amqp.connect(broker.url, { clientProperties: { connection_name: name } });
  const channel = await connection.createConfirmChannel();
  for (const emitter of [connection, channel]) emitter.on("error", () => {});
  return channel;
}

const connection = (page, name) => page.getByRole("group", { name: new RegExp(`^connection ${name}`) });

test("the live board draws what programs do, and its buttons act on them", async ({ page, broker, problems }) => {
  const canvas = await watchCanvas(page);
  await page.goto(broker.board_url);
  await expect(page.locator(".blank")).toContainText("amqp://");

  const [shop, worker] = [await connect(broker, "shop"), await connect(broker, "worker")];
  await shop.assertExchange("orders", "topic");
  await shop.assertQueue("emails");
  await shop.bindQueue("emails", "orders", "order.#");
  const { queue: temporary } = await worker.assertQueue("", { exclusive: true });
  await worker.bindQueue(temporary, "orders", "audit.#");
  await worker.prefetch(1);
  await worker.consume("emails", () => {});
  for (const body of ["one", Buffer.from([0xff, 0])]) shop.publish("orders", "order.placed", Buffer.from(body));
  await expect(connection(page, "worker")).toContainText("1 unacked");
  await expect(connection(page, "shop")).toContainText("2 published");
  await canvas.expectPainted("1");
  await expectAccessible(page);

  const { bytes } = await downloaded(page, () => press(page, "Save as a playground"));
  const saved = JSON.parse(bytes);
  expect(saved.queues.map(({ name }) => name).sort()).toEqual(["emails", "temporary"]);
  await (await sdk()).encodeLink(saved);

  await press(connection(page, "worker"), "Cut");
  await expect(card(page, "queue emails")).toContainText("2 ready");
  await press(card(page, "queue emails"), "Take");
  await press(connection(page, "you"), "Ack");
  await expect(ledger(page)).toContainText("1 done");
  await expect(narration(page)).toContainText("acked message 1");

  await card(page, "queue emails").getByText("emails", { exact: true }).click();
  await side(page).getByLabel("Body").fill("by hand");
  await press(side(page), "Publish");
  await expect(card(page, "queue emails")).toContainText("2 ready");
  await shop.get("emails", { noAck: true });
  expect(String((await shop.get("emails", { noAck: true })).content)).toBe("by hand");

  await press(page, "Step back");
  await expect(card(page, "queue emails")).not.toContainText("0 ready");
  await press(page, "Live");
  await expect(card(page, "queue emails")).toContainText("0 ready");
  expect(await page.evaluate(() => Object.keys(localStorage).sort()), "only what the harness put there").toEqual(["warren.controls", "warren.tour"]);

  problems.allow(/403|ERR_CONNECTION|ERR_EMPTY_RESPONSE/);
  await page.goto(broker.board_url.replace(/=.*/, "=wrong"));
  await expect(page.locator(".prompt")).toContainText("not the one that the server printed");
});
