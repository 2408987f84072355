// What the journeys through the panels share.
import { expect } from "./harness/index.js";
import { card } from "./harness/steps.js";

export { card, ledger, press } from "./harness/steps.js";
export const side = (page) => page.getByRole("complementary", { name: "Details" });
export const narration = (page) => page.locator(".told");
export const tab = (page, name) => side(page).getByRole("tab", { name }).click();
export const unfold = (scope, name) => scope.locator("summary").filter({ hasText: name }).first().click();

export async function select(page, name) {
  const [kind, title] = name.split(" ");
  await card(page, name).getByText(title, { exact: true }).first().click();
  await expect(side(page).getByRole("heading", { name: kind, exact: true })).toBeVisible();
}

export async function enter(field, text) {
  await field.fill(text);
  await field.press("Enter");
}

/** One publisher, one queue and one consumer, each with whatever else is given. */
export function line({ publisher = {}, queue = {}, consumer = {}, ...rest } = {}) {
  return {
    queues: [{ name: "jobs", ...queue }],
    publishers: [{ name: "shop", routing_key: "jobs", body: "hello", ...publisher }],
    consumers: [{ name: "worker", queues: ["jobs"], ...consumer }],
    ...rest,
  };
}
