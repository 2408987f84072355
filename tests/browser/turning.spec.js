// Publishers and consumers that are turned into programs go on doing what their cards did.
import { button, card, expectLedger, pick, sidePanel } from "./board.js";
import { expect, expectAccessible, openScenario, test } from "./harness/index.js";
import { output, program, run } from "./programs.js";

const board = {
  exchanges: [{ name: "orders", type: "topic" }],
  queues: [{ name: "work", arguments: { "x-dead-letter-exchange": "", "x-dead-letter-routing-key": "parked" } }, { name: "parked" }, { name: "next" }],
  bindings: [{ source: "orders", destination: "work", routing_key: "order.*" }],
  publishers: [{ name: "shop", exchange: "orders", routing_key: "order.{{eu|us}}", body: "<b>order</b> {{n}}", confirms: "async", mandatory: true }],
  consumers: [
    { name: "worker", queues: ["work"], ack: "after-work", fail_matching: "</b> 2", on_failure: "reject", idempotent: true, forward: { routing_key: "next", confirms: true } },
  ],
};

async function turn(page, name, library) {
  await card(page, name).press("Enter");
  await pick(sidePanel(page), "Turn into a program", library);
  await expect(card(page, name)).toBeHidden();
}

for (const library of ["Python (pika)", "PHP (php-amqplib)", "Node (amqplib)"]) {
  test(`${library}: a publisher and a consumer become programs that do the same`, async ({ page }) => {
    await openScenario(page, board);
    await turn(page, "publisher shop", library);
    await turn(page, "consumer worker", library);
    await run(page, "worker");
    await expect(output(page, "worker")).toContainText("Waiting for messages", { timeout: 90_000 });
    await run(page, "shop");
    await expect(output(page, "worker")).toContainText(/Received <b>order<\/b> 1\s+\[x\] Done/);
    await expect(card(page, "queue next")).toContainText("1 ready");

    await program(page, "shop").getByLabel("Arguments").fill("2");
    await run(page, "shop");
    await expect(card(page, "queue parked")).toContainText("1 ready");
    await expectLedger(page, "1 done", "0 lost");
  });
}

test("a consumer's exclusive queue is its program's to declare", async ({ page }) => {
  await openScenario(page, {
    queues: [{ name: "live", exclusive: true, durable: false }],
    bindings: [{ source: "amq.fanout", destination: "live" }],
    publishers: [{ name: "shop", exchange: "amq.fanout" }],
    consumers: [{ name: "worker", queues: ["live"], ack: "auto" }],
  });
  await turn(page, "consumer worker", "Node (amqplib)");
  await run(page, "worker");
  await expect(output(page, "worker")).toContainText("Waiting for messages");
  await button(card(page, "publisher shop"), "Publish").click();
  await expectLedger(page, "1 done");
});

test("the Code panel turns a card into the program that it shows, and Undo brings the card back", async ({ page }) => {
  await openScenario(page, board);
  await button(page, "Code").click();
  const panel = page.getByRole("region", { name: "Code", exact: true });
  await expect(panel).toContainText("This short form leaves out");
  await expectAccessible(page);
  await button(panel, "Turn into a program").click();
  await expect(program(page, "shop")).toBeVisible();
  await page.keyboard.press("Control+z");
  await expect(card(page, "publisher shop")).toBeVisible();
  await expect(program(page, "shop")).toBeHidden();
});
