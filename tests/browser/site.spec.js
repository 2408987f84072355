import { expect, test } from "./harness/index.js";

test("the page starts under a sub-path", async ({ page }) => {
  await page.goto("./");
  await expect(page.locator("#boot")).toHaveCount(0);
});
