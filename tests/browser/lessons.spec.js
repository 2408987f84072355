import { readFileSync } from "node:fs";

import { expect, expectAccessible, test } from "./harness/index.js";
import { answer, button, complete, goOn, panelOf, readLesson, solve } from "./harness/learner.js";

const index = JSON.parse(readFileSync(new URL("../../www/lessons/index.json", import.meta.url), "utf8"));

/** A plain frame on another site, which keeps each `result` in `window.results`. */
async function embed({ page, host, site }, fragment, [width, height] = [800, 500]) {
  const html = `<!doctype html><html lang="en"><title>Course</title><body style="margin:0">
    <script>
      window.results = [];
      addEventListener("message", ({ data }) => data.event === "result" && results.push(data.detail));
    </script>
    <iframe title="Lesson" src="${site.url}${fragment}" width="${width}" height="${height}" style="border:0"></iframe>`;
  await page.goto(host.put("index.html", html));
  return page.frameLocator("iframe");
}

const lastResult = (page) => page.evaluate(() => window.results.at(-1));

for (const { id, title } of index) {
  test(`${id} is completed through the visible controls of an 800×500 embed`, async ({ page, host, site }) => {
    const app = await embed({ page, host, site }, `#lesson=${id}`);
    await expect(panelOf(app).getByRole("heading", { name: title })).toBeVisible();
    await expect(button(app, "Play")).toBeVisible();
    const lesson = readLesson(id);
    await complete(app, lesson);
    await expect(panelOf(app)).toContainText("Score: 100%");
    await expect.poll(() => lastResult(page)).toMatchObject({ lesson: id, complete: true, score: 100 });
    await expectAccessible(page);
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
  await expect(panel).toContainText("The checker found a run that loses a job.");
  await button(panel, "Watch it").click();
  await expect(page.getByRole("group", { name: "ledger" })).toContainText("1 lost");
  await button(panel, "Hint").click();
  await expectAccessible(page);
  await button(panel, "Show me").click();
  await expect(panel.getByRole("heading", { name: "Fixed" })).toBeVisible();
  await expect(panel.getByLabel("worker acks").locator(":checked")).toHaveText("after the work");
  await goOn(page);
  await expect(panel).toContainText("Score: 50%");
  await panel.getByRole("tab", { name: "php-amqplib" }).click();
  await expect(panel.getByRole("tabpanel")).toContainText("$channel->basic_consume");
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
  await expect(list).toContainText("You have finished 1 of 28.");
  await expect(list.getByRole("button", { name: /Delivered is not done/ })).toContainText("100%");
});

test("closing a lesson leaves its board free to edit", async ({ page }) => {
  await page.goto("./#lesson=ack");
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
