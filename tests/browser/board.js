// Ways of finding things on the board, by the names that a screen reader gives them.
import { expect } from "./harness/index.js";
import { card } from "./harness/steps.js";

export { card };
export const button = (scope, name) => scope.getByRole("button", { name, exact: true });
export const message = (scope, number) => button(scope, `message ${number}`);
export const press = (page, cardName, name) => button(card(page, cardName), name).first().click();
export const sidePanel = (page) => page.getByRole("complementary");

export async function pick(scope, menu, item) {
  await scope.getByRole("button", { name: menu, exact: true }).first().click();
  await scope.getByRole("menu").getByLabel(item, { exact: true }).click();
}

export async function expectLedger(page, ...counts) {
  for (const count of counts) await expect(card(page, "ledger")).toContainText(new RegExp(`(^|\\s)${count}`));
}

export async function centre(locator) {
  const { x, y, width, height } = await locator.boundingBox();
  return [x + width / 2, y + height / 2];
}

/** Halfway along the level wire between two cards. */
export async function between(from, to) {
  const [left, right] = [await from.boundingBox(), await to.boundingBox()];
  return [(left.x + left.width + right.x) / 2, (left.y + left.height / 2 + right.y + right.height / 2) / 2];
}

export async function drag(page, from, to) {
  await page.mouse.move(...from);
  await page.mouse.down();
  await page.mouse.move(...to, { steps: 4 });
  await page.mouse.up();
}

/** Collects the words painted on the canvas, with where each was painted. Call it before opening the page. */
export async function watchCanvas(page) {
  await page.addInitScript(() => {
    globalThis.painted = [];
    const { prototype } = globalThis.CanvasRenderingContext2D;
    const fillText = prototype.fillText;
    prototype.fillText = function (text, x, y) {
      globalThis.painted.push({ text, x, y });
      fillText.call(this, text, x, y);
    };
  });
  const places = (text) => page.evaluate((text) => globalThis.painted.filter((it) => it.text === text), text);
  return { places, expectPainted: (text) => expect.poll(async () => (await places(text)).length).toBeGreaterThan(0) };
}

/** One publisher, one queue and one consumer, each with settings laid over plain ones. */
export const line = ({ publisher, queue, consumer, ...rest } = {}) => ({
  queues: [{ name: "jobs", ...queue }],
  publishers: [{ name: "app", routing_key: "jobs", confirms: "async", properties: { delivery_mode: 2 }, ...publisher }],
  consumers: consumer === null ? [] : [{ name: "ann", queues: ["jobs"], ...consumer }],
  ...rest,
});

/** `services` separate flows of five cards each. */
export function estate(services, publisher = {}) {
  const each = (make) => Array.from({ length: services }, (_, index) => make(`s${index}`)).flat();
  return {
    exchanges: each((name) => ({ name: `${name}.events`, type: "topic" })),
    queues: each((name) => [{ name: `${name}.work` }, { name: `${name}.audit`, arguments: { "x-max-length": 100 } }]),
    bindings: each((name) =>
      ["work", "audit"].map((queue) => ({ source: `${name}.events`, destination: `${name}.${queue}`, routing_key: "job.#" })),
    ),
    publishers: each((name) => ({ name: `${name}-api`, exchange: `${name}.events`, routing_key: "job.new", ...publisher })),
    consumers: each((name) => ({ name: `${name}-worker`, queues: [`${name}.work`], ack: "after-work", prefetch: 5 })),
  };
}
