import { readFileSync } from "node:fs";

import { expect, expectAccessible, test } from "./harness/index.js";
import { answer, button, complete, goOn, panelOf, readLesson, solve } from "./harness/learner.js";

const index = JSON.parse(readFileSync(new URL("../../www/lessons/index.json", import.meta.url), "utf8"));

const axe = readFileSync(new URL("../../node_modules/axe-core/axe.min.js", import.meta.url), "utf8");

/** Quicker than `expectAccessible`, which loads axe afresh for each look. */
async function expectAccessibleFrame(page, app) {
  for (const colorScheme of ["dark", "light"]) {
    await page.emulateMedia({ colorScheme });
    const found = await app.evaluate(async () => {
      const runOnly = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"];
      const { violations } = await window.axe.run({ runOnly, resultTypes: ["violations"] });
      return violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`));
    });
    expect(found, colorScheme).toEqual([]);
  }
}

// One frame plays a whole chapter, so that the wasm is compiled once for it.
for (const chapter of new Set(index.map((entry) => entry.chapter))) {
  test(`${chapter}: each lesson is completed through the visible controls of an 800×500 embed`, async ({ page, host, site }) => {
    test.slow();
    const html = `<!doctype html><body style="margin:0">
      <script>addEventListener("message", ({ data }) => data.event === "result" && (window.result = data.detail))</script>
      <iframe name="app" src="${site.url}#embed" width="800" height="500" style="border:0"></iframe>`;
    await page.goto(host.put("index.html", html));
    const app = page.frame("app");
    await app.evaluate(axe);

    for (const { id, title } of index.filter((entry) => entry.chapter === chapter)) {
      await test.step(id, async () => {
        const lesson = readLesson(id);
        await app.evaluate((fragment) => (location.hash = fragment), `lesson=${id}`);
        await expect(panelOf(app).getByRole("heading", { name: title })).toBeVisible();
        await expect(button(app, "Play")).toBeVisible();
        await complete(app, lesson, 0, -1);
        await solve(app, lesson.steps.at(-1));
        await expectAccessibleFrame(page, app);
        await goOn(app);
        await expect(panelOf(app)).toContainText("Score: 100%");
        await expect.poll(() => page.evaluate(() => window.result)).toMatchObject({ lesson: id, complete: true, score: 100 });
      });
    }
  });
}

test("the board is locked until the prediction is made, and a wrong one is explained after the run", async ({ page }) => {
  await page.goto("./#lesson=ack");
  const [step] = readLesson("ack").steps;
  await expect(button(page, "Publish")).toBeDisabled();
  await expect(button(page, "Play")).toBeDisabled();
  await expectAccessible(page);
  await answer(panelOf(page), step, false);
  await expect(panelOf(page).getByRole("group", { name: "Lesson text" })).toBeFocused();
  await expect(panelOf(page)).not.toContainText("Not quite");
  await button(page, "Publish").click();
  await expect(panelOf(page)).toContainText(/Not quite.*would take the only copy.*The answer: The message, set aside/);
  await expectAccessible(page);
});

test("a wrong fix fails with a run to watch, and Show me costs the point", async ({ page }) => {
  await page.goto("./#lesson=auto-ack-loss");
  const panel = panelOf(page);
  await complete(page, readLesson("auto-ack-loss"), 0, 1);
  await panel.getByLabel("worker acks").selectOption("before the work");
  await button(panel, "Test my fix").click();
  await expect(panel).toContainText("The checker found a run that loses a message.");
  await button(panel, "Watch it").click();
  await expect(page.getByRole("group", { name: "ledger" })).toContainText("1 lost");
  await expect(page.locator(".told")).toContainText("It is lost");
  await expect(button(page, "Play")).toBeVisible();
  await button(panel, "Hint").click();
  await expectAccessible(page);
  await button(panel, "Show me").click();
  await expect(panel.getByRole("heading", { name: "Fixed" })).toBeVisible();
  await expect(panel.getByLabel("worker acks").locator(":checked")).toHaveText("after the work");
  await goOn(page);
  await expect(panel).toContainText("Score: 50%");
  await expect(panel).toContainText("Predictions are not scored.");
  await panel.getByRole("tab", { name: "php-amqplib" }).click();
  await expect(panel.getByRole("tabpanel")).toContainText("$channel->basic_consume");
  await expectAccessible(page);
});

test("a learner who goes astray can start the step again, or be shown", async ({ page }) => {
  await page.goto("./#lesson=crash-redelivery");
  const [panel, lesson] = [panelOf(page), readLesson("crash-redelivery")];
  const worker = page.getByRole("group", { name: "consumer worker-2", exact: true });
  await complete(page, lesson, 0, 1);
  await answer(panel, lesson.steps[1]);
  await button(worker, "Crash").click();
  await expect(worker).toContainText("crashed");
  await button(panel, "Start again").click();
  await expect(worker).not.toContainText("crashed");
  await button(panel, "Hint").click();
  await button(panel, "Show me").click();
  await expect(panel.getByRole("heading", { name: "Right" })).toBeVisible();
  await expect(worker).toContainText("redelivered");
});

test("progress is saved, resumes on the same board and shows in the list", async ({ page }) => {
  await page.goto("./");
  await button(page, "Lessons").click();
  const list = page.getByRole("dialog", { name: "Lessons" });
  await expect(list.getByRole("listitem")).toHaveCount(index.length);
  await expectAccessible(page);
  await button(list, "Delivered is not done").click();
  await complete(page, readLesson("ack"), 0, 2);
  await page.reload();
  await expect(page.getByRole("group", { name: "ledger" })).toContainText("1 done");
  await complete(page, readLesson("ack"), 2);
  await button(panelOf(page), "Next lesson").click();
  await expect(panelOf(page)).toContainText("A crash brings the message back");
  await button(page, "Lessons").click();
  await expect(list).toContainText(`You have finished 1 of ${index.length}.`);
  await expect(list.getByRole("button", { name: /Delivered is not done/ })).toContainText("100%");
});

test("the last lesson leads back to the list", async ({ page }) => {
  const { id } = index.at(-1);
  await page.goto(`./#lesson=${id}`);
  await complete(page, readLesson(id), 0);
  await button(panelOf(page), "All lessons").click();
  await expect(page.getByRole("dialog", { name: "Lessons" })).toBeVisible();
});

test("a lesson's menu shows its code, and closing it leaves its board free to edit", async ({ page }) => {
  await page.goto("./#lesson=ack");
  await button(page, "Lesson menu").click();
  await page.getByRole("menuitem", { name: "Show the client code" }).click();
  await expect(page.getByRole("dialog", { name: "Client code" })).toContainText("channel.basic_ack(method.delivery_tag)");
  await page.keyboard.press("Escape");
  await button(page, "Lesson menu").click();
  await page.getByRole("menuitem", { name: "Close the lesson" }).click();
  await expect(panelOf(page)).toHaveCount(0);
  await expect(button(page, "Publish")).toBeEnabled();
  await expect(button(page, "Add queue")).toBeVisible();
});

test("a built-in lesson opens without the worker", async ({ page }) => {
  const requested = [];
  page.on("request", (request) => requested.push(request.url()));
  await page.goto("./#lesson=ack");
  await expect(panelOf(page).locator("code").first()).toHaveText("worker");
  expect(requested.filter((url) => url.includes("/sdk/"))).toEqual([]);
});

test.describe("on a phone", () => {
  test.use({ viewport: { width: 390, height: 844 }, hasTouch: true });

  test("the final challenge can be won", async ({ page }) => {
    await page.goto("./#lesson=lose-nothing");
    const lesson = readLesson("lose-nothing");
    await complete(page, lesson, 0, 1);
    await expectAccessible(page);
    await solve(page, lesson.steps[1]);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
  });
});
